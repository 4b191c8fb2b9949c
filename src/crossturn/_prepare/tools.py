"""Tool definitions as a target takes them."""

from collections.abc import Iterable

from crossturn._errors import InputError
from crossturn._json import Json
from crossturn._model.message import Message
from crossturn._model.request import Namespace, ServerTool, Tool
from crossturn._model.residue import Residue, marks_of
from crossturn._prepare.context import Context
from crossturn._prepare.names import Names
from crossturn._prepare.restrictions import Permissions, keeps_restrictions
from crossturn._prepare.schemas.edits import type_of
from crossturn._prepare.schemas.schema_pass import SchemaPass
from crossturn._prepare.tool_forms import ToolForms, ToolKey, key_of
from crossturn._profile import rules


def prepare_tools(
    forms: ToolForms, names: Names, permissions: Permissions, schemas: SchemaPass
) -> tuple[Tool | ServerTool, ...]:
    context = forms.context
    report = context.report
    kept: list[Tool | ServerTool] = []
    for index, tool in enumerate(context.request.tools):
        report.tool = index
        if type(tool) is not Tool and type(tool) is not ServerTool:
            raise InputError(f"expected a Tool or a ServerTool, got {type(tool).__name__}", f"$.tools[{index}]")
        if permissions.restricts and permissions.hides(tool):
            report.add(rules.FORBIDDEN_TOOL, tool.name if isinstance(tool, Tool) else tool.type)
        elif isinstance(tool, ServerTool):
            offered = _server_tool(context, tool)
            if offered and (offered.residue or offered not in kept):
                kept.append(offered)
        elif context.profile.tools.declares_tools:
            kept.append(_function(forms, tool, names, schemas))
        else:
            report.add(rules.TOOL, tool.name)
    report.tool = None
    return tuple(kept) if context.is_home or names.tool_count() == len(kept) else _without_repeats(context, kept)


def _without_repeats(context: Context, tools: list[Tool | ServerTool]) -> tuple[Tool | ServerTool, ...]:
    """Anthropic: "Tool names must be unique". A tool that was loaded in mid-conversation is often declared twice."""
    latest: dict[object, Tool | ServerTool] = {}
    for index, tool in enumerate(tools):
        key = key_of(tool) if isinstance(tool, Tool) else index
        if isinstance(tool, Tool) and latest.get(key, tool) != tool:
            context.report.add(rules.REPEATED_TOOL, tool.name)
        latest[key] = tool
    return tuple(latest.values())


def without_forbidden_unknown(context: Context, residue: Residue, permissions: Permissions) -> Residue:
    """A request's own residue holds the tools that have no neutral form."""
    kept = []
    for unknown in residue.unknown:
        if permissions.hides(unknown):
            context.report.add(rules.FORBIDDEN_TOOL, unknown.kind)
        else:
            kept.append(unknown)
    return residue.replace(unknown=tuple(kept))


def _function(forms: ToolForms, tool: Tool, names: Names, schemas: SchemaPass) -> Tool:
    if tool.residue is not None or tool.free_text or tool.deferred or tool.namespace is not None:
        tool = forms.context.settle_residue(forms.tool(tool)) or tool
    sent = tool if tool.free_text else schemas.tool(tool)
    if sent is not tool:
        forms.repaired[tool.name] = tool
    name = names.tool(tool.name)
    return sent if name is tool.name else sent.replace(name=name)


def _server_tool(context: Context, tool: ServerTool) -> ServerTool | None:
    accepted = context.profile.tools
    is_own = context.is_own(tool) and marks_of(tool).declared_as == tool.type
    # Gemini 2: "Tool use with function calling is unsupported"
    can_mix = accepted.supports_mixed_tools or Tool not in map(type, context.request.tools)
    is_offered = tool.type in accepted.server_tools and (tool.type != "tool_search" or accepted.supports_deferred_tools)
    if not is_own and not (is_offered and can_mix):
        context.report.add(rules.SERVER_TOOL, tool.type)
        return None
    if not keeps_restrictions(context, tool, is_own):
        context.report.add(rules.RESTRICTED_TOOL, tool.type)
        return None
    if is_own:
        return context.settle_residue(tool)
    if tool.residue is not None:
        context.report_left_behind(tool.residue)
    return tool.replace(residue=None)


def stub_tools(messages: Iterable[Message]) -> tuple[Tool, ...]:
    """A definition for each tool that the history calls, with the arguments that it was seen to take."""
    seen: dict[ToolKey, Json | None] = {}
    for call in (call for message in messages for call in message.tool_calls):
        key, arguments = (call.namespace, call.name), call.arguments if isinstance(call.arguments, dict) else {}
        known = seen.setdefault(key, None if marks_of(call).free_text else {})
        if known is not None:
            known.update({name: {"type": type_of(value)} for name, value in arguments.items()})
    return tuple(_stub(*key, known) for key, known in seen.items())


def _stub(namespace: str | None, name: str, properties: Json | None) -> Tool:
    group = None if namespace is None else Namespace(namespace)
    if properties is None:
        return Tool(name, free_text=True, namespace=group)
    return Tool(name, parameters={"type": "object", "properties": properties}, namespace=group)
