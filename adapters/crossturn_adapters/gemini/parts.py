"""Gemini's parts, both ways."""

from crossturn import Content, File, Image, Message, ServerToolOutput, Text, Thinking, ToolCall
from crossturn.adapter import (
    Decoded,
    Json,
    Malformed,
    Reader,
    Unknown,
    dump,
    inner,
    marks_of,
    maybe,
    need,
    objects,
    restore,
    server_result,
    unfold,
)
from crossturn_adapters.gemini.ids import derived_id, identified
from crossturn_adapters.gemini.media import read_media, write_media
from crossturn_adapters.gemini.results import read_result, write_result
from crossturn_adapters.gemini.spelling import camel
from crossturn_adapters.gemini.tools import KINDS

TEXT_KEYS = frozenset({"text", "thought", "thoughtSignature"})


class PartReader:
    """Reads a history's parts in order. Without ids, a result answers the earliest open call of its name."""

    def __init__(self, reader: Reader, reply_id: str | None = None) -> None:
        self.reader, self._reply_id, self._position = reader, reply_id, -1
        self._open: dict[str, list[str]] = {}
        """By tool name, the ids of this step's calls that have no result yet."""
        self._names: dict[str, str] = {}
        """By id, the name of every call so far."""

    def new_step(self) -> None:
        self._open.clear()

    def read_all(self, turn: Json, may_hold_results: bool = True) -> list[Decoded | Message]:
        decoded = []
        for part in objects(turn, "parts"):
            decoded.append(each := self.read(part))
            if type(each) is Message and not may_hold_results:
                raise Malformed("a functionResponse belongs in a user's turn", turn, "parts")
        return decoded

    def read(self, theirs: Json) -> Decoded | Message:
        self._position += 1
        wire = camel(theirs)
        block: Text | Thinking | Image | File | ToolCall
        if wire.get("functionCall") is not None:
            block = self._read_call(need(wire, "functionCall", dict), wire)
        elif wire.get("functionResponse") is not None:
            return self._read_result(need(wire, "functionResponse", dict), theirs)
        elif wire.get("text") is not None or wire.keys() <= TEXT_KEYS:
            block = self._read_text(wire)
        elif media := read_media(self.reader, wire):
            block = media
        elif wire.get("executableCode") or wire.get("toolCall"):
            block = self._read_server_call(wire)
        elif wire.get("codeExecutionResult") or wire.get("toolResponse"):
            return _read_server_result(self.reader, wire, theirs)
        else:
            return Unknown(next(iter(wire)), theirs)
        return self.reader.keep(block, theirs, write_part(block) or {})

    def _id(self, fields: Json) -> str:
        return maybe(fields, "id", str) or derived_id(self._reply_id, self._position)

    def _read_text(self, wire: Json) -> Text | Thinking:
        text, signature = maybe(wire, "text", str) or "", maybe(wire, "thoughtSignature", str) or None
        block: Text | Thinking
        if wire.get("thought"):
            block = Thinking(text, signature, issuer=self.reader.issuer)
        else:
            block = Text(text, signature, issuer=signature and self.reader.issuer)
        return block if text else self.reader.marked(block, empty=True)

    def _read_call(self, fields: Json, wire: Json) -> ToolCall:
        call_id, name = self._id(fields), need(fields, "name", str)
        self._names[call_id] = name
        self._open.setdefault(name, []).append(call_id)
        signature = maybe(wire, "thoughtSignature", str) or None
        return ToolCall(
            call_id, name, inner(fields, "args"), signature=signature, issuer=signature and self.reader.issuer
        )

    def _read_result(self, fields: Json, theirs: Json) -> Message:
        name, call_id = need(fields, "name", str), maybe(fields, "id", str)
        waiting = self._open.get(name)
        if waiting and (call_id not in self._names or call_id == waiting[0]):
            call_id = waiting.pop(0)
        call_id = call_id or self._id(fields)
        message = read_result(self.reader, fields, call_id, name)
        return self.reader.keep(message, theirs, write_result(message, self._names.get(call_id) or name))

    def _read_server_call(self, wire: Json) -> ToolCall:
        if fields := inner(wire, "executableCode"):
            name = server_type = "code_execution"
            arguments = {key: value for key, value in fields.items() if key != "id"}
        else:
            fields = camel(inner(wire, "toolCall"))
            name, server_type = (maybe(fields, "toolType", str) or "").lower(), _server_type(fields)
            arguments = inner(fields, "args")
        call = self.reader.server_call(self._id(fields), name, arguments, server_type)
        return call.replace(signature=maybe(wire, "thoughtSignature", str) or None)


def _server_type(fields: Json) -> str:
    name = maybe(fields, "toolType", str) or ""
    return KINDS.type_in(name) or name.lower()


def _read_server_result(reader: Reader, wire: Json, theirs: Json) -> ToolCall:
    if fields := inner(wire, "codeExecutionResult"):
        server_type, failed = "code_execution", fields.get("outcome") != "OUTCOME_OK"
        output = ServerToolOutput(maybe(fields, "output", str) or "", raw=theirs, is_error=failed)
    else:
        fields = camel(inner(wire, "toolResponse"))
        # The suggestions are a styled HTML widget, and not a result.
        said = {key: value for key, value in inner(fields, "response").items() if key != "search_suggestions"}
        server_type, output = _server_type(fields), ServerToolOutput(dump(said) if said else "", raw=theirs)
    return server_result(reader, maybe(fields, "id", str) or "", server_type, output, theirs)


def write_part(block: Content) -> Json | None:
    wire: Json
    if type(block) is Text:
        wire = {"text": block.text}
    elif type(block) is Thinking:
        wire = {"text": block.text, "thought": True}
    elif type(block) is not ToolCall:
        assert isinstance(block, Image | File)
        return write_media(block)
    elif not block.server:
        wire = {"functionCall": identified(block.id, {"name": block.name, "args": block.arguments})}
    elif marks_of(block).report_only:
        return None
    elif block.server_type == "code_execution" and isinstance(block.arguments, dict):
        wire = {"executableCode": identified(block.id, dict(block.arguments))}
    else:
        wire = {"toolCall": identified(block.id, {"toolType": block.name.upper(), "args": block.arguments})}
    if block.signature is not None:
        wire["thoughtSignature"] = block.signature
    return wire if block.residue is None else restore(wire, block.residue)


class PartWriter:
    """Writes a history's parts in order, and so knows the name of the call that each result answers."""

    def __init__(self) -> None:
        self._names: dict[str | None, str] = {}

    def write_all(self, message: Message) -> list[Json]:
        for block in message.content:
            if type(block) is ToolCall:
                self._names[block.id] = block.name
        return unfold(message.content, message.residue, write_part)

    def write_result(self, message: Message) -> Json:
        return write_result(message, self._names.get(message.tool_call_id) or message.tool_name or "")
