"""Server tool definitions, which every format keeps whole for itself and names for the others."""

from crossturn import ServerTool, Tool
from crossturn.adapter import Json, Provider, Reader, detach, restore


def read_server_tool(reader: Reader, kind: str, wire: Json) -> ServerTool:
    tool = ServerTool(kind, reader.hints(type=kind))
    return reader.keep(tool, wire, write_server_tool(reader.provider, tool))


def write_server_tool(provider: Provider, tool: ServerTool) -> Json:
    return restore(detach(provider.server_tools.get(tool.type, {})), tool.residue)


def schema_of(tool: Tool) -> Json:
    return {"type": "object", "properties": {}} if tool.parameters is None else tool.parameters


def named(tool: Tool) -> Json:
    return {"name": tool.name, "description": tool.description} if tool.description else {"name": tool.name}
