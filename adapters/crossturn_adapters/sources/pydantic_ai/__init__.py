"""pydantic-ai: the JSON of `all_messages_json()`, the list from `all_messages()`, or a run's result.

It carries the system prompt and the latest instructions, text, media, calls, results and retries, cache points,
thinking with its signatures, and each reply's model and usage. It defines no tools. A tool that the provider ran goes
on as text. Left out: what came before a compaction, earlier instructions, citations, a result's metadata, the
framework's own records of settings and tools, and the words that it wraps around a retry.
"""

import sys
from collections.abc import Iterator
from typing import Any

from crossturn import Message, system
from crossturn.adapter import Found, Json, Reading, Source, maybe, mismatch, need, objects, parse
from crossturn_adapters._shared.turns import leading_system
from crossturn_adapters.sources._shared.call_ids import paired
from crossturn_adapters.sources._shared.history import Timeline, transcript
from crossturn_adapters.sources._shared.left_out import LeftOut
from crossturn_adapters.sources._shared.records import holds_messages, messages_in
from crossturn_adapters.sources.pydantic_ai.requests import read_request
from crossturn_adapters.sources.pydantic_ai.responses import read_response


class PydanticAi(Source):
    description = "pydantic-ai messages"

    def from_objects(self, value: Any) -> Any:
        # Whoever has its objects has imported it.
        if (module := sys.modules.get("pydantic_ai.messages")) is None:
            return None
        if callable(getattr(value, "all_messages", None)):
            value = value.all_messages()
        messages = list(value) if isinstance(value, list | tuple) else [value]
        if messages and all(isinstance(each, module.ModelRequest | module.ModelResponse) for each in messages):
            return parse(module.ModelMessagesTypeAdapter.dump_json(messages))
        return None

    def recognises(self, document: Any) -> bool:
        return any(each.get("kind") in ("request", "response") and "parts" in each for each in messages_in(document))

    def stands_alone(self, record: Json) -> bool:
        return holds_messages(record) and self.recognises(record)

    def read(self, document: Any, reading: Reading) -> Iterator[Found]:
        left_out = LeftOut()
        wires = messages_in(document, left_out)
        requests = [wire for wire in wires if wire.get("kind") == "request"]
        history: Timeline[Message] = Timeline(reading.full_history, left_out)
        for wire in wires:
            if wire.get("kind") not in ("request", "response"):
                raise mismatch(wire, "kind", "one of request, response")
            parts = objects(wire, "parts", required=True)
            compactions = [at for at, part in enumerate(parts) if need(part, "part_kind", str) == "compaction"]
            if compactions:
                history.compact(kept=(each for each in history.entries if each.role == "system"))
            if wire["kind"] == "request":
                history.entries += read_request(parts, left_out, is_last=wire is requests[-1])
                continue
            if compactions and reading.full_history:  # a provider ignores all that is before its own summary
                parts = [part for part in parts if part["part_kind"] != "compaction"]
            elif compactions:
                parts = parts[compactions[-1] :]
            history.entries += read_response(wire, parts, left_out)
        messages = history.entries
        if instructions := _instructions(requests, left_out):
            messages.insert(leading_system(messages), system(instructions))
        yield transcript(paired(messages), left_out)


def _instructions(requests: list[Json], left_out: LeftOut) -> str | None:
    """Each request has its own, and the model sees only the latest. One that only closes a run has none."""
    given = [
        maybe(request, "instructions", str)
        for request in requests
        if request.get("instructions") or any(part["part_kind"] == "user-prompt" for part in request["parts"])
    ]
    latest = given[-1] if given else None
    left_out.count("earlier versions of the instructions", len({each for each in given if each and each != latest}))
    return latest
