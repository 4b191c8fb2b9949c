"""The calls that you run, and their outputs: functions, and built-in tools such as the shell and the computer."""

from typing import Any

from msgspec.structs import replace

from crossturn import Image, Message, Text, ToolCall
from crossturn.adapter import Json, Reader, arguments_text, dump, hint, inner, maybe, need, parse_object, restore
from crossturn_adapters.openai_responses.parts import read_input, write_input

_CALL_KEYS = frozenset({"type", "id", "call_id", "name", "arguments", "status"})
_OUTPUT_KEYS = frozenset({"type", "id", "call_id", "output", "status"})
_ARGUMENT_KEYS = ("action", "actions", "operation", "arguments")


def read_call(reader: Reader, kind: str, wire: Json) -> ToolCall:
    call_id = need(wire, "call_id", str)
    if kind == "function_call":
        call = reader.call(call_id, need(wire, "name", str), need(wire, "arguments", str))
        if reader.skims(wire, _CALL_KEYS):
            return call
    elif kind == "custom_tool_call":
        call = ToolCall(call_id, need(wire, "name", str), need(wire, "input", str), residue=reader.hints(item=kind))
    else:
        arguments = {key: wire[key] for key in _ARGUMENT_KEYS if key in wire}
        call = ToolCall(call_id, kind.removesuffix("_call"), arguments, residue=reader.hints(item=kind))
    return reader.keep(call, wire, write_call(call))


def write_call(call: ToolCall) -> Json:
    kind = call.residue and hint(call, "item")
    if not kind:
        wire = {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments_text(call)}
    elif isinstance(call.arguments, str) or kind == "custom_tool_call":
        wire = {"type": kind, "call_id": call.id, "name": call.name, "input": arguments_text(call)}
    else:
        wire = {"type": kind, "call_id": call.id, **call.arguments}
    return wire if call.residue is None else restore(wire, call.residue)


def output_kind(call: ToolCall) -> str:
    kind = hint(call, "item") or "function_call"
    return "tool_search_output" if kind == "tool_search_call" else f"{kind}_output"


def read_output(reader: Reader, kind: str, wire: Json) -> Message:
    call_id = maybe(wire, "call_id", str) or maybe(wire, "id", str) or ""
    key = "tools" if kind == "tool_search_output" else "output"
    output = wire.get(key)
    if kind == "function_call_output" and type(output) is str and output and len(wire) == 3 and not reader.exact:
        return Message("tool", (Text(output),), call_id)
    if kind in ("function_call_output", "custom_tool_call_output") or type(output) is str:
        message = read_input(reader, wire, key, "tool")
    elif kind == "computer_call_output":
        shot = inner(wire, key)
        picture = reader.media(Image, shot, url=maybe(shot, "image_url", str), file_id=maybe(shot, "file_id", str))
        message = Message("tool", (picture,))
    else:
        message = Message(
            "tool", (Text(dump({key: output})),) if output is not None else (), residue=reader.hints(json=True)
        )
    message = replace(message, tool_call_id=call_id, is_error=False)
    if reader.skims(wire, _OUTPUT_KEYS):
        return message
    message = reader.hinted(message, item=kind)
    return reader.keep(message, wire, write_output(message, kind))


def write_output(message: Message, kind: str) -> Json:
    """`kind` is what the call asks for. A built-in tool's output has a shape of its own, which text is fitted to."""
    if message.residue is not None:
        kind = hint(message, "item") or kind
    wire: Json = {"type": kind, "id" if kind == "local_shell_call_output" else "call_id": message.tool_call_id}
    if kind in ("function_call_output", "custom_tool_call_output"):
        wire["output"] = write_input(message)
    else:
        wire |= (hint(message, "json") and parse_object(message.text)) or _fitted(message, kind)
    return wire if message.residue is None else restore(wire, message.residue)


def _fitted(message: Message, kind: str) -> dict[str, Any]:
    match kind, next((block for block in message.content if type(block) is Image), None):
        case "computer_call_output", Image() as shot:
            source = {"file_id": shot.file_id} if shot.file_id else {"image_url": shot.as_url}
            return {"output": {"type": "computer_screenshot", **source}}
        case "shell_call_output", _:
            return {"output": [{"stdout": message.text, "stderr": "", "outcome": {"type": "exit", "exit_code": 0}}]}
        case "apply_patch_call_output", _:
            return {"status": "completed", "output": message.text}
        case "tool_search_output", _:
            return {"execution": "client", "tools": [], **(parse_object(message.text) or {})}
    return {"output": message.text}
