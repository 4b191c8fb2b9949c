"""A `functionResponse`, both ways."""

from crossturn import Message, Text
from crossturn.adapter import Decoded, Json, Notes, Reader, Unknown, dump, inner, objects, parse_object, restore, unfold
from crossturn_adapters._shared.turns import message_of
from crossturn_adapters.gemini.ids import identified
from crossturn_adapters.gemini.media import read_media, write_media
from crossturn_adapters.gemini.spelling import camel


class _Notes(Notes, frozen=True):
    json: bool = False
    """The text is the whole `response`, and not one string in it."""


def read_result(reader: Reader, fields: Json, call_id: str, name: str) -> Message:
    response = inner(fields, "response")
    is_error = bool(response.get("error"))
    text = response.get("error" if is_error else "output") if len(response) == 1 else None
    is_json = bool(response) and type(text) is not str
    if is_json:
        text = dump(response)
    message = Message("tool", (Text(text),) if text else (), call_id, name, is_error)
    if "parts" in fields:
        media = _read_parts(reader, fields)
        message = message.replace(content=(*message.content, *media.content), residue=media.residue)
    return reader.noted(message, _Notes(json=True)) if is_json else message


def _read_parts(reader: Reader, fields: Json) -> Message:
    return message_of(reader, "tool", [_read_part(reader, each) for each in objects(fields, "parts")])


def _read_part(reader: Reader, wire: Json) -> Decoded:
    block = read_media(reader, camel(wire))
    return reader.keep(block, wire, write_media(block)) if block else Unknown("part", wire)


def write_result(message: Message, name: str) -> Json:
    """Text stays text: parsed, a `$ref` in it would be special."""
    texts, media, residue = [], [], message.residue
    for block in message.content:
        if type(block) is Text:
            texts.append(block.text)
        else:
            media.append(block)
    text = "\n\n".join(texts)
    response = parse_object(text) if residue is not None and _Notes.of(message).json else None
    if response is None or bool(response.get("error")) != message.is_error:
        response = {"error" if message.is_error else "output": text}
    fields: Json = {"name": name, "response": response}
    if media or (residue is not None and residue.unknown):
        fields["parts"] = unfold(media, residue, write_media)
    wire = {"functionResponse": identified(message.tool_call_id, fields)}
    return wire if residue is None else restore(wire, residue)
