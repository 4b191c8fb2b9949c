"""OpenTelemetry's GenAI conventions: a list of messages, or the spans that hold them, from OTLP JSON (traces or logs)
or Python's console exporter.

It carries the system instructions, text, media, calls and results, unsigned reasoning, tool definitions, and each
reply's model and usage. Spans that continue one another make one conversation, and a file may hold several. Left out:
spans that are not calls to a model, messages that an attribute limit cut short, further choices, and vendors' parts.
"""

from collections.abc import Iterator
from typing import Any

from crossturn import InputError, Message
from crossturn.adapter import Found, Json, Malformed, Reading, Source
from crossturn_adapters.sources._shared.call_ids import paired
from crossturn_adapters.sources._shared.history import transcript
from crossturn_adapters.sources._shared.left_out import LeftOut
from crossturn_adapters.sources._shared.records import holds_messages, messages_in
from crossturn_adapters.sources._shared.tools import function_tools
from crossturn_adapters.sources.otel.messages import is_telling, read_message
from crossturn_adapters.sources.otel.spans import holds_spans, spans_in
from crossturn_adapters.sources.otel.threads import Thread, threads_of


class OpenTelemetry(Source):
    description = "OpenTelemetry GenAI messages, spans and OTLP exports"

    def recognises(self, document: Any) -> bool:
        return holds_spans(document) or any(map(is_telling, messages_in(document)))

    def stands_alone(self, record: Json) -> bool:
        return holds_messages(record) and self.recognises(record)

    def read(self, document: Any, reading: Reading) -> Iterator[Found]:
        left_out = LeftOut()
        if not holds_spans(document):
            messages = [each for wire in messages_in(document, left_out) for each in read_message(wire, left_out)]
            yield transcript(paired(messages), left_out)
            return
        threads = threads_of(spans_in(document), left_out)
        if not threads:
            raise InputError(
                "no span has whole messages in gen_ai.input.messages or gen_ai.output.messages, which most "
                f"instrumentations record only when asked to capture content ({'; '.join(left_out) or 'no spans'})"
            )
        for thread in threads:
            yield _read_thread(thread, left_out)
            left_out = LeftOut()  # what belongs to no conversation is told once, with the first


def _read_thread(thread: Thread, left_out: LeftOut) -> Found:
    messages: list[Message] = []
    span = thread.last
    try:
        tools = function_tools(thread.last.tools, left_out)
        for wire, span, is_reply in (*thread.system, *thread.turns):
            messages += read_message(wire, left_out, span.attributes if is_reply else None)
    except Malformed as error:
        # Its place is inside an attribute's string, where a path cannot point.
        raise Malformed(f"in this span's messages or tools, {error.key}: {error.reason}", span.wire) from None
    return transcript(paired(messages), (*left_out, *dict.fromkeys(thread.notes)), tools=tools)
