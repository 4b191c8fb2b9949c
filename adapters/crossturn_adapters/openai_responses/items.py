"""The items of a history or a reply, both ways."""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any, cast

from msgspec import UNSET

from crossturn import Content, Image, Message, Text, Thinking, ToolCall
from crossturn.adapter import (
    Json,
    Piece,
    Reader,
    Unknown,
    hint,
    leftover,
    maybe,
    mismatch,
    need,
    objects,
    restore,
    unfold,
)
from crossturn_adapters._shared.items import aside
from crossturn_adapters.openai_responses import client_tools, server_tools
from crossturn_adapters.openai_responses.parts import read_input, read_output_part, write_input, write_output_part

_MESSAGE_KEYS = frozenset({"type", "role", "content", "id", "status", "phase"})
_REASONING_KEYS = frozenset({"type", "id", "status", "summary", "content", "encrypted_content"})
_ROLES = {"user": "user", "system": "system", "developer": "system"}


class ItemReader:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._served: set[str] = set()
        self._reasoning: str | None = None

    def read(self, wire: Json) -> Piece | Message:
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

    def _read_rare(self, kind: str, wire: Json) -> Piece | Message:
        reader = self.reader
        if server_tools.is_call(kind, wire):
            self._served.add(maybe(wire, "call_id", str) or "")
            return server_tools.read_call(reader, kind, wire)
        if kind.endswith("_call"):
            return self._following(client_tools.read_call(reader, kind, wire))
        if kind == "program_output" or (kind.endswith("_output") and self._is_served(wire)):
            return server_tools.read_result(reader, kind, wire)
        if kind.endswith("_output"):
            return client_tools.read_output(reader, kind, wire)
        unknown = Unknown(kind, wire, history=kind in ("compaction", "item_reference"))
        return aside(reader, unknown) if "role" in wire or kind.endswith("_response") else unknown

    def _is_served(self, wire: Json) -> bool:
        return wire.get("execution") == "server" or (maybe(wire, "call_id", str) or "\0") in self._served

    def _following(self, piece: Any) -> Piece:
        """Note the reasoning that an item follows: its id is only valid together with that."""
        if not (self._reasoning and self.reader.exact):
            return cast(Piece, piece)
        first = piece[0] if type(piece) is list else piece
        if type(first) is not Unknown and leftover(first, "id") is not UNSET:
            first = self.reader.hinted(first, after=self._reasoning)
        return [first, *piece[1:]] if type(piece) is list else first

    def _read_input_message(self, wire: Json) -> Message:
        role, content, reader = wire.get("role"), wire.get("content"), self.reader
        if role == "user" and type(content) is str and content and len(wire) == 2:
            return Message("user", (Text(content),))
        if (neutral := _ROLES.get(str(role))) is None:
            raise mismatch(wire, "role", f"one of assistant, {', '.join(_ROLES)}")
        message = read_input(reader, wire, "content", neutral)
        if reader.skims(wire, _MESSAGE_KEYS):
            return message
        if neutral == "system" or not content:
            message = reader.hinted(message, item=True, empty=not content)
        return reader.keep(message, wire, {"role": neutral, "content": content or ""})

    def _read_output_message(self, wire: Json) -> Piece:
        reader, content = self.reader, wire.get("content")
        if type(content) is str:
            block = Text(content)
            return block if reader.skims(wire, _MESSAGE_KEYS) else reader.keep(block, wire, _write_text(block))
        parts = objects(wire, "content", True)
        if len(parts) == 1 and reader.skims(wire, _MESSAGE_KEYS) and (only := read_output_part(reader, parts[0])):
            return only
        texts = [text for part in parts if (text := read_output_part(reader, part))]
        if not texts or len(texts) < len(parts):
            return Unknown("message", wire, "".join(each.text for each in texts))
        if reader.skims(wire, _MESSAGE_KEYS):
            return list(texts)
        first = reader.hinted(texts[0], list=True)
        blocks: list[Content] = [reader.keep(first, wire | {"content": parts[:1]}, _write_text(first))]
        for text, part in zip(texts[1:], parts[1:], strict=True):
            blocks.append(reader.keep(reader.hinted(text, joined=True), part, write_output_part(text)))
        return blocks


def _read_reasoning(reader: Reader, wire: Json) -> Thinking:
    key = "content" if wire.get("content") and not wire.get("summary") else "summary"
    texts = [need(each, "text", str) for each in objects(wire, key)]
    block = Thinking("\n\n".join(texts), maybe(wire, "encrypted_content", str) or None, reader.issuer)
    if reader.skims(wire, _REASONING_KEYS):
        return block
    block = reader.hinted(block, key=key, lengths=[len(text) for text in texts])
    return reader.keep(block, wire, _write_reasoning(block))


def _write_reasoning(block: Thinking) -> Json:
    key, lengths = hint(block, "key") or "summary", hint(block, "lengths") or []
    starts = [0, *accumulate(length + 2 for length in lengths)]
    texts = [block.text[start : end - 2] for start, end in pairwise(starts)]
    if "\n\n".join(texts) != block.text:
        texts = [block.text]
    kind = "summary_text" if key == "summary" else "reasoning_text"
    wire: Json = {"type": "reasoning", "summary": [], key: [{"type": kind, "text": text} for text in texts]}
    return restore(wire | ({"encrypted_content": block.signature} if block.signature else {}), block.residue)


def _write_text(block: Text, listed: bool = False) -> Json:
    if listed or hint(block, "list"):
        return restore({"type": "message", "role": "assistant", "content": [write_output_part(block)]}, block.residue)
    return restore({"type": "message", "role": "assistant", "content": block.text}, block.residue)


class ItemWriter:
    def __init__(self, is_reply: bool = False) -> None:
        self._is_reply = is_reply
        self._last: Json = {}
        self._outputs: dict[str | None, str] = {}

    def write(self, messages: Iterable[Message]) -> list[Json]:
        items: list[Json] = []
        for message in messages:
            role, residue = message.role, message.residue
            if role == "tool":
                kind = self._outputs.get(message.tool_call_id, "function_call_output")
                items.append(client_tools.write_output(message, kind))
            elif role == "assistant" or (residue is not None and hint(message, "aside")):
                self._last = {}
                items += unfold(message.content, residue, self._write_block)
            else:
                wire = {"role": role, "content": write_input(message)}
                items.append(wire if residue is None else restore(wire, residue))
        return items

    def _write_block(self, block: Content) -> Json | None:
        last = self._last
        if type(block) is Text:
            if block.residue is None and not self._is_reply:  # OpenAI does without the `type`; llama.cpp does not
                wire: Json = {"type": "message", "role": "assistant", "content": block.text}
            elif not hint(block, "joined"):
                wire = _write_text(block, self._is_reply)
            elif last.get("role") and type(last["content"]) is list:
                last["content"].append(restore(write_output_part(block), block.residue))
                return None
            else:
                wire = _write_text(Text(block.text), self._is_reply)
        elif type(block) is ToolCall:
            wire = server_tools.write_call(block) if block.server else client_tools.write_call(block)
            if block.residue is not None or self._outputs:
                self._outputs[block.id] = client_tools.output_kind(block)
        elif type(block) is Thinking:
            wire = _write_reasoning(block)
        else:
            assert type(block) is Image
            if last.get("type") == "image_generation_call" and last.get("result") is None:
                last["result"] = block.data
                return None
            wire = {
                "type": "image_generation_call",
                "id": hint(block, "id"),
                "status": "completed",
                "result": block.data,
            }
        self._last = wire
        return wire
