"""The body of a request to create an interaction."""

from typing import Any

from crossturn import Message, Options, Request, ServerTool, Text, Tool
from crossturn.adapter import (
    NUMBER,
    Fields,
    Json,
    Piece,
    Provider,
    Reader,
    Unknown,
    fold,
    hint,
    inner,
    maybe,
    need,
    objects,
    restore,
    strings,
    unfold,
)
from crossturn_adapters._shared.google import LEVELS
from crossturn_adapters._shared.items import read_items
from crossturn_adapters._shared.tools import named, read_server_tool, write_server_tool
from crossturn_adapters._shared.turns import leading_system, message_of, plain_text
from crossturn_adapters.gemini_interactions.contents import MEDIA, read_content
from crossturn_adapters.gemini_interactions.steps import SERVER_TYPES, StepWriter, read_step

_OPTIONS = Fields(
    max_tokens=("max_output_tokens", int),
    temperature=("temperature", NUMBER),
    top_p=("top_p", NUMBER),
    seed=("seed", int),
    stop=("stop_sequences", tuple),
)
_MODES = {"auto": "auto", "any": "required", "none": "none"}
_SUMMARIES = {"auto": True, "none": False}
_SERVER_TOOLS = ("google_search", "url_context", "code_execution", "file_search", "mcp_server", "tool_search")


def read_request(provider: Provider, body: Json, reader: Reader) -> Request:
    messages = []
    if system := maybe(body, "system_instruction", str):
        messages.append(Message("system", (Text(system),)))
        reader.places.append(-1)
    form = _read_input(reader, body, messages)
    tools, residue = fold(reader, [_read_tool(reader, each) for each in objects(body, "tools")])
    request = Request(
        tuple(messages), tools, Options(**_read_options(body)), maybe(body, "model", str), residue=residue
    )
    request = reader.hinted(
        request, form=form, history=body.get("previous_interaction_id") or body.get("cached_content")
    )
    lists = {key: body[key] for key in ("system_instruction", "tools") if body.get(key)}
    return reader.keep(request, body, _write_settings(request) | lists | {"input": body.get("input") or []})


def write_request(provider: Provider, request: Request) -> Json:
    body, messages = _write_settings(request), request.messages
    start = leading_system(messages)
    hoisted = [each for each in messages[:start] if each.residue is None]  # the others came as steps, and stay steps
    if hoisted:
        body["system_instruction"] = "\n\n".join(
            block.text for each in hoisted for block in each.content if type(block) is Text
        )
    rest, write = [*(each for each in messages[:start] if each.residue), *messages[start:]], StepWriter().write
    steps = body["input"] = [step for message in rest for step in write(message)]
    if (form := hint(request, "form")) and [each.role for each in rest] == ["user"]:
        contents = steps[0]["content"]
        shortest = {"string": plain_text(rest[0]), "content": contents[0] if len(contents) == 1 else None}.get(form)
        body["input"] = shortest or contents
    if tools := unfold(request.tools, request.residue, lambda tool: _write_tool(provider, tool)):
        body["tools"] = tools
    return restore(body, request.residue)


def _read_input(reader: Reader, body: Json, messages: list[Message]) -> str | None:
    """Add the input's messages. One user turn has three shorter forms, and the result names the one used."""
    given = body.get("input")
    pieces: list[Piece]
    if type(given) is str:
        form, pieces = "string", [Text(given)]
    elif type(given) is dict:
        form, pieces = "content", [read_content(reader, given)]
    elif (steps := objects(body, "input", required=not body.get("previous_interaction_id"))) and steps[0].get(
        "type"
    ) in ("text", *MEDIA):
        form, pieces = "contents", [read_content(reader, each) for each in steps]
    else:
        read_items(reader, steps, lambda step: read_step(reader, step), messages)
        return None
    messages.append(message_of(reader, "user", pieces))
    reader.places.append(0)
    return form


def _read_tool(reader: Reader, wire: Json) -> Tool | ServerTool | Unknown:
    kind = need(wire, "type", str)
    if kind != "function":
        return (
            read_server_tool(reader, SERVER_TYPES.get(kind, kind), wire)
            if kind in _SERVER_TOOLS
            else Unknown(kind, wire)
        )
    tool = Tool(need(wire, "name", str), maybe(wire, "description", str), maybe(wire, "parameters", dict))
    return reader.keep(tool, wire, _write_tool(reader.provider, tool))


def _write_tool(provider: Provider, tool: Tool | ServerTool) -> Json:
    if isinstance(tool, ServerTool):
        return write_server_tool(provider, tool)
    schema = {} if tool.parameters is None else {"parameters": tool.parameters}
    return restore({"type": "function", **named(tool), **schema}, tool.residue)


def _read_options(body: Json) -> dict[str, Any]:
    config, shape = inner(body, "generation_config"), body.get("response_format")
    options = _OPTIONS.read(config) | {"stream": maybe(body, "stream", bool)}
    choice = config.get("tool_choice")
    allowed = inner(choice, "allowed_tools") if type(choice) is dict else {"mode": choice}
    if mode := _MODES.get(str(allowed.get("mode"))):
        options |= {"tool_choice": mode, "allowed_tools": tuple(strings(allowed, "tools")) or None}
    if config.get("thinking_level") in LEVELS:
        options["thinking"] = config["thinking_level"]
    if type(shape) is dict and shape.get("mime_type") == "application/json":
        options["response_schema"] = inner(shape, "schema")
    return options | {"show_thinking": _SUMMARIES.get(str(config.get("thinking_summaries")))}


def _write_settings(request: Request) -> Json:
    options, config = request.options, _OPTIONS.write(request.options)
    if options.tool_choice:
        mode, allowed = "any" if options.tool_choice == "required" else options.tool_choice, options.allowed_tools
        config["tool_choice"] = {"allowed_tools": {"mode": mode, "tools": list(allowed)}} if allowed else mode
    if options.thinking is not None:
        config["thinking_level"] = options.thinking
    if options.show_thinking is not None:
        config["thinking_summaries"] = "auto" if options.show_thinking else "none"
    body = {"model": request.model, "generation_config": config or None, "stream": options.stream}
    if options.response_schema is not None:
        schema = {"schema": options.response_schema} if options.response_schema else {}
        body["response_format"] = {"type": "text", "mime_type": "application/json", **schema}
    return {key: value for key, value in body.items() if value is not None}
