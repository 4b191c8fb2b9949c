"""Vercel's AI SDK: a list of ModelMessage or UIMessage, by itself or under `messages`, from version 4 on.

It carries text, media, calls and results, cache markers, and reasoning with its signatures. It names no model and
defines no tools. A tool that the provider ran goes on as text. Left out: what is only for the screen (`data-*` and
source parts), approvals, and calls that were still being streamed.
"""

from collections.abc import Iterator
from typing import Any

from crossturn.adapter import Found, Json, Reading, Source
from crossturn_adapters.sources._shared.history import transcript
from crossturn_adapters.sources._shared.left_out import LeftOut
from crossturn_adapters.sources._shared.records import holds_messages, messages_in, records_of
from crossturn_adapters.sources.ai_sdk.model import read_message
from crossturn_adapters.sources.ai_sdk.ui import is_ui_message, read_ui_message

_OWN_PARTS = ("tool-", "dynamic-tool", "step-start", "redacted-reasoning", "data-", "source-")


class AiSdk(Source):
    description = "Vercel AI SDK messages"

    def recognises(self, document: Any) -> bool:
        is_bare = not holds_messages(document)
        return self.can_read(document) and any(_is_telling(each, is_bare) for each in messages_in(document))

    def can_read(self, document: Any) -> bool:
        messages = messages_in(document)
        return bool(messages) and all("role" in message for message in messages)

    def stands_alone(self, record: Json) -> bool:
        return holds_messages(record) and self.recognises(record)

    def read(self, document: Any, reading: Reading) -> Iterator[Found]:
        left_out = LeftOut()
        messages = []
        for wire in messages_in(document, left_out):
            messages += read_ui_message(wire, left_out) if is_ui_message(wire) else read_message(wire, left_out)
        yield transcript(messages, left_out)


def _is_telling(message: Json, is_bare: bool) -> bool:
    """Whether a message could be in no provider's format. One of plain text could, and reads the same there."""
    if not message.keys().isdisjoint(("providerOptions", "toolInvocations", "experimental_attachments")):
        return True
    is_ui = isinstance(message.get("parts"), list)
    for part in records_of(message["parts"] if is_ui else message.get("content")):
        kind = str(part.get("type"))
        if kind.startswith(_OWN_PARTS) or "providerOptions" in part or "mediaType" in part:
            return True
        if (kind in ("image", "file") and "mimeType" in part) or (is_ui and kind == "text" and "text" in part):
            return True
        # The rows of data sets have these too, but never in a bare list.
        if is_bare and ((kind == "image" and "image" in part) or (kind == "reasoning" and "text" in part)):
            return True
    return False
