"""The body of a Converse request, with `modelId` beside it as boto3 takes it."""

from typing import Any

from crossturn import Message, Options, Request, ServerTool, Tool
from crossturn.adapter import (
    NUMBER,
    Fields,
    Json,
    Provider,
    Reader,
    Unknown,
    dump,
    fold,
    hint,
    inner,
    maybe,
    mismatch,
    need,
    objects,
    parse_object,
    restore,
    unfold,
)
from crossturn_adapters._shared.claude import read_thinking, write_thinking
from crossturn_adapters._shared.tools import named, read_server_tool, schema_of, write_server_tool
from crossturn_adapters._shared.turns import TurnReader, leading_system, message_of, write_turns
from crossturn_adapters.bedrock.blocks import BlockWriter, read_block, server_type

_OPTIONS = Fields(
    max_tokens=("maxTokens", int),
    temperature=("temperature", NUMBER),
    top_p=("topP", NUMBER),
    stop=("stopSequences", tuple),
)
_CHOICES = {"auto": "auto", "any": "required", "tool": "required"}


def read_request(provider: Provider, body: Json, reader: Reader) -> Request:
    messages: list[Message] = []
    if system := objects(body, "system"):
        pieces = [Unknown("toolResult", each) if "toolResult" in each else read_block(reader, each) for each in system]
        messages.append(message_of(reader, "system", pieces))
        reader.places.append(-1)
    add = TurnReader(reader, "content", messages, results_lead=False).add
    turns = objects(body, "messages", required="promptVariables" not in body)
    for index, wire in enumerate(turns):
        if (role := wire.get("role")) not in ("user", "assistant", "system"):
            raise mismatch(wire, "role", "one of user, assistant, system")
        add(index, wire, role, role, [read_block(reader, each) for each in objects(wire, "content", required=True)])
        if role == "system":
            messages[-1] = reader.hinted(messages[-1], in_place=True)
    listed = objects(inner(body, "toolConfig"), "tools")
    tools, residue = fold(reader, [_read_tool(reader, each) for each in listed])
    request = Request(
        tuple(messages), tools, Options(**_read_options(body)), maybe(body, "modelId", str), residue=residue
    )
    request = reader.hinted(request, history="promptVariables" in body, model_in_url="modelId" not in body)
    ours = _write_settings(request, listed) | {"messages": turns} | ({"system": system} if system else {})
    return reader.keep(request, body, ours)


def write_request(provider: Provider, request: Request) -> Json:
    blocks, start = BlockWriter(), leading_system(request.messages)
    system = [block for message in request.messages[:start] for block in blocks.write_all(message)]
    tools = unfold(request.tools, request.residue, lambda tool: _write_tool(provider, tool))
    if request.options.cache and (cached := system or tools):
        # A marker after the last message would move with every turn, and change how the earlier ones encode.
        cached.append({"cachePoint": {"type": "default"} | ({"ttl": "1h"} if request.options.cache == "1h" else {})})
    turns = write_turns(
        request.messages[start:], "content", "assistant", blocks.write_all, blocks.write_result, joins=True
    )
    body = _write_settings(request, tools) | ({"system": system} if system else {}) | {"messages": turns}
    return restore(body, request.residue)


def _read_tool(reader: Reader, wire: Json) -> Tool | ServerTool | Unknown:
    if system_tool := inner(wire, "systemTool"):
        return read_server_tool(reader, server_type(need(system_tool, "name", str)), wire)
    if not (spec := inner(wire, "toolSpec")):
        return Unknown(next(iter(wire), "empty"), wire)
    schema, strict = maybe(inner(spec, "inputSchema"), "json", dict), maybe(spec, "strict", bool) or False
    tool = Tool(need(spec, "name", str), maybe(spec, "description", str), schema, strict)
    return reader.keep(tool, wire, _write_tool(reader.provider, tool))


def _write_tool(provider: Provider, tool: Tool | ServerTool) -> Json:
    if isinstance(tool, ServerTool):
        return write_server_tool(provider, tool)
    strict = {"strict": True} if tool.strict else {}
    return restore({"toolSpec": {**named(tool), "inputSchema": {"json": schema_of(tool)}, **strict}}, tool.residue)


def _read_options(body: Json) -> dict[str, Any]:
    options = _OPTIONS.read(inner(body, "inferenceConfig")) | read_thinking(inner(body, "additionalModelRequestFields"))
    choice = inner(inner(body, "toolConfig"), "toolChoice")
    options["tool_choice"] = _CHOICES.get(next(iter(choice), ""))
    if "tool" in choice:
        options["allowed_tools"] = (need(need(choice, "tool", dict), "name", str),)
    definition = inner(inner(inner(inner(body, "outputConfig"), "textFormat"), "structure"), "jsonSchema")
    if schema := parse_object(maybe(definition, "schema", str) or ""):
        options |= {"response_schema": schema, "strict_schema": True}
    return options


def _write_settings(request: Request, tools: list[Json]) -> Json:
    options = request.options
    body: Json = {
        "modelId": None if hint(request, "model_in_url") else request.model,
        "inferenceConfig": _OPTIONS.write(options),
        "additionalModelRequestFields": write_thinking(options),
    }
    if tools:
        body["toolConfig"] = {"tools": tools}
        if options.tool_choice == "required":
            body["toolConfig"]["toolChoice"] = (
                {"tool": {"name": options.allowed_tools[0]}} if options.allowed_tools else {"any": {}}
            )
        elif options.tool_choice:
            body["toolConfig"]["toolChoice"] = {"auto": {}}
    if options.response_schema:
        definition = {"name": "response", "schema": dump(options.response_schema)}
        body["outputConfig"] = {"textFormat": {"type": "json_schema", "structure": {"jsonSchema": definition}}}
    return {key: value for key, value in body.items() if value}
