"""The body of a Messages request."""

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
    mismatch,
    need,
    objects,
    restore,
    unfold,
)
from crossturn_adapters._shared.claude import read_thinking, write_thinking
from crossturn_adapters._shared.tools import named, read_server_tool, schema_of, write_server_tool
from crossturn_adapters._shared.turns import TurnReader, leading_system, plain_text, write_turns
from crossturn_adapters.anthropic.blocks import read_block, read_content, read_result, write_blocks, write_result
from crossturn_adapters.anthropic.server_tools import kind_of

_OPTIONS = Fields(
    max_tokens=("max_tokens", int),
    temperature=("temperature", NUMBER),
    top_p=("top_p", NUMBER),
    top_k=("top_k", NUMBER),
    stop=("stop_sequences", tuple),
    stream=("stream", bool),
)
_PLAIN_KEYS = _OPTIONS.keys | {"model", "system", "messages", "tools"}
_TOOL_KEYS = frozenset({"name", "description", "input_schema", "strict"})
_CHOICES = {"auto": "auto", "any": "required", "tool": "required", "none": "none"}


def read_request(provider: Provider, body: Json, reader: Reader) -> Request:
    messages = []
    if system := body.get("system"):
        messages.append(read_content(reader, body, "system", "system"))
        reader.places.append(-1)
    read_turns(reader, objects(body, "messages", required=True), messages)
    tools, residue = fold(reader, [_read_tool(reader, each) for each in objects(body, "tools")])
    options = _OPTIONS.read(body)
    plain = body.keys() <= _PLAIN_KEYS
    options = options if plain else options | _read_options(body)
    request = Request(tuple(messages), tools, Options(**options), maybe(body, "model", str), residue=residue)
    if plain and not reader.exact:
        return request
    if body.get("output_format"):
        request = reader.hinted(request, output_format=True)
    if body.get("thread"):
        request = reader.hinted(request, history=True)
    lists = {"system": system, "tools": body.get("tools")}
    ours = (
        _write_settings(request) | {"messages": body["messages"]} | {key: each for key, each in lists.items() if each}
    )
    return reader.keep(request, body, ours)


def read_turns(reader: Reader, turns: list[Json], messages: list[Message]) -> None:
    add, issuer = TurnReader(reader, "content", messages, results_lead=True).add, reader.issuer
    for index, wire in enumerate(turns):
        role, content = wire.get("role"), wire.get("content")
        if role not in ("user", "assistant", "system"):
            raise mismatch(wire, "role", "one of user, assistant, system")
        if type(content) is not str:
            pieces: list[Piece | Message] = []
            for block in objects(wire, "content", True):
                pieces.append(
                    read_result(reader, block) if block.get("type") == "tool_result" else read_block(reader, block)
                )
            add(index, wire, role, role, pieces, True)
        elif len(wire) == 2:
            messages.append(Message(role, (Text(content),), provider=issuer if role == "assistant" else None))
            reader.places.append(index)
        else:
            add(index, wire, role, role, [Text(content)])
        if role == "system":
            messages[-1] = reader.hinted(messages[-1], in_place=True)


def write_request(provider: Provider, request: Request) -> Json:
    body, start = _write_settings(request), leading_system(request.messages)
    if start:
        system = request.messages[:start]
        text = plain_text(system[0]) if start == 1 else None
        body["system"] = text or [block for message in system for block in write_blocks(message)]
    body["messages"] = write_turns(
        request.messages[start:], "content", "assistant", write_blocks, write_result, strings=True
    )
    if tools := unfold(request.tools, request.residue, lambda tool: _write_tool(provider, tool)):
        body["tools"] = tools
    return restore(body, request.residue)


def _read_tool(reader: Reader, wire: Json) -> Tool | ServerTool | Unknown:
    version = maybe(wire, "type", str) or "custom"
    if version != "custom":
        return read_server_tool(reader, kind, wire) if (kind := kind_of(version)) else Unknown(version, wire)
    schema, strict = need(wire, "input_schema", dict), maybe(wire, "strict", bool) or False
    tool = Tool(need(wire, "name", str), maybe(wire, "description", str), schema, strict)
    return tool if reader.skims(wire, _TOOL_KEYS) else reader.keep(tool, wire, _write_tool(reader.provider, tool))


def _write_tool(provider: Provider, tool: Tool | ServerTool) -> Json:
    if isinstance(tool, ServerTool):
        return write_server_tool(provider, tool)
    wire = named(tool)
    wire["input_schema"] = schema_of(tool)
    if tool.strict:
        wire["strict"] = True
    return restore(wire, tool.residue)


def _read_options(body: Json) -> dict[str, Any]:
    options, choice = read_thinking(body), inner(body, "tool_choice")
    if mode := _CHOICES.get(maybe(choice, "type", str) or ""):
        serial = maybe(choice, "disable_parallel_tool_use", bool)
        options |= {"tool_choice": mode, "parallel_calls": None if serial is None else not serial}
        if choice["type"] == "tool":
            options["allowed_tools"] = (need(choice, "name", str),)
    if schema := inner(inner(body, "output_format") or inner(inner(body, "output_config"), "format"), "schema"):
        options |= {"response_schema": schema, "strict_schema": True}
    if cache := inner(body, "cache_control"):
        options["cache"] = "1h" if cache.get("ttl") == "1h" else "5m"
    return options


def _write_settings(request: Request) -> Json:
    options = request.options
    body = {"model": request.model, **_OPTIONS.write(options)} if request.model else _OPTIONS.write(options)
    if options.thinking is not None:
        body |= write_thinking(options)
    if options.tool_choice or options.parallel_calls is not None:
        body["tool_choice"] = _write_tool_choice(options)
    if options.response_schema:
        shape = {"type": "json_schema", "schema": options.response_schema}
        if hint(request, "output_format"):
            body["output_format"] = shape
        else:
            body.setdefault("output_config", {})["format"] = shape
    if options.cache:
        body["cache_control"] = {"type": "ephemeral", "ttl": options.cache}
    return body


def _write_tool_choice(options: Options) -> Json:
    choice: Json = {"type": "any" if options.tool_choice == "required" else options.tool_choice or "auto"}
    if options.tool_choice == "required" and options.allowed_tools:
        choice = {"type": "tool", "name": options.allowed_tools[0]}
    if options.parallel_calls is not None and options.tool_choice != "none":
        choice["disable_parallel_tool_use"] = not options.parallel_calls
    return choice
