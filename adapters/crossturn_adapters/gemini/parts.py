"""Gemini's parts, both ways."""

from msgspec.structs import replace

from crossturn import Content, File, Image, Message, ServerToolOutput, Text, Thinking, ToolCall
from crossturn.adapter import (
    Json,
    Piece,
    Reader,
    Unknown,
    digest,
    dump,
    hint,
    inner,
    maybe,
    need,
    objects,
    parse_object,
    restore,
    server_result,
    unfold,
)
from crossturn_adapters._shared import google
from crossturn_adapters._shared.turns import message_of
from crossturn_adapters.gemini.spelling import camel

DERIVED_ID = "gemini_"
"""Begins the id given to a call that came without one. Such an id is not sent back."""

_SERVER_TYPES = {"GOOGLE_SEARCH_WEB": "web_search", "GOOGLE_SEARCH_IMAGE": "web_search", "URL_CONTEXT": "web_fetch"}
_CALL_KEYS = frozenset({"id", "name", "args"})
_RESULT_KEYS = frozenset({"id", "name", "response"})
TEXT_KEYS = frozenset({"text", "thought", "thoughtSignature"})


def derived_id(reply_id: str | None, position: int) -> str:
    """The id for the call that is the part at `position` in a reply, or in a whole history."""
    return f"{DERIVED_ID}{digest(reply_id)[:8] if reply_id else 'call'}_{position}"


class PartReader:
    """Reads a history's parts in order. Without ids, a result answers the earliest open call of its name."""

    def __init__(self, reader: Reader, reply_id: str | None = None) -> None:
        self.reader, self._reply_id, self._position = reader, reply_id, -1
        self._open: dict[str, list[str]] = {}
        self._names: dict[str, str] = {}

    def new_step(self) -> None:
        self._open.clear()

    def read(self, theirs: Json) -> Piece | Message:
        self._position += 1
        if len(theirs) == 1 and type(text := theirs.get("text")) is str and text:
            return Text(text)
        if len(theirs) == 1 and type(fields := theirs.get("functionResponse")) is dict:
            return self._read_result(fields, theirs)
        reader, wire = self.reader, camel(theirs)
        signature = maybe(wire, "thoughtSignature", str) or None
        block: Text | Thinking | Image | File | ToolCall
        if (fields := maybe(wire, "functionCall", dict)) is not None:
            block = self._read_call(fields, signature)
            if len(wire) == 1 + bool(signature) and reader.skims(fields, _CALL_KEYS):
                return block
        elif (fields := maybe(wire, "functionResponse", dict)) is not None:
            return self._read_result(fields, theirs)
        elif (text := maybe(wire, "text", str)) is not None or wire.keys() <= TEXT_KEYS:
            signed = signature and reader.issuer
            block = (
                Thinking(text or "", signature, reader.issuer)
                if wire.get("thought")
                else Text(text or "", signature, signed)
            )
            if text and reader.skims(wire, TEXT_KEYS):
                return block
            block = block if text else reader.hinted(block, empty=True)
        elif media := _read_media(reader, wire):
            block = media
        elif wire.get("executableCode") or wire.get("toolCall"):
            block = self._read_server_call(wire, signature)
        elif wire.get("codeExecutionResult") or wire.get("toolResponse"):
            return _read_server_result(reader, wire, theirs)
        else:
            return Unknown(next(iter(wire)), theirs)
        return reader.keep(block, theirs, write_part(block) or {})

    def _id(self, fields: Json) -> str:
        return maybe(fields, "id", str) or derived_id(self._reply_id, self._position)

    def _read_call(self, fields: Json, signature: str | None) -> ToolCall:
        call_id, name = self._id(fields), need(fields, "name", str)
        self._names[call_id] = name
        self._open.setdefault(name, []).append(call_id)
        if signature is None:
            return ToolCall(call_id, name, inner(fields, "args"))
        return ToolCall(call_id, name, inner(fields, "args"), signature=signature, issuer=self.reader.issuer)

    def _read_result(self, fields: Json, theirs: Json) -> Message:
        reader, name, call_id = self.reader, need(fields, "name", str), maybe(fields, "id", str)
        waiting = self._open.get(name)
        if waiting and (call_id not in self._names or call_id == waiting[0]):
            call_id = waiting.pop(0)
        response = inner(fields, "response")
        is_error = bool(response.get("error"))
        text = response.get("error" if is_error else "output") if len(response) == 1 else None
        said = text if type(text) is str else dump(response) if response else ""
        content = (Text(said),) if said else ()
        message = Message("tool", content, call_id or self._id(fields), name, is_error)
        if len(theirs) == 1 and reader.skims(fields, _RESULT_KEYS):
            return message
        media = message_of(reader, "tool", [_read_result_part(reader, each) for each in objects(fields, "parts")])
        message = replace(message, content=(*content, *media.content), residue=media.residue)
        message = reader.hinted(message, json=bool(content) and type(text) is not str)
        return reader.keep(message, theirs, _write_result(message, self._names))

    def _read_server_call(self, wire: Json, signature: str | None) -> ToolCall:
        if fields := inner(wire, "executableCode"):
            name = kind = "code_execution"
            arguments = {key: value for key, value in fields.items() if key != "id"}
        else:
            fields = camel(inner(wire, "toolCall"))
            name, arguments = maybe(fields, "toolType", str) or "", inner(fields, "args")
            name, kind = name.lower(), _SERVER_TYPES.get(name, name.lower())
        issuer = self.reader.issuer
        return ToolCall(self._id(fields), name, arguments, True, kind, None, signature, issuer, self.reader.hints())


