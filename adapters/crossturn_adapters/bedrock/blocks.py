"""Converse's content blocks, both ways. A block is an object whose one key names its kind."""

import re
from typing import Any

from msgspec.structs import replace

from crossturn import Citation, Content, File, Image, InputError, Message, ServerToolOutput, Text, Thinking, ToolCall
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
    mismatch,
    need,
    objects,
    output_lines,
    parse,
    restore,
    server_result,
    to_base64,
    unfold,
)
from crossturn_adapters._shared.turns import message_of

_OFFICE = "application/vnd.openxmlformats-officedocument."
FORMATS = {
    "image": {name: f"image/{name}" for name in ("png", "jpeg", "gif", "webp")},
    "document": {
        "pdf": "application/pdf",
        "txt": "text/plain",
        "md": "text/markdown",
        "csv": "text/csv",
        "html": "text/html",
        "doc": "application/msword",
        "xls": "application/vnd.ms-excel",
        "docx": _OFFICE + "wordprocessingml.document",
        "xlsx": _OFFICE + "spreadsheetml.sheet",
    },
    "video": {
        "mp4": "video/mp4",
        "webm": "video/webm",
        "mpeg": "video/mpeg",
        "mov": "video/quicktime",
        "mkv": "video/x-matroska",
    },
    "audio": {"mp3": "audio/mpeg", "wav": "audio/wav", "flac": "audio/flac", "ogg": "audio/ogg", "aac": "audio/aac"},
}
_KINDS = {mime_type: (kind, name) for kind, formats in FORMATS.items() for name, mime_type in formats.items()}
_UNSAFE_NAME = re.compile(r"[^A-Za-z0-9()\[\]-]+")


def read_block(reader: Reader, wire: Json) -> Piece | Message:
    block: Text | Thinking | Image | File | ToolCall
    if "text" in wire:
        block = Text(need(wire, "text", str))
        if len(wire) == 1:
            return block
    elif "toolUse" in wire:
        block = _read_call(reader, need(wire, "toolUse", dict))
    elif "toolResult" in wire:
        return _read_result(reader, wire)
    elif "json" in wire:
        block = Text(dump(wire["json"]), residue=reader.hints(json=True))
    elif reasoning := inner(wire, "reasoningContent"):
        redacted, shown = maybe(reasoning, "redactedContent", str), inner(reasoning, "reasoningText")
        block = Thinking(
            maybe(shown, "text", str) or "",
            redacted or maybe(shown, "signature", str) or None,
            reader.issuer,
            bool(redacted),
        )
    elif cited := inner(wire, "citationsContent"):
        text = "".join(maybe(each, "text", str) or "" for each in objects(cited, "content"))
        block = Text(text, citations=tuple(_read_citation(reader, each, text) for each in objects(cited, "citations")))
    elif media := _read_media(reader, wire):
        block = media
    else:
        guarded = inner(inner(wire, "guardContent"), "text").get("text")
        return Unknown(next(iter(wire), "empty"), wire, guarded if type(guarded) is str else "")
    return reader.keep(block, wire, BlockWriter().write(block))


def _read_call(reader: Reader, fields: Json) -> ToolCall:
    call = ToolCall(need(fields, "toolUseId", str), need(fields, "name", str), arguments_in(fields, "input"))
    if fields.get("type") != "server_tool_use":
        return call
    return replace(call, server=True, server_type=server_type(call.name), issuer=reader.issuer, residue=reader.hints())


def server_type(name: str) -> str:
    return "code_execution" if "code_interpreter" in name else "web_search" if "grounding" in name else name


def _read_result(reader: Reader, wire: Json) -> Message | ToolCall:
    fields = need(wire, "toolResult", dict)
    call_id, is_error = need(fields, "toolUseId", str), fields.get("status") == "error"
    content = objects(fields, "content", required=True)
    if (kind := maybe(fields, "type", str) or "").endswith("_result") and kind != "tool_result":
        output = ServerToolOutput(output_lines(*map(_summary, content)), wire, is_error)
        return server_result(reader, call_id, server_type(kind.removesuffix("_result")), output)
    pieces = [Unknown("toolResult", each) if "toolResult" in each else read_block(reader, each) for each in content]
    message = replace(message_of(reader, "tool", pieces), tool_call_id=call_id, is_error=is_error)
    return reader.keep(message, wire, _result_wire(message, content))


