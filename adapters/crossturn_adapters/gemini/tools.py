"""Gemini's tool list, in which one entry holds many functions."""

from collections.abc import Iterator

from crossturn import Request, ServerTool, Tool
from crossturn.adapter import Json, Provider, Reader, Unknown, hint, maybe, need, objects, restore, unfold
from crossturn_adapters._shared.tools import named, read_server_tool, write_server_tool
from crossturn_adapters.gemini.spelling import camel, json_schema

_SERVER_TOOLS = {
    "googleSearch": "web_search",
    "googleSearchRetrieval": "web_search",
    "urlContext": "web_fetch",
    "codeExecution": "code_execution",
    "fileSearch": "file_search",
}
_FUNCTION_KEYS = frozenset({"name", "description", "parameters", "parametersJsonSchema"})


def read_tools(reader: Reader, body: Json) -> Iterator[list[Tool] | ServerTool | Unknown]:
    for theirs in [body["tools"]] if type(body.get("tools")) is dict else objects(body, "tools"):
        for key in (entry := camel(theirs)):
            if key == "functionDeclarations":
                yield [_read_function(reader, each) for each in objects(entry, key)]
            elif key in _SERVER_TOOLS and entry[key] is not None:
                yield read_server_tool(reader, _SERVER_TOOLS[key], {key: entry[key]})
            elif entry[key] is not None:
                yield Unknown(key, {key: entry[key]})


def write_tools(provider: Provider, request: Request) -> list[Json]:
    functions: list[Json] = []

    def write(tool: Tool | ServerTool) -> Json | None:
        if isinstance(tool, ServerTool):
            return write_server_tool(provider, tool)
        functions.append(_write_function(tool))
        return {"functionDeclarations": functions} if len(functions) == 1 else None

    return unfold(request.tools, request.residue, write)


def _read_function(reader: Reader, theirs: Json) -> Tool:
    wire = camel(theirs)
    openapi = maybe(wire, "parameters", dict)
    schema = maybe(wire, "parametersJsonSchema", dict) if openapi is None else json_schema(openapi)
    tool = Tool(need(wire, "name", str), maybe(wire, "description", str), schema)
    if reader.skims(wire, _FUNCTION_KEYS):
        return tool
    tool = tool if openapi is None else reader.hinted(tool, openapi=openapi)
    return reader.keep(tool, theirs, _write_function(tool))


def _write_function(tool: Tool) -> Json:
    wire = named(tool)
    if tool.parameters is not None:
        wire |= schema_field(tool, tool.parameters, "parameters", "parametersJsonSchema")
    return restore(wire, tool.residue)


def schema_field(holder: Tool | Request, schema: Json, openapi_key: str, json_key: str) -> Json:
    """A schema as JSON Schema, which needs no sanitising, unless it came in the older dialect and is unchanged."""
    openapi = hint(holder, "openapi")
    return {openapi_key: openapi} if openapi is not None and json_schema(openapi) == schema else {json_key: schema}
