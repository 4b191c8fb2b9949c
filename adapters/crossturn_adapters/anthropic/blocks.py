"""Anthropic's content blocks, both ways."""

from base64 import b64decode
from typing import Any

from crossturn import Citation, Content, File, Image, Message, Text, Thinking, ToolCall
from crossturn.adapter import (
    Decoded,
    Fields,
    Json,
    Reader,
    Unknown,
    arguments_in,
    dump,
    maybe,
    need,
    objects,
    restore,
    to_base64,
    unfold,
)
from crossturn_adapters._shared.cache_control import read_marker, with_marker
from crossturn_adapters._shared.turns import plain_text, read_string_or_list
from crossturn_adapters.anthropic import server_tools

_CITATION = Fields(url=("url", str), title=("title", str), quote=("cited_text", str))


def read_block(reader: Reader, wire: Json) -> Decoded:
    kind = wire.get("type")
    block: Text | Thinking | Image | File | ToolCall
    if kind == "text":
        block = Text(need(wire, "text", str))
        if "citations" in wire:
            block = _cited(reader, block, objects(wire, "citations"))
    elif kind == "tool_use":
        block = ToolCall(need(wire, "id", str), need(wire, "name", str), arguments_in(wire, "input"))
    elif kind == "thinking":
        block = Thinking(need(wire, "thinking", str), maybe(wire, "signature", str) or None, issuer=reader.issuer)
    elif kind == "redacted_thinking":
        block = Thinking(signature=need(wire, "data", str), issuer=reader.issuer, redacted=True)
    elif kind in ("server_tool_use", "mcp_tool_use"):
        block = server_tools.read_call(reader, wire)
    elif kind in ("image", "document") and (media := _read_media(reader, wire)):
        block = media
    elif need(wire, "type", str).endswith("_tool_result"):
        return server_tools.read_result(reader, wire)
    else:
        return Unknown(wire["type"], wire, _readable(wire), history=kind == "compaction")
    if "cache_control" in wire:
        block = read_marker(reader, block, wire["cache_control"])
    return reader.keep(block, wire, write_block(block))


def write_block(block: Content) -> Json:
    wire: Json
    if type(block) is Text:
        wire = {"type": "text", "text": block.text}
        if block.citations:
            wire["citations"] = [restore(_CITATION.write(each), each.residue) for each in block.citations]
    elif type(block) is ToolCall:
        wire = {"type": "tool_use", "id": block.id, "name": block.name, "input": block.arguments}
        if block.server:
            wire["type"] = "mcp_tool_use" if block.server_type == "mcp" else "server_tool_use"
    elif type(block) is Thinking and block.redacted:
        wire = {"type": "redacted_thinking", "data": block.signature}
    elif type(block) is Thinking:
        wire = {"type": "thinking", "thinking": block.text, "signature": block.signature or ""}
    else:
        assert isinstance(block, Image | File)
        wire = {"type": "image" if type(block) is Image else "document", "source": _write_source(block)}
        if type(block) is File and block.filename:
            wire["title"] = block.filename
    return wire if block.residue is None else restore(with_marker(wire, block), block.residue)


def write_blocks(message: Message) -> list[Json]:
    return unfold(message.content, message.residue, write_block)


def read_content(reader: Reader, wire: Json, key: str, role: Any) -> Message:
    if wire.get(key) is None:
        return Message(role)
    return read_string_or_list(reader, wire, key, read_block, role)


def read_result(reader: Reader, wire: Json) -> Message:
    call_id, content = need(wire, "tool_use_id", str), wire.get("content")
    if content is None:
        message = Message("tool", (), call_id)
    else:
        message = read_string_or_list(reader, wire, "content", read_block, "tool", call_id)
    if "is_error" in wire and maybe(wire, "is_error", bool):
        message = message.replace(is_error=True)
    if "status" in wire:  # a long-running call is answered more than once
        message = message.replace(is_error=message.is_error or wire["status"] == "failed")
        message = reader.marked(message, follows_up=True)
    if "cache_control" in wire:
        message = read_marker(reader, message, wire["cache_control"])
    return reader.keep(message, wire, _result_wire(message, content))


def write_result(message: Message) -> Json:
    return restore(_result_wire(message, plain_text(message) or write_blocks(message)), message.residue)


def _result_wire(message: Message, content: Any) -> Json:
    wire: Json = {"type": "tool_result", "tool_use_id": message.tool_call_id}
    if content:
        wire["content"] = content
    if message.is_error:
        wire["is_error"] = True
    return wire if message.residue is None else with_marker(wire, message)


def _cited(reader: Reader, block: Text, citations: list[Json]) -> Text:
    return block.replace(citations=tuple(_read_citation(reader, each, block.text) for each in citations))


def _read_citation(reader: Reader, wire: Json, text: str) -> Citation:
    fields = {"title": maybe(wire, "document_title", str), **_CITATION.read(wire)}
    citation = Citation(start=0, end=len(text), residue=reader.residue(), **fields)
    return reader.keep(citation, wire, _CITATION.write(citation))


def _read_media(reader: Reader, wire: Json) -> Image | File | None:
    source, is_image = need(wire, "source", dict), wire["type"] == "image"
    fields: dict[str, Any] = {} if is_image else {"filename": maybe(wire, "title", str), "mime_type": "application/pdf"}
    match source.get("type"):
        case "base64":
            fields |= {"data": need(source, "data", str), "mime_type": need(source, "media_type", str)}
        case "text":
            fields |= {"data": to_base64(need(source, "data", str).encode(errors="replace")), "mime_type": "text/plain"}
        case "url":
            fields["url"] = need(source, "url", str)
        case "file":
            fields |= {"file_id": need(source, "file_id", str), "mime_type": None}
        case _:
            return None
    return reader.media(Image, source, **fields) if is_image else reader.media(File, source, **fields)


def _write_source(block: Image | File) -> Json:
    if block.data is None:
        return {"type": "file", "file_id": block.file_id} if block.url is None else {"type": "url", "url": block.url}
    if block.mime_type == "text/plain":
        return {"type": "text", "media_type": "text/plain", "data": b64decode(block.data).decode(errors="replace")}
    return {"type": "base64", "media_type": block.mime_type, "data": block.data}


def _readable(wire: Json) -> str:
    """What a model elsewhere should read in place of a block that only Anthropic knows."""
    match wire["type"]:
        case "compaction":
            return server_tools.text_in(wire.get("content"))
        case "tool_reference":
            return f"Tool available: {dump(wire.get('tool_name'))}"
        case "search_result" | "document":
            source = wire.get("source")
            content = source.get("content") if isinstance(source, dict) else wire.get("content")
            lines = (wire.get("title"), source, server_tools.text_in(content))
            return "\n".join(line for line in lines if line and isinstance(line, str))
    return ""
