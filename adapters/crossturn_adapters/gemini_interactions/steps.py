"""The steps of a history or a reply, both ways."""

from typing import Any

from msgspec.structs import replace

from crossturn import Content, Message, ServerToolOutput, Text, Thinking, ToolCall
from crossturn.adapter import (
    Json,
    Piece,
    Reader,
    Unknown,
    arguments_in,
    dump,
    hint,
    inner,
    maybe,
    need,
    objects,
    output_lines,
    parse_object,
    restore,
    search_lines,
    server_result,
    unfold,
)
from crossturn_adapters._shared.turns import message_of, plain_text
from crossturn_adapters.gemini_interactions.contents import read_content, write_content

SERVER_TYPES = {
    "google_search": "web_search",
    "url_context": "web_fetch",
    "mcp_server_tool": "mcp",
    "mcp_server": "mcp",
}

_ROLES = {"user_input": "user", "system_input": "system"}


def read_step(reader: Reader, wire: Json) -> Piece | Message:
    """A user's, system or tool message, or a piece of the model's turn."""
    kind, issuer = need(wire, "type", str), reader.issuer
    block: Thinking | ToolCall
    if kind in _ROLES:
        message = message_of(reader, _ROLES[kind], _read_contents(reader, wire, "content"))
        message = reader.hinted(message, in_place=True, empty=True) if kind == "system_input" else message
        return reader.keep(message, wire, {"type": kind, "content": wire.get("content") or []})
    if kind == "model_output":
        return _read_output(reader, wire)
    if kind == "function_result":
        return _read_result(reader, wire)
    if kind == "thought":
        texts = (each.get("text") for each in objects(wire, "summary"))
        block = Thinking(
            "".join(text for text in texts if type(text) is str), maybe(wire, "signature", str) or None, issuer
        )
    elif kind == "function_call":
        block = ToolCall(need(wire, "id", str), need(wire, "name", str), arguments_in(wire, "arguments"))
    elif kind.endswith("_call"):
        name = kind.removesuffix("_call")
        server_type, signature, hints = (
            SERVER_TYPES.get(name, name),
            maybe(wire, "signature", str),
            reader.hints(step=kind),
        )
        name = maybe(wire, "name", str) or name
        block = ToolCall(
            need(wire, "id", str), name, inner(wire, "arguments"), True, server_type, None, signature, issuer, hints
        )
    elif kind.endswith("_result"):
        name = kind.removesuffix("_result")
        output = ServerToolOutput(_summary(wire.get("result")), wire, bool(wire.get("is_error")))
        return server_result(reader, need(wire, "call_id", str), SERVER_TYPES.get(name, name), output)
    else:
        return Unknown(kind, wire)
    return reader.keep(block, wire, _write_step(block))


def _read_contents(reader: Reader, wire: Json, key: str) -> list[Any]:
    return [read_content(reader, each) for each in objects(wire, key)]


def _read_output(reader: Reader, wire: Json) -> Piece:
    blocks = _read_contents(reader, wire, "content")
    if not blocks or Unknown in map(type, blocks):
        return Unknown("model_output", wire, "".join(each.text for each in blocks))
    if not reader.exact:
        return blocks
    if rest := {key: value for key, value in wire.items() if key not in ("type", "content")}:
        blocks[0] = reader.hinted(blocks[0], step=rest)
    return [blocks[0], *(reader.hinted(block, joined=True) for block in blocks[1:])]


def _read_result(reader: Reader, wire: Json) -> Message:
    result = wire.get("result")
    if type(result) is list:
        message = message_of(reader, "tool", _read_contents(reader, wire, "result"), listed=True)
    elif type(result) is dict:
        message = Message("tool", (Text(dump(result)),), residue=reader.hints(json=True))
    else:
        message = Message("tool", (Text(text),) if (text := need(wire, "result", str)) else ())
    name, is_error = maybe(wire, "name", str), bool(maybe(wire, "is_error", bool))
    message = replace(message, tool_call_id=need(wire, "call_id", str), tool_name=name, is_error=is_error)
    message = reader.hinted(message, named=True) if reader.exact else message
    return reader.keep(message, wire, _write_result(message, {}))


def _summary(result: Any) -> str:
    if not isinstance(result, list):
        return result if isinstance(result, str) else dump(result) if result else ""
    entries = [each for each in result if isinstance(each, dict)]
    if links := [(each.get("title"), each["url"]) for each in entries if each.get("url")]:
        return search_lines(links)
    return output_lines(*(each.get("text") or each.get("name") for each in entries))


def _write_step(block: Thinking | ToolCall) -> Json:
    wire: Json
    if type(block) is Thinking:
        wire = {"type": "thought"} | ({"summary": [{"type": "text", "text": block.text}]} if block.text else {})
    else:
        assert type(block) is ToolCall
        named = {"name": block.name} if not block.server or block.server_type == "mcp" else {}
        wire = {"type": hint(block, "step") or "function_call", "id": block.id, **named, "arguments": block.arguments}
    return restore(wire | ({"signature": block.signature} if block.signature else {}), block.residue)


def _write_result(message: Message, names: dict[str, str]) -> Json:
    text = plain_text(message)
    result: Any = unfold(message.content, message.residue, write_content) or "" if text is None else text
    if text is not None and hint(message, "json") and (parsed := parse_object(text)) is not None:
        result = parsed
    name = message.tool_name if hint(message, "named") else names.get(message.tool_call_id or "", message.tool_name)
    optional = {"name": name, "is_error": message.is_error}
    wire = {"type": "function_result", "call_id": message.tool_call_id, "result": result}
    return restore(wire | {key: value for key, value in optional.items() if value}, message.residue)


class StepWriter:
    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._output: list[Json] | None = None

    def write(self, message: Message) -> list[Json]:
        self._output = None
        if message.role == "tool":
            return [_write_result(message, self._names)]
        if message.role == "assistant" or hint(message, "aside"):
            return unfold(message.content, message.residue, self._write_block)
        wire = {"type": f"{message.role}_input", "content": unfold(message.content, message.residue, write_content)}
        return [restore(wire, message.residue)]

    def _write_block(self, block: Content) -> Json | None:
        if isinstance(block, Thinking | ToolCall):
            self._output = None
            if type(block) is ToolCall:
                self._names[block.id] = block.name
            return _write_step(block)
        if self._output is not None and hint(block, "joined"):
            self._output.append(write_content(block))
            return None
        self._output = [write_content(block)]
        return {"type": "model_output", "content": self._output, **(hint(block, "step") or {})}
