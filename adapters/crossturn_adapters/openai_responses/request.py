"""The body of a Responses request."""

from typing import Any

from crossturn import Message, Options, Request, ServerTool, Text, Tool
from crossturn.adapter import (
    NUMBER,
    Fields,
    Json,
    Provider,
    Reader,
    Unknown,
    fold,
    hint,
    inner,
    maybe,
    mismatch,
    need,
    objects,
    restore,
    unfold,
)
from crossturn_adapters._shared import openai
from crossturn_adapters._shared.items import read_items
from crossturn_adapters._shared.tools import named, read_server_tool, schema_of, write_server_tool
from crossturn_adapters._shared.turns import plain_text
from crossturn_adapters.openai_responses.items import ItemReader, ItemWriter
from crossturn_adapters.openai_responses.server_tools import KINDS

_OPTIONS = Fields(
    max_tokens=("max_output_tokens", int),
    temperature=("temperature", NUMBER),
    top_p=("top_p", NUMBER),
    parallel_calls=("parallel_tool_calls", bool),
    stream=("stream", bool),
)
_PLAIN_KEYS = _OPTIONS.keys | {"model", "instructions", "input", "tools"}
_FUNCTION_KEYS = frozenset({"type", "name", "description", "parameters", "strict"})
_SERVER_TOOLS = ("web_search", "file_search", "code_interpreter", "image_generation", "mcp", "tool_search")


def read_request(provider: Provider, body: Json, reader: Reader) -> Request:
    messages, given = [], body.get("input")
    if instructions := maybe(body, "instructions", str):
        messages.append(Message("system", (Text(instructions),)))
        reader.places.append(-1)
    history = body.get("previous_response_id") or body.get("conversation") or body.get("prompt")
    if type(given) is str:
        messages.append(Message("user", (Text(given),)))
        reader.places.append(0)
    elif type(given) in (list, tuple) or (given is None and history):
        read_items(reader, objects(body, "input"), ItemReader(reader).read, messages)
    else:
        raise mismatch(body, "input", "a string or a list")
    tools, residue = fold(reader, [_read_tool(reader, each) for each in objects(body, "tools")])
    options = _OPTIONS.read(body)
    plain = body.keys() <= _PLAIN_KEYS
    options = options if plain else options | _read_options(body)
    request = Request(tuple(messages), tools, Options(**options), maybe(body, "model", str), residue=residue)
    if plain and not reader.exact:
        return request
    if history or type(given) is str:
        request = reader.hinted(request, history=history, string=type(given) is str)
    lists = {key: body[key] for key in ("instructions", "tools") if body.get(key)}
    return reader.keep(
        request, body, _write_settings(request) | lists | {"input": [] if given is None else body["input"]}
    )


def write_request(provider: Provider, request: Request) -> Json:
    body, messages = _write_settings(request), request.messages
    if messages and messages[0].role == "system" and messages[0].residue is None and (text := plain_text(messages[0])):
        body["instructions"], messages = text, messages[1:]
    items = body["input"] = ItemWriter().write(messages)
    if hint(request, "string") and len(items) == 1 and messages[0].role == "user" and messages[0].residue is None:
        body["input"] = items if (text := plain_text(messages[0])) is None else text
    if tools := unfold(request.tools, request.residue, lambda tool: _write_tool(provider, tool)):
        body["tools"] = tools
    return restore(body, request.residue)


def _read_tool(reader: Reader, wire: Json) -> Tool | ServerTool | Unknown:
    kind = need(wire, "type", str)
    if kind != "function":
        name = next((name for name in _SERVER_TOOLS if kind.startswith(name)), None)
        served = name and wire.get("execution") != "client"
        return read_server_tool(reader, KINDS.get(name, name), wire) if name and served else Unknown(kind, wire)
    tool = openai.read_function(wire)
    return tool if reader.skims(wire, _FUNCTION_KEYS) else reader.keep(tool, wire, _write_tool(reader.provider, tool))


def _write_tool(provider: Provider, tool: Tool | ServerTool) -> Json:
    if isinstance(tool, ServerTool):
        return write_server_tool(provider, tool)
    # Left out, `strict` means true here and false everywhere else.
    return restore(
        {"type": "function", **named(tool), "parameters": schema_of(tool), "strict": tool.strict}, tool.residue
    )


def _read_options(body: Json) -> dict[str, Any]:
    reasoning = inner(body, "reasoning")
    options = openai.read_tool_choice(body.get("tool_choice")) | openai.read_format(
        inner(inner(body, "text"), "format")
    )
    if reasoning.get("effort") in openai.EFFORTS:
        options["thinking"] = reasoning["effort"]
    return options | {"show_thinking": True} if reasoning.get("summary") else options


def _write_settings(request: Request) -> Json:
    options = request.options
    body = {"model": request.model, **_OPTIONS.write(options)} if request.model else _OPTIONS.write(options)
    if choice := openai.write_tool_choice(options, openai.flat):
        body["tool_choice"] = choice
    if options.response_schema is not None:
        body["text"] = {"format": openai.write_format(options, openai.flat)}
    if options.thinking is not None:
        body["reasoning"] = {"effort": options.thinking}
    if options.show_thinking:
        body.setdefault("reasoning", {})["summary"] = "auto"
    return body
