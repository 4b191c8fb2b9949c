"""The calls that you run, and their outputs: functions, and built-in tools such as the shell and the computer."""

from collections.abc import Sequence
from typing import Any

from crossturn import Content, Image, Message, Text, ToolCall
from crossturn.adapter import (
    Json,
    Reader,
    ResultForm,
    arguments_text,
    dump,
    inner,
    marks_of,
    maybe,
    need,
    parse_object,
    restore,
)
from crossturn_adapters.openai_responses.built_in_tools import ARGUMENT_KEYS
from crossturn_adapters.openai_responses.notes import ItemNotes
from crossturn_adapters.openai_responses.parts import read_input, write_input

_ARGUMENT_KEYS = ("action", "actions", "operation", "arguments")
_DEMANDED_OF_A_CALL = {
    "apply_patch_call": {"status": "completed"},
    "local_shell_call": {"status": "completed"},
    "shell_call": {"status": "completed"},
    "tool_search_call": {"status": "completed", "execution": "client"},
}
_ORDINARY_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_ORDINARY_NOTES = {kind: ItemNotes(item=kind) for kind in _ORDINARY_OUTPUTS}


def _holds_anything(block: Content, held: Sequence[Content]) -> bool:
    return True


def _holds_text(block: Content, held: Sequence[Content]) -> bool:
    return type(block) is Text


def _holds_one_image(block: Content, held: Sequence[Content]) -> bool:
    return type(block) is Image and not held


def _holds_tool_list(block: Content, held: Sequence[Content]) -> bool:
    return type(block) is Text and not held and (parse_object(block.text) or {}).keys() == {"tools"}


RESULT_FORMS = {
    "function_call_output": ResultForm(flags_errors=False, holds=_holds_anything),
    "shell_call_output": ResultForm(flags_errors=True, holds=_holds_text),
    "apply_patch_call_output": ResultForm(flags_errors=True, holds=_holds_text),
    "local_shell_call_output": ResultForm(flags_errors=False, holds=_holds_text),
    "computer_call_output": ResultForm(flags_errors=False, holds=_holds_one_image),
    "tool_search_output": ResultForm(flags_errors=False, holds=_holds_tool_list),
}


def read_call(reader: Reader, kind: str, wire: Json) -> ToolCall:
    call_id = need(wire, "call_id", str)
    if kind == "function_call":
        text = need(wire, "arguments", str)
        call = reader.call(call_id, need(wire, "name", str), text)
        if "namespace" in wire:
            call = _in_namespace(reader, call, wire)
        return reader.keep(call, wire, _function_wire(call, text))
    if kind == "custom_tool_call":
        name, text = need(wire, "name", str), need(wire, "input", str)
        call = _in_namespace(reader, ToolCall(call_id, name, text, residue=reader.residue(free_text=True)), wire)
    else:
        name = kind.removesuffix("_call")
        call = ToolCall(
            call_id, name, _built_in_arguments(wire), residue=reader.residue(built_in=name in ARGUMENT_KEYS)
        )
    call = reader.noted(call, ItemNotes(item=kind))
    return reader.keep(call, wire, write_call(call))


def _built_in_arguments(wire: Json) -> Json:
    return {key: wire[key] for key in _ARGUMENT_KEYS if key in wire}


def _in_namespace(reader: Reader, call: ToolCall, wire: Json) -> ToolCall:
    return reader.marked(call.replace(namespace=maybe(wire, "namespace", str) or None))


def write_call(call: ToolCall) -> Json:
    if call.residue is None:
        return _function_wire(call, arguments_text(call))
    kind = _call_kind(call)
    if kind == "function_call":
        wire = _function_wire(call, arguments_text(call))
    elif isinstance(call.arguments, str) or kind == "custom_tool_call":
        wire = {"type": kind, "call_id": call.id, "name": call.name, "input": arguments_text(call)}
        wire |= {"namespace": call.namespace} if call.namespace else {}
    else:
        demanded = {} if ItemNotes.of(call).item else _DEMANDED_OF_A_CALL.get(kind, {})
        wire = {"type": kind, "call_id": call.id, **demanded, **call.arguments}
    return restore(wire, call.residue)


