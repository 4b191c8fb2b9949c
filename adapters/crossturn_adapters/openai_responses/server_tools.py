"""The tools that OpenAI runs. Most are one item that holds both the call and its result."""

from typing import Any

from msgspec.structs import replace

from crossturn import Content, Image, ServerToolOutput, ToolCall
from crossturn.adapter import (
    Json,
    Reader,
    arguments_text,
    dump,
    hint,
    inner,
    maybe,
    objects,
    output_lines,
    restore,
    search_lines,
    server_result,
)

KINDS = {
    "code_interpreter": "code_execution",
    "shell": "code_execution",
    "program": "code_execution",
    "web_search_preview": "web_search",
}
# The keys of each item that are the call's arguments. The rest is its result.
_ARGUMENTS = {
    "file_search_call": ("queries",),
    "code_interpreter_call": ("code",),
    "image_generation_call": ("revised_prompt",),
    "program": ("code",),
    "shell_call": ("action",),
    "tool_search_call": ("arguments",),
}
_SEPARATE_RESULT = ("program", "shell_call", "tool_search_call")


def is_call(kind: str, wire: Json) -> bool:
    if kind == "shell_call":
        return str(inner(wire, "environment").get("type")).startswith("container")
    if kind == "tool_search_call":
        return wire.get("execution") != "client"
    return kind == "program" or (kind.endswith("_call") and not wire.get("call_id"))


def read_call(reader: Reader, kind: str, wire: Json) -> list[Content] | ToolCall:
    name, separate = kind.removesuffix("_call"), kind in _SEPARATE_RESULT
    id_key = "call_id" if separate and wire.get("call_id") else "id"
    call = ToolCall(
        maybe(wire, id_key, str) or "", name, {key: wire[key] for key in _ARGUMENTS.get(kind, ()) if wire.get(key)}
    )
    if kind == "web_search_call" and (action := inner(wire, "action")):
        call = replace(call, arguments={key: value for key, value in action.items() if key != "sources"})
    elif type(text := wire.get("arguments")) is str:
        call = reader.call(call.id, maybe(wire, "name", str) or name, text)
    picture = maybe(wire, "result", str) if kind == "image_generation_call" else None
    raw = wire | {"result": None} if picture else wire
    output = (
        None
        if separate
        else ServerToolOutput(_summary(wire), raw, wire.get("status") == "failed" or bool(wire.get("error")))
    )
    call = replace(call, server=True, server_type=KINDS.get(name, name), output=output, issuer=reader.issuer)
    call = reader.hinted(call, item=kind, id_key=id_key)
    call = reader.keep(call, raw, write_call(call))
    if not picture:
        return call
    mime_type = f"image/{wire.get('output_format') or 'png'}"
    return [
        call,
        reader.media(Image, wire, data=picture, mime_type=mime_type, residue=reader.hints(generated=True, id=call.id)),
    ]


def write_call(call: ToolCall) -> Json:
    kind = hint(call, "item")
    raw: Json = call.output.raw if call.output and kind not in _SEPARATE_RESULT else {}
    wire = {key: value for key, value in raw.items() if key not in _ARGUMENTS.get(kind, ())}
    wire |= {"type": kind, hint(call, "id_key"): call.id}
    if type(raw.get("arguments")) is str and not raw.get("action"):
        wire |= {"arguments": arguments_text(call)} | ({"name": call.name} if "name" in raw else {})
    elif kind == "web_search_call" and call.arguments and isinstance(call.arguments, dict):
        wire["action"] = call.arguments | {
            key: value for key, value in inner(raw, "action").items() if key == "sources"
        }
    elif isinstance(call.arguments, dict):
        wire |= call.arguments
    return restore(wire, call.residue)


def read_result(reader: Reader, kind: str, wire: Json) -> ToolCall:
    name = kind.removesuffix("_output").removesuffix("_call")
    output = ServerToolOutput(_summary(wire), wire, wire.get("status") == "failed")
    return server_result(reader, maybe(wire, "call_id", str) or "", KINDS.get(name, name), output)


def _summary(wire: Json) -> str:
    if error := wire.get("error"):
        return str(error.get("message") or dump(error) if isinstance(error, dict) else error)
    match wire["type"]:
        case "web_search_call":
            found = objects(wire, "results") or objects(inner(wire, "action"), "sources")
            return search_lines((each.get("title") or each.get("name"), each.get("url")) for each in found)
        case "file_search_call":
            return search_lines((each.get("filename"), each.get("text")) for each in objects(wire, "results"))
        case "code_interpreter_call":
            return output_lines(*(each.get("logs") for each in objects(wire, "outputs")))
        case "shell_call_output":
            return output_lines(*(each.get(key) for each in objects(wire, "output") for key in ("stdout", "stderr")))
        case "tool_search_output":
            return output_lines(*(each.get("name") for each in objects(wire, "tools")))
        case "image_generation_call":
            return ""
    said: Any = wire.get("output") or wire.get("result") or ""
    return said if isinstance(said, str) else dump(said)
