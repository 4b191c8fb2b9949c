"""The parts of a Chat message's content, both ways."""

from crossturn import Content, File, Image, Text, Thinking
from crossturn.adapter import Json, Piece, Reader, Unknown, hint, maybe, need, objects, restore
from crossturn_adapters._shared.openai import AUDIO_FORMATS, AUDIO_TYPES, file_fields, nested, read_file
from crossturn_adapters.openai_chat.dialect import Dialect
from crossturn_adapters.openai_chat.fragments import thinking_chunk


def read_part(provider: Dialect, reader: Reader, wire: Json) -> Piece:
    block: Text | Thinking | Image | File
    match kind := need(wire, "type", str):
        case "text":
            block = Text(need(wire, "text", str))
            if len(wire) == 2:
                return block
        case "refusal":
            block = Text(need(wire, "refusal", str), residue=reader.hints(key="refusal"))
        case "image_url":
            url = wire["image_url"] if type(wire.get(kind)) is str else need(need(wire, kind, dict), "url", str)
            block = reader.media(Image, wire, url=url)
        case "input_audio":
            audio = need(wire, kind, dict)
            name = need(audio, "format", str)
            block = reader.media(
                File, audio, data=need(audio, "data", str), mime_type=AUDIO_TYPES.get(name, f"audio/{name}")
            )
        case "file":
            block = read_file(reader, need(wire, kind, dict))
        case "document_url":
            fields = {"url": need(wire, kind, str), "filename": maybe(wire, "document_name", str)}
            block = reader.media(File, wire, residue=reader.hints(key=kind), **fields)
        case "thinking":
            text = (
                wire[kind]
                if type(wire.get(kind)) is str
                else "".join(maybe(each, "text", str) or "" for each in objects(wire, kind))
            )
            block = Thinking(text, issuer=reader.issuer, residue=reader.hints(key="content"))
        case _:
            return Unknown(kind, wire)
    return reader.keep(block, wire, write_part(provider, block))


def write_part(provider: Dialect, block: Content) -> Json:
    wire: Json
    if type(block) is Text:
        kind = "refusal" if block.residue is not None and hint(block, "key") == "refusal" else "text"
        wire = {"type": kind, kind: block.text}
    elif type(block) is Thinking:
        wire = thinking_chunk(block.text)
    elif type(block) is Image:
        wire = nested("image_url", {"url": block.as_url})
    else:
        assert type(block) is File
        wire = _write_file(provider, block)
    return wire if block.residue is None else restore(wire, block.residue)


def _write_file(provider: Dialect, block: File) -> Json:
    mime_type = block.mime_type or ""
    if block.data is not None and mime_type.startswith("audio/"):
        return nested("input_audio", {"data": block.data, "format": AUDIO_FORMATS.get(mime_type, mime_type[6:])})
    if block.file_id is None and "document_url" in (provider.file_part, hint(block, "key")):
        name = {"document_name": block.filename} if block.filename else {}
        return {"type": "document_url", "document_url": block.as_url, **name}
    return nested(
        "file", {"file_data" if key == "file_url" else key: value for key, value in file_fields(block).items()}
    )
