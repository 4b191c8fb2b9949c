"""The items of a history or a reply, both ways."""

from collections.abc import Iterable
from typing import Any

from msgspec import UNSET

from crossturn import Content, Image, Message, Text, Thinking, ToolCall
from crossturn.adapter import (
    Decoded,
    Json,
    Reader,
    Unknown,
    leftover,
    marks_of,
    maybe,
    mismatch,
    need,
    objects,
    restore,
    unfold,
)
from crossturn_adapters._shared.items import aside
from crossturn_adapters._shared.turns import paragraphs, plain_text
from crossturn_adapters.openai_responses import client_tools, server_tools
from crossturn_adapters.openai_responses.notes import ItemNotes, ReasoningNotes, SystemNotes
from crossturn_adapters.openai_responses.parts import read_input, read_output_part, write_input, write_output_part
from crossturn_adapters.openai_responses.tools import AddedTools

_ROLES = {"user": "user", "system": "system", "developer": "system"}
_AS_LIST = ItemNotes(as_list=True)


class ItemReader:
    def __init__(self, reader: Reader, added: AddedTools | None = None) -> None:
        self.reader = reader
        self._added = added
        """Where a history's items leave the tools that they declare."""
        self._served: set[str] = set()
        """The ids of the server calls so far, by which their results are known."""
        self._reasoning: str | None = None
        """The id of the latest reasoning in the model's current turn."""

    def read(self, wire: Json) -> Decoded | Message:
        """A user's, system or tool message, or a piece of the model's turn."""
        reader, kind = self.reader, wire.get("type")
        if kind is None and "role" not in wire and "id" in wire:
            kind = "item_reference"
        if kind is None or kind == "message":
            if wire.get("role") != "assistant":
                self._reasoning = None
                return self._read_input_message(wire)
            return self._following(self._read_output_message(wire))
        if kind == "function_call":
            return self._following(client_tools.read_call(reader, kind, wire))
        if kind == "function_call_output":
            self._reasoning = None
            return client_tools.read_output(reader, kind, wire)
        if kind == "reasoning":
            self._reasoning = maybe(wire, "id", str)
            return _read_reasoning(reader, wire)
        return self._read_rare(kind if type(kind) is str else need(wire, "type", str), wire)

    def _read_rare(self, kind: str, wire: Json) -> Decoded | Message:
        reader = self.reader
        if server_tools.is_call(kind, wire):
            if call_id := maybe(wire, "call_id", str):
                self._served.add(call_id)
            return self._following(server_tools.read_call(reader, kind, wire))
        if kind.endswith("_call"):
            return self._following(client_tools.read_call(reader, kind, wire))
        if kind == "program_output" or (kind.endswith("_output") and self._is_served(wire)):
            return server_tools.read_result(reader, kind, wire)
        if kind.endswith("_output"):
            self._reasoning = None
            if kind == "tool_search_output" and self._added:
                self._added.read_search_result(wire)
            return client_tools.read_output(reader, kind, wire)
        if kind == "additional_tools" and self._added:
            return aside(reader, self._added.read_item(wire))
        unknown = Unknown(kind, wire, history=kind in ("compaction", "item_reference"))
        return aside(reader, unknown) if "role" in wire or kind.endswith("_response") else unknown

    def _is_served(self, wire: Json) -> bool:
        return wire.get("execution") == "server" or maybe(wire, "call_id", str) in self._served

    def _following(self, decoded: Decoded) -> Decoded:
        """Note the reasoning that an item with an id follows."""
        if not self._reasoning or type(decoded) is Unknown:
            return decoded
        blocks: list[Any] = decoded if isinstance(decoded, list) else [decoded]
        first: Content = blocks[0]
        if isinstance(first, Text | ToolCall) and (
            leftover(first, "id") is not UNSET or getattr(first, "server", False)
        ):
            first = self.reader.spelled(first, ItemNotes(after=self._reasoning))
        return [first, *blocks[1:]] if blocks[1:] else first

    def _read_input_message(self, wire: Json) -> Message:
        reader, content, role = self.reader, wire.get("content"), _ROLES.get(str(wire.get("role")))
        if role is None:
            raise mismatch(wire, "role", f"one of assistant, {', '.join(_ROLES)}")
        message = read_input(reader, wire, "content", role)
        if role == "system":
            message = reader.spelled(message, SystemNotes(item=True))
        if not content:
            message = reader.marked(message, empty=True)
        return reader.keep(message, wire, {"role": role, "content": content or ""})

    def _read_output_message(self, wire: Json) -> Decoded:
        reader, content = self.reader, wire.get("content")
        if type(content) is str:
            whole = Text(content) if content else reader.marked(Text(""), empty=True)
            return reader.keep(whole, wire, _message_wire(content))
        parts = objects(wire, "content", required=True)
        texts = []
        for part in parts:
            if text := read_output_part(reader, part):
                texts.append(text)
        if not texts or len(texts) < len(parts):
            return Unknown("message", wire, text="".join(each.text for each in texts))
        first = reader.spelled(texts[0], _AS_LIST)
        if len(texts) == 1:
            return reader.keep(first, wire, _message_wire([write_output_part(first)]))
        blocks: list[Content] = [
            reader.keep(first, wire | {"content": parts[:1]}, _message_wire([write_output_part(first)]))
        ]
        for text, part in zip(texts[1:], parts[1:], strict=True):
            blocks.append(reader.keep(reader.marked(text, shares_item=True), part, write_output_part(text)))
        return blocks