def _summary(content: Json) -> Any:
    said = content.get("json")
    if isinstance(said, dict) and "stdOut" in said:
        return output_lines(said["stdOut"], said.get("stdErr"))
    return content.get("text") if said is None else dump(said)


def _result_wire(message: Message, content: list[Json]) -> Json:
    failed = {"status": "error"} if message.is_error else {}
    return {"toolResult": {"toolUseId": message.tool_call_id, "content": content, **failed}}


def _read_citation(reader: Reader, wire: Json, text: str) -> Citation:
    quote = "".join(maybe(each, "text", str) or "" for each in objects(wire, "sourceContent")) or None
    url = maybe(inner(inner(wire, "location"), "web"), "url", str)
    citation = Citation(maybe(wire, "title", str), url, 0, len(text), quote, reader.hints())
    return reader.keep(citation, wire, _write_citation(citation))


def _write_citation(citation: Citation) -> Json:
    wire = {
        "title": citation.title,
        "sourceContent": citation.quote and [{"text": citation.quote}],
        "location": citation.url and {"web": {"url": citation.url}},
    }
    return restore({key: value for key, value in wire.items() if value}, citation.residue)


def _read_media(reader: Reader, wire: Json) -> Image | File | None:
    kind = next((kind for kind in FORMATS if kind in wire), None)
    if kind is None:
        return None
    fields = need(wire, kind, dict)
    source, mime_type = need(fields, "source", dict), FORMATS[kind].get(maybe(fields, "format", str) or "")
    data, url = _base64(source), maybe(inner(source, "s3Location"), "uri", str)
    if mime_type is None or (data is None and url is None):
        return None
    found = {"data": data, "url": url, "mime_type": mime_type, "filename": maybe(fields, "name", str)}
    return reader.media(Image, source, **found) if kind == "image" else reader.media(File, source, **found)


def _base64(source: Json) -> str | None:
    given = source.get("bytes")
    if type(given) is not dict:
        return maybe(source, "bytes", str)
    try:  # what JSON.stringify makes of a Buffer or a Uint8Array, in a recording from the JavaScript SDK
        return to_base64(bytes(list(given["data"] if "data" in given else given.values())))
    except (TypeError, ValueError):
        raise mismatch(source, "bytes", "base64 or bytes") from None


class BlockWriter:
    def __init__(self) -> None:
        self._documents: dict[str, int] = {}

    def write_all(self, message: Message) -> list[Json]:
        return unfold(message.content, message.residue, self.write)

    def write_result(self, message: Message) -> Json:
        return restore(_result_wire(message, self.write_all(message)), message.residue)

    def write(self, block: Content) -> Json:
        wire: Json
        if type(block) is Text:
            wire = _write_text(block) if block.residue is not None or block.citations else {"text": block.text}
        elif type(block) is ToolCall:
            served = {"type": "server_tool_use"} if block.server else {}
            wire = {"toolUse": {"toolUseId": block.id, "name": block.name, "input": block.arguments, **served}}
        elif type(block) is Thinking:
            shown = {"text": block.text} | ({"signature": block.signature} if block.signature else {})
            wire = {
                "reasoningContent": {"redactedContent": block.signature} if block.redacted else {"reasoningText": shown}
            }
        else:
            assert isinstance(block, Image | File)
            kind, name = _KINDS[block.mime_type or ""]
            source = {"s3Location": {"uri": block.url}} if block.data is None else {"bytes": block.data}
            wire = {
                kind: {"format": name, **({"name": self._name(block)} if kind == "document" else {}), "source": source}
            }
        return wire if block.residue is None else restore(wire, block.residue)

    def _name(self, block: Image | File) -> str:
        """A document needs a name that is unique in the request, and made of a few plain characters."""
        name = _UNSAFE_NAME.sub(" ", block.filename or "").strip()[:180] or "document"
        uses = self._documents[name] = self._documents.get(name, 0) + 1
        return name if uses == 1 or block.residue is not None else f"{name} ({uses})"


def _write_text(block: Text) -> Json:
    if block.citations:
        return {
            "citationsContent": {
                "content": [{"text": block.text}],
                "citations": list(map(_write_citation, block.citations)),
            }
        }
    try:
        return {"json": parse(block.text)} if hint(block, "json") else {"text": block.text}
    except InputError:  # edited, and no longer JSON
        return {"text": block.text}
