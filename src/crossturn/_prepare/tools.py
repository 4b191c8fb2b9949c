"""Tool definitions as a target takes them."""

from collections.abc import Iterable

from msgspec.structs import replace

from crossturn._errors import InputError
from crossturn._json import Json, dump, is_sendable, sendable
from crossturn._model.message import Message
from crossturn._model.request import ServerTool, Tool
from crossturn._prepare import rules, schemas
from crossturn._prepare.content import ContentPass
from crossturn._prepare.names import Names
from crossturn._wire.edits import hint
from crossturn._wire.profile import Profile


def prepare_tools(content: ContentPass, names: Names) -> tuple[Tool | ServerTool, ...]:
    tools, profile, report = content.request.tools, content.profile, content.report
    if not is_sendable(tools):
        report.add(rules.UNSENDABLE, "tools")
        tools = sendable(tools)
    kept: list[Tool | ServerTool] = []
    for index, tool in enumerate(tools):
        if type(tool) is Tool and not profile.declares_tools:
            report.add(rules.TOOL, tool.name)
        elif type(tool) is Tool:
            kept.append(
                _function(tool if tool.residue is None else content.settled(tool, None) or tool, content, names)
            )
        elif type(tool) is not ServerTool:
            raise InputError(f"expected a Tool or a ServerTool, got {type(tool).__name__}", f"$.tools[{index}]")
        elif tool.residue is not None and tool.residue.issuer == profile.name and hint(tool, "type") == tool.type:
            kept.append(content.settled(tool, None) or tool)
        elif tool.type in profile.server_tools and (profile.mixes_tools or Tool not in map(type, tools)):
            if tool.residue is not None:
                content.report_left_behind(tool.residue)
            if (plain := ServerTool(tool.type)) not in kept:
                kept.append(plain)
        else:
            report.add(rules.SERVER_TOOL, tool.type)
    return tuple(kept)


def _function(tool: Tool, content: ContentPass, names: Names) -> Tool:
    profile, report, schema, strict = content.profile, content.report, tool.parameters, tool.strict
    if schema is not None and "object-root" in profile.schemas and schemas.has_branching_root(schema):
        if content.request.provider != profile.name or ("plain-root" in profile.schemas and "$ref" not in schema):
            report.add(rules.SCHEMA_ROOT, tool.name)
            schema = schemas.fold_root(schema)
    if content.request.provider != profile.name:
        if schema is not None and (filled := _filled(schema, profile)) is not schema and filled != schema:
            report.add(rules.SCHEMA_FILLED, tool.name)
            schema = filled
        if strict and not (profile.strict_tools and can_enforce(schema or {}, profile)):
            report.add(rules.STRICT, tool.name)
            strict = False
    name = names.tool(tool.name)
    if name is tool.name and schema is tool.parameters and strict is tool.strict:
        return tool
    return replace(tool, name=name, parameters=schema, strict=strict)


def _filled(schema: Json, profile: Profile) -> Json:
    if "object-root" in profile.schemas and schema.get("type") != "object":
        schema = schema | {"type": "object"}
    if "array-items" in profile.schemas:
        if "properties" not in schema:
            schema = schema | {"properties": {}}
        # Counting in the text is far cheaper than a walk, and nearly every array has its items right after it.
        if (text := dump(schema)).count('"array"') != text.count('"type":"array","items":'):
            schema = schemas.map_schema(schema, schemas.with_items)
    if "typed" in profile.schemas:
        schema = schemas.map_schema(schema, schemas.with_type)
    return schema


def can_enforce(schema: Json, profile: Profile) -> bool:
    """Whether the target's strict mode takes this schema as it is."""
    if "strict-subset" in profile.schemas:
        return bool(schemas.map_schema(schema, schemas.strict_form) == schema)
    return "closed" not in profile.schemas or schemas.map_schema(schema, schemas.closed) == schema


def stub_tools(messages: Iterable[Message]) -> tuple[Tool, ...]:
    """A definition for each tool that the history calls, with the arguments that it was seen to take."""
    seen: dict[str, Json] = {}
    for call in (call for message in messages for call in message.tool_calls):
        arguments = call.arguments if isinstance(call.arguments, dict) else {}
        seen.setdefault(call.name, {}).update(
            {name: {"type": schemas.type_of(value)} for name, value in arguments.items()}
        )
    return tuple(Tool(name, None, {"type": "object", "properties": properties}) for name, properties in seen.items())
