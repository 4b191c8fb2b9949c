"""The calls in an assistant message, both ways."""

from typing import Any

from crossturn import ServerToolOutput, ToolCall
from crossturn.adapter import Json, Reader, arguments_text, inner, maybe, need, objects, restore, search_lines
from crossturn_adapters._shared.cache_control import read_marker, with_marker
from crossturn_adapters.openai_chat.notes import BlockNotes

_EXECUTED_TYPES = {"search": "web_search", "visit": "web_fetch", "python": "code_execution"}


def legacy_id(name: str) -> str:
    """The id given to a call in the old `function_call` form, which has none."""
    return f"function_call_{name}"


def read_call(reader: Reader, wire: Json) -> ToolCall:
    call_id = maybe(wire, "id", str) or ""
    if wire.get("type") == "custom":
        custom = need(wire, "custom", dict)
        text = need(custom, "input", str)
        call = ToolCall(call_id, need(custom, "name", str), text, residue=reader.residue(free_text=True))
    else:
        call, text = _read_function(reader, call_id, need(wire, "function", dict))
    if "cache_control" in wire:
        call = read_marker(reader, call, wire["cache_control"])
    return reader.keep(call, wire, _call_wire(call, text))


def read_legacy_call(reader: Reader, function: Json) -> ToolCall:
    call, _ = _read_function(reader, legacy_id(need(function, "name", str)), function)
    return reader.noted(call, BlockNotes(legacy=True))


def _read_function(reader: Reader, call_id: str, function: Json) -> tuple[ToolCall, str]:
    """The call, and its arguments as we would write them."""
    name, arguments = need(function, "name", str), function.get("arguments")
    if type(arguments) is dict:  # Mistral and Ollama allow an object
        call = ToolCall(call_id, name, arguments)
        return call, arguments_text(call)
    text = arguments if type(arguments) is str else maybe(function, "arguments", str) or ""
    return reader.call(call_id, name, text), text


def write_call(call: ToolCall, message: Json) -> None:
    """Add a call to a wire message."""
    if call.residue is None:
        message.setdefault("tool_calls", []).append(_call_wire(call, arguments_text(call)))
    elif call.server:
        message.setdefault("executed_tools", []).append(call.output and call.output.raw)
    elif BlockNotes.of(call).legacy and "function_call" not in message:
        message["function_call"] = {"name": call.name, "arguments": arguments_text(call)}
    else:
        message.setdefault("tool_calls", []).append(restore(_call_wire(call, arguments_text(call)), call.residue))


def _call_wire(call: ToolCall, text: Any) -> Json:
    wire = {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": text}}
    if call.residue is None:
        return wire
    if call.residue.marks.free_text:
        wire = {"id": call.id, "type": "custom", "custom": {"name": call.name, "input": text}}
    return with_marker(wire, call)


def read_executed_tools(reader: Reader, wire: Json) -> list[ToolCall]:
    """Groq reports the tools that it ran, and has no field to take them back in."""
    calls = []
    for index, tool in enumerate(objects(wire, "executed_tools")):
        name = maybe(tool, "type", str) or "tool"
        results = objects(inner(tool, "search_results"), "results")
        found = search_lines((each.get("title"), each.get("url")) for each in results)
        arguments = reader.call("", name, maybe(tool, "arguments", str) or "").arguments
        call = reader.server_call(f"executed_{index}", name, arguments, _EXECUTED_TYPES.get(name, name))
        call = call.replace(output=ServerToolOutput(found or maybe(tool, "output", str) or "", raw=tool))
        calls.append(reader.marked(call, report_only=True, shares_item=True))
    return calls