def _read_media(reader: Reader, wire: Json) -> Image | File | None:
    inline = maybe(wire, "inlineData", dict)
    if (theirs := inline or maybe(wire, "fileData", dict)) is None:
        return None
    fields = camel(theirs)
    data, uri = (need(fields, "data", str), None) if inline else (None, need(fields, "fileUri", str))
    return google.read_media(reader, theirs, maybe(fields, "mimeType", str), data, uri)


def _read_result_part(reader: Reader, wire: Json) -> Piece:
    block = _read_media(reader, camel(wire))
    return reader.keep(block, wire, write_part(block) or {}) if block else Unknown("part", wire)


def _read_server_result(reader: Reader, wire: Json, theirs: Json) -> ToolCall:
    if fields := inner(wire, "codeExecutionResult"):
        kind = "code_execution"
        output = ServerToolOutput(maybe(fields, "output", str) or "", theirs, fields.get("outcome") != "OUTCOME_OK")
    else:
        fields = camel(inner(wire, "toolResponse"))
        name = maybe(fields, "toolType", str) or ""
        # The suggestions are a styled HTML widget, and not a result.
        said = {key: value for key, value in inner(fields, "response").items() if key != "search_suggestions"}
        kind, output = _SERVER_TYPES.get(name, name.lower()), ServerToolOutput(dump(said) if said else "", theirs)
    return server_result(reader, maybe(fields, "id", str) or "", kind, output)


def _identified(call_id: str | None, fields: Json) -> Json:
    if call_id and not call_id.startswith(DERIVED_ID):
        fields["id"] = call_id
    return fields


def write_part(block: Content) -> Json | None:
    wire: Json
    if type(block) is Text:
        wire = {"text": block.text}
    elif type(block) is ToolCall:
        if not block.server:
            wire = {"functionCall": _identified(block.id, {"name": block.name, "args": block.arguments})}
        elif hint(block, "metadata"):
            return None
        elif block.server_type == "code_execution" and isinstance(block.arguments, dict):
            wire = {"executableCode": _identified(block.id, dict(block.arguments))}
        else:
            wire = {"toolCall": _identified(block.id, {"toolType": block.name.upper(), "args": block.arguments})}
    elif type(block) is Thinking:
        wire = {"text": block.text, "thought": True}
    else:
        assert isinstance(block, Image | File)
        return restore(_write_media(block), block.residue)
    if block.signature is not None:
        wire["thoughtSignature"] = block.signature
    return wire if block.residue is None else restore(wire, block.residue)


def _write_media(block: Image | File) -> Json:
    typed = {"mimeType": block.mime_type} if block.mime_type else {}
    if block.data is None:
        return {"fileData": {**typed, "fileUri": block.url or block.file_id}}
    return {"inlineData": {**typed, "data": google.url_safe(block.data) if hint(block, "url_safe") else block.data}}


class PartWriter:
    """Writes a history's parts in order, and so knows the name of the call that each result answers."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def write_all(self, message: Message) -> list[Json]:
        for block in message.content:
            if type(block) is ToolCall:
                self._names[block.id] = block.name
        return unfold(message.content, message.residue, write_part)

    def write_result(self, message: Message) -> Json:
        return _write_result(message, self._names)


def _write_result(message: Message, names: dict[str, str]) -> Json:
    """Text stays text: parsed, a `$ref` in it would be special."""
    content, residue = message.content, message.residue
    if len(content) == 1 and type(only := content[0]) is Text:
        text, media = only.text, []
    else:
        text = "\n\n".join([block.text for block in content if type(block) is Text])
        media = [block for block in content if type(block) is not Text]
    response = parse_object(text) if residue is not None and hint(message, "json") else None
    if response is None or bool(response.get("error")) != message.is_error:
        response = {"error" if message.is_error else "output": text}
    fields: Json = {"name": names.get(message.tool_call_id or "") or message.tool_name or "", "response": response}
    if media or (residue is not None and residue.unknown):
        fields["parts"] = unfold(media, residue, write_part)
    wire = {"functionResponse": _identified(message.tool_call_id, fields)}
    return wire if residue is None else restore(wire, residue)
