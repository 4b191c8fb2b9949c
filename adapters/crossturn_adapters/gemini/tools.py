"""Gemini's tool list, in which one entry holds many functions."""

from collections.abc import Iterator

from crossturn import Request, ServerTool, Tool
from crossturn.adapter import (
    Json,
    Notes,
    Provider,
    Reader,
    ServerToolKind,
    ServerToolKinds,
    Unknown,
    maybe,
    need,
    objects,
    restore,
    unfold,
)
from crossturn_adapters._shared.tools import named, read_server_tool, write_server_tool
from crossturn_adapters.gemini.spelling import camel, json_schema

KINDS = ServerToolKinds(
    [
        ServerToolKind(
            "web_search",
            ("googleSearch", "GOOGLE_SEARCH"),
            {"googleSearch": {}},
            {"blocked_domains": ("googleSearch", "excludeDomains")},
        ),
        ServerToolKind("web_fetch", ("urlContext", "URL_CONTEXT"), {"urlContext": {}}),
        ServerToolKind("code_execution", ("codeExecution",), {"codeExecution": {}}),
        ServerToolKind("file_search", ("fileSearch", "FILE_SEARCH")),
    ]
)


class SchemaNotes(Notes, frozen=True):
    openapi: Json | None = None
    """The schema as it came, in the older dialect."""


def read_tools(provider: Provider, reader: Reader, body: Json) -> Iterator[list[Tool] | ServerTool | Unknown]:
    entries = [body["tools"]] if type(body.get("tools")) is dict else objects(body, "tools")
    for entry in map(camel, entries):
        for key, value in entry.items():
            if key == "functionDeclarations":
                yield [_read_function(reader, each) for each in objects(entry, key)]
            elif type(value) is dict and (tool_type := KINDS.type_in(key)):
                yield read_server_tool(provider, reader, tool_type, {key: camel(value)})
            elif value is not None:
                yield Unknown(key, {key: value})


def is_one_list(entries: list[Json] | Json) -> bool:
    """Whether the tools are all functions in one entry, as `write_tools` groups them."""
    return type(entries) is list and len(entries) == 1 and entries[0].keys() == {"functionDeclarations"}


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
    tool = Tool(need(wire, "name", str), description=maybe(wire, "description", str), parameters=schema)
    if openapi is not None:
        return reader.keep(reader.noted(tool, SchemaNotes(openapi)), theirs, named(tool) | {"parameters": openapi})
    return reader.keep(tool, theirs, _write_function(tool))


def _write_function(tool: Tool) -> Json:
    wire = named(tool)
    if tool.parameters is not None:
        wire |= schema_field(tool, tool.parameters, "parameters", "parametersJsonSchema")
    return wire if tool.residue is None else restore(wire, tool.residue)


def schema_field(holder: Tool | Request, schema: Json, openapi_key: str, json_key: str) -> Json:
    """A schema as JSON Schema, which needs no sanitising, unless it came in the older dialect and is unchanged."""
    openapi = None if holder.residue is None else SchemaNotes.of(holder).openapi
    return {openapi_key: openapi} if openapi is not None and json_schema(openapi) == schema else {json_key: schema}
