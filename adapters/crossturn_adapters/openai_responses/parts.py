"""The parts of a message or of a tool's output, both ways."""

from crossturn import Content, File, Image, Message, Text
from crossturn.adapter import Decoded, Json, Reader, Unknown, maybe, need, objects, restore, unfold
from crossturn_adapters._shared import openai
from crossturn_adapters._shared.cache_control import read_marker
from crossturn_adapters._shared.turns import plain_text, read_string_or_list
from crossturn_adapters.openai_responses.notes import ItemNotes


def read_input(reader: Reader, wire: Json, key: str, role: str, call_id: str | None = None) -> Message:
    return read_string_or_list(reader, wire, key, _read_input_part, role, call_id)


def write_input(message: Message) -> str | list[Json]:
    if (text := plain_text(message)) is not None:
        return text
    return unfold(message.content, message.residue, _write_input_part) or ""


def _read_input_part(reader: Reader, wire: Json) -> Decoded:
    block: Text | Image | File
    match kind := need(wire, "type", str):
        case "input_text" | "output_text":
            block = Text(need(wire, "text", str))
        case "input_image":
            block = reader.media(Image, wire, url=maybe(wire, "image_url", str), file_id=maybe(wire, "file_id", str))
        case "input_file":
            block = openai.read_file(reader, wire)
        case "input_audio" if wire.get("audio_url"):
            block = reader.media(File, wire, url=need(wire, "audio_url", str))
        case _:
            return Unknown(kind, wire)
    if "prompt_cache_breakpoint" in wire:
        block = read_marker(reader, block, wire["prompt_cache_breakpoint"])
    return reader.keep(block, wire, _write_input_part(block))


def _write_input_part(block: Content) -> Json:
    wire: Json
    if type(block) is Text:
        wire = {"type": "input_text", "text": block.text}
    elif type(block) is Image:
        source = {"file_id": block.file_id} if block.file_id else {"image_url": block.as_url}
        wire = {"type": "input_image", **source, "detail": "auto"}
    else:
        assert type(block) is File
        if block.data is not None and block.mime_type in openai.AUDIO_FORMATS:
            wire = {"type": "input_audio", "audio_url": block.as_url}
        else:
            wire = {"type": "input_file", **openai.file_fields(block)}
    return wire if block.residue is None else restore(wire, block.residue)


def read_output_part(reader: Reader, wire: Json) -> Text | None:
    kind = wire.get("type")
    if kind == "refusal":
        return reader.noted(Text(need(wire, "refusal", str)), ItemNotes(refusal=True))
    if kind not in ("output_text", "input_text", "text"):
        return None
    if not wire.get("annotations"):
        return Text(need(wire, "text", str))
    citations = tuple(openai.read_citation(reader, each, openai.flat) for each in objects(wire, "annotations"))
    return Text(need(wire, "text", str), citations=citations)


def write_output_part(block: Text) -> Json:
    if block.residue is not None and ItemNotes.of(block).refusal:
        return {"type": "refusal", "refusal": block.text}
    notes = []
    for each in block.citations:
        notes.append(restore(openai.citation_wire(each, openai.flat, len(block.text)), each.residue))
    return {"type": "output_text", "text": block.text, "annotations": notes}