def _function_wire(call: ToolCall, text: str) -> Json:
    wire = {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": text}
    if call.namespace:
        wire["namespace"] = call.namespace
    return wire


def _call_kind(call: ToolCall) -> str:
    """The type of item that it came as or, if another model made it, the one that its tool was declared with."""
    if kind := ItemNotes.of(call).item:
        return kind
    marks, arguments = marks_of(call), call.arguments
    if marks.built_in and isinstance(arguments, dict) and [*arguments] == [ARGUMENT_KEYS.get(call.name)]:
        return f"{call.name}_call"
    return "custom_tool_call" if marks.free_text else "function_call"


def output_kind(call: ToolCall) -> str:
    kind = _call_kind(call)
    return "tool_search_output" if kind == "tool_search_call" else f"{kind}_output"


def read_output(reader: Reader, kind: str, wire: Json) -> Message:
    call_id = maybe(wire, "call_id", str) or maybe(wire, "id", str) or ""
    if kind in _ORDINARY_OUTPUTS:
        message = read_input(reader, wire, "output", "tool", call_id)
        message = reader.spelled(message, _ORDINARY_NOTES[kind])  # it may answer a call of another kind
        return reader.keep(message, wire, {"type": kind, "call_id": call_id, "output": wire["output"] or ""})
    message = _read_built_in_output(reader, kind, wire).replace(tool_call_id=call_id, is_error=has_failed(kind, wire))
    message = reader.noted(message, ItemNotes(item=kind))
    return reader.keep(message, wire, write_output(message, kind))


def _read_built_in_output(reader: Reader, kind: str, wire: Json) -> Message:
    key = "tools" if kind == "tool_search_output" else "output"
    output = wire.get(key)
    if output is None or type(output) is str:
        return Message("tool", (Text(output),) if output else ())
    if kind != "computer_call_output":
        return reader.noted(Message("tool", (Text(dump({key: output})),)), ItemNotes(json=True))
    shot = inner(wire, key)
    source = {"url": maybe(shot, "image_url", str), "file_id": maybe(shot, "file_id", str)}
    return Message("tool", (reader.media(Image, shot, **source),) if any(source.values()) else ())


def has_failed(kind: str, wire: Json) -> bool:
    if kind == "apply_patch_call_output":
        return wire.get("status") == "failed"
    runs = wire.get("output") if kind == "shell_call_output" else None
    outcomes = [inner(run, "outcome") for run in runs if isinstance(run, dict)] if isinstance(runs, list) else []
    return any(outcome.get("type") == "timeout" or outcome.get("exit_code") for outcome in outcomes)


def write_output(message: Message, kind: str) -> Json:
    """`kind` is what the call asks for. A built-in tool's output has a shape of its own."""
    if message.residue is not None:
        kind = ItemNotes.of(message).item or kind
    wire: Json = {"type": kind, "id" if kind == "local_shell_call_output" else "call_id": message.tool_call_id}
    if kind in _ORDINARY_OUTPUTS:
        wire["output"] = write_input(message)
    else:
        wire |= _built_in_output(message, kind)
    return wire if message.residue is None else restore(wire, message.residue)


def _built_in_output(message: Message, kind: str) -> dict[str, Any]:
    text = "\n\n".join(block.text for block in message.content if type(block) is Text)
    as_it_came = parse_object(text) if ItemNotes.of(message).json else None
    if as_it_came and (not message.is_error or has_failed(kind, as_it_came)):
        return as_it_came
    match kind:
        case "computer_call_output":
            return {"output": {"type": "computer_screenshot", **_screenshot_source(message)}}
        case "shell_call_output":
            streams = {"stdout": "", "stderr": text} if message.is_error else {"stdout": text, "stderr": ""}
            return {"output": [{**streams, "outcome": {"type": "exit", "exit_code": int(message.is_error)}}]}
        case "apply_patch_call_output":
            return {"status": "failed" if message.is_error else "completed", "output": text}
        case "tool_search_output":
            return {"execution": "client", "tools": [], **(parse_object(text) or {})}
    return {"output": text}


def _screenshot_source(message: Message) -> Json:
    for block in message.content:
        if type(block) is Image:
            return {"file_id": block.file_id} if block.file_id else {"image_url": block.as_url}
    return {}