def _read_reasoning(reader: Reader, wire: Json) -> Thinking:
    key: Any = "content" if wire.get("content") and not wire.get("summary") else "summary"
    texts = [need(each, "text", str) for each in objects(wire, key)]
    block = Thinking("\n\n".join(texts), maybe(wire, "encrypted_content", str) or None, issuer=reader.issuer)
    block = reader.spelled(block, ReasoningNotes(key, lengths=[len(text) for text in texts]))
    return reader.keep(block, wire, _reasoning_wire(block, key, texts))


def _write_reasoning(block: Thinking) -> Json:
    notes = ReasoningNotes.of(block)
    texts = paragraphs(block.text, notes.lengths)
    return restore(_reasoning_wire(block, notes.key, texts), block.residue)


def _reasoning_wire(block: Thinking, key: str, texts: list[str]) -> Json:
    kind = "summary_text" if key == "summary" else "reasoning_text"
    wire: Json = {"type": "reasoning", "summary": [], key: [{"type": kind, "text": text} for text in texts]}
    return wire | {"encrypted_content": block.signature} if block.signature else wire


def _message_wire(content: str | list[Json]) -> Json:
    return {
        "type": "message",
        "role": "assistant",
        "content": content,
    }  # OpenAI does without `type`; llama.cpp does not


class ItemWriter:
    def __init__(self, is_reply: bool = False) -> None:
        self._is_reply = is_reply
        self.may_declare_tools = False
        """An item has been written that may be an `additional_tools`, or a tool search's result."""
        self._last: Json = {}
        self._outputs: dict[str | None, str] = {}
        """By call id, the type of item that answers it, once any call has been of a special kind."""

    def write(self, messages: Iterable[Message]) -> list[Json]:
        items: list[Json] = []
        for message in messages:
            role, residue = message.role, message.residue
            if role == "tool":
                kind = self._outputs.get(message.tool_call_id, "function_call_output")
                items.append(client_tools.write_output(message, kind))
                self.may_declare_tools |= residue is not None
            elif role == "assistant" and not self._is_reply and (text := plain_text(message)) is not None:
                items.append(_message_wire(text))
            elif role == "assistant" or (residue is not None and role == "system" and residue.marks.aside):
                self.may_declare_tools |= role != "assistant"
                self._last = {}
                items += unfold(message.content, residue, self._write_block)
            else:
                wire = {"role": role, "content": write_input(message)}
                items.append(wire if residue is None else restore(wire, residue))
        return items

    def _write_block(self, block: Content) -> Json | None:
        if type(block) is Text:
            wire = self._write_text(block)
        elif type(block) is ToolCall:
            wire = server_tools.write_call(block) if block.server else client_tools.write_call(block)
            if block.residue is not None or self._outputs:
                self._outputs[block.id] = client_tools.output_kind(block)
        elif type(block) is Thinking:
            wire = _write_reasoning(block)
        else:
            assert type(block) is Image
            wire = self._write_generated(block)
        self._last = wire or self._last
        return wire

    def _write_text(self, block: Text) -> Json | None:
        if block.residue is not None and marks_of(block).shares_item:
            if self._last.get("role") and type(self._last.get("content")) is list:
                self._last["content"] = [*self._last["content"], restore(write_output_part(block), block.residue)]
                return None
            block = block.replace(residue=None)  # the part before it is gone, and its edits are for a part
        if self._is_reply or (block.residue is not None and ItemNotes.of(block).as_list):
            return restore(_message_wire([write_output_part(block)]), block.residue)
        return restore(_message_wire(block.text), block.residue)

    def _write_generated(self, image: Image) -> Json | None:
        if self._last.get("type") == "image_generation_call" and self._last.get("result") is None:
            self._last["result"] = image.data
            return None
        call_id = ItemNotes.of(image).call_id
        return {"type": "image_generation_call", "id": call_id, "status": "completed", "result": image.data}
