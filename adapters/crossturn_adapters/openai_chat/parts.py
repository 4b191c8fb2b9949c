"""The parts of a Chat message's content, both ways."""

from crossturn import Content, File, Image, Text, Thinking
from crossturn.adapter import Decoded, Json, Notes, Reader, Unknown, maybe, need, objects, restore
from crossturn_adapters._shared.cache_control import read_marker, with_marker
from crossturn_adapters._shared.openai import AUDIO_FORMATS, AUDIO_TYPES, file_fields, nested, read_file
from crossturn_adapters.openai_chat.dialect import Dialect
from crossturn_adapters.openai_chat.fragments import thinking_chunk, thinking_text
from crossturn_adapters.openai_chat.notes import BlockNotes


class _AudioNotes(Notes, frozen=True):
    bare: bool = False
    """The audio was one string, and not an object."""


def read_parts(dialect: Dialect, reader: Reader, message: Json) -> list[Decoded]:
    return [_read_part(dialect, reader, each) for each in objects(message, "content")]


def _read_part(dialect: Dialect, reader: Reader, wire: Json) -> Decoded:
    block: Text | Thinking | Image | File
    match kind := need(wire, "type", str):
        case "text":
            block = Text(need(wire, "text", str))
        case "refusal":
            block = reader.noted(Text(need(wire, "refusal", str)), BlockNotes(key=kind))
        case "image_url":
            url = wire["image_url"] if type(wire.get(kind)) is str else need(need(wire, kind, dict), "url", str)
            block = reader.media(Image, wire, url=url)
        case "input_audio" if type(wire.get(kind)) is str:  # Mistral's, which does not say what the data is
            source = {"url": wire[kind]} if ":" in wire[kind][:8] else {"data": wire[kind], "mime_type": "audio/mpeg"}
            block = reader.noted(reader.media(File, wire, **source), _AudioNotes(bare=True))
        case "input_audio":
            audio = need(wire, kind, dict)
            name = need(audio, "format", str)
            block = reader.media(
                File, audio, data=need(audio, "data", str), mime_type=AUDIO_TYPES.get(name, f"audio/{name}")
            )
        case "file":
            block = reader.noted(read_file(reader, need(wire, kind, dict)), BlockNotes(key=kind))
        case "document_url":
            fields = {"url": need(wire, kind, str), "filename": maybe(wire, "document_name", str)}
            block = reader.noted(reader.media(File, wire, **fields), BlockNotes(key=kind))
        case "thinking":
            block = reader.noted(Thinking(thinking_text(wire), issuer=reader.issuer), BlockNotes(key="content"))
        case _:
            return Unknown(kind, wire)
    if marker := wire.get("cache_control") or wire.get("prompt_cache_breakpoint"):
        block = read_marker(reader, block, marker)
    return reader.keep(block, wire, write_part(dialect, block))


def write_part(dialect: Dialect, block: Content) -> Json:
    wire: Json
    if type(block) is Text:
        kind = "refusal" if block.residue is not None and BlockNotes.of(block).key == "refusal" else "text"
        wire = {"type": kind, kind: block.text}
    elif type(block) is Thinking:
        wire = thinking_chunk(block.text)
    elif type(block) is Image:
        wire = nested("image_url", {"url": block.as_url})
    else:
        assert type(block) is File
        wire = _write_file(dialect, block)
    return wire if block.residue is None else restore(with_marker(wire, block), block.residue)


def _write_file(dialect: Dialect, block: File) -> Json:
    mime_type = block.mime_type or ""
    if _AudioNotes.of(block).bare:
        return {"type": "input_audio", "input_audio": block.data or block.url}
    if block.data is not None and mime_type.startswith("audio/"):
        return nested("input_audio", {"data": block.data, "format": AUDIO_FORMATS.get(mime_type, mime_type[6:])})
    if block.file_id is None and (BlockNotes.of(block).key or dialect.file_part) == "document_url":
        name = {"document_name": block.filename} if block.filename else {}
        return {"type": "document_url", "document_url": block.as_url, **name}
    return nested(
        "file", {"file_data" if key == "file_url" else key: value for key, value in file_fields(block).items()}
    )
