"""Free-text, namespaced and built-in tools, as the plain functions that every provider has.

A conversation holds each call in the form that its tool was declared in. `ToolForms` turns tools and calls into
functions on the way out, and `DeclaredForms` turns a reply's calls back.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from msgspec import Struct

from crossturn._json import Json
from crossturn._model.blocks import ToolCall
from crossturn._model.request import ServerTool, Tool
from crossturn._model.residue import marks_of, with_marks
from crossturn._prepare import wording
from crossturn._prepare.context import Context
from crossturn._prepare.schemas.schema_pass import arguments_sender
from crossturn._profile.report import Rule

FREE_TEXT_TOOL = Rule("free-text-tool", "rename", "the tool is offered as a function of one string")
GRAMMAR = Rule("grammar", "downgrade", "the tool's grammar is described to the model, and not enforced")
NAMESPACE = Rule("namespace", "rename", "the namespace becomes part of the tool's name")
BUILT_IN_TOOL = Rule("built-in-tool", "rename", "the tool is offered as a function, with its schema spelled out")
DEFERRED_TOOL = Rule("deferred-tool", "move", "the tool is offered from the start, and not found by a search")
CALL_FORM = Rule("call-form", "rename", "the call takes the form in which its tool is offered")

ToolKey = tuple[str | None, str]


def key_of(tool: Tool) -> ToolKey:
    return tool.namespace.name if tool.namespace else None, tool.name


class FlatNames:
    """One name for a namespace and a tool in it, which no other of the tools gets."""

    def __init__(self, tools: Sequence[Tool | ServerTool]) -> None:
        self._tools = tools

    @cached_property
    def _wanted_by(self) -> dict[str, set[ToolKey]]:
        wanted_by: dict[str, set[ToolKey]] = {}
        for key in (key_of(tool) for tool in self._tools if isinstance(tool, Tool)):
            wanted_by.setdefault(wording.qualified_name(key[0], key[1]) if key[0] else key[1], set()).add(key)
        return wanted_by

    def __call__(self, namespace: str | None, name: str) -> str:
        if not namespace:
            return name
        flat = wording.qualified_name(namespace, name)
        is_free = self._wanted_by.get(flat, set()) <= {(namespace, name)}
        return flat if is_free else wording.tool_name(f"{namespace}.{name}")


class ToolForms(Struct, dict=True):
    """Takes a request's tools, and then its calls."""

    context: Context
    special: dict[ToolKey, Tool] = {}
    """The tools that are not plain functions, as they were declared."""
    repaired: dict[str, Tool] = {}
    """By name, the tools whose schemas had to change, as they were before that."""
    _senders: dict[str, Callable[[Json], Json] | None] = {}
    _described: set[str] = set()

    def tool(self, tool: Tool) -> Tool:
        context, accepted, is_own = self.context, self.context.profile.tools, self.context.is_own(tool)
        if tool.free_text or tool.namespace or marks_of(tool).built_in:
            self.special[key_of(tool)] = tool
        if tool.deferred and not (context.is_home or self._can_search):
            context.report.add(DEFERRED_TOOL, tool.name)
            tool = tool.replace(deferred=False)
        if is_own:
            return tool
        if marks_of(tool).built_in:
            context.report.add(BUILT_IN_TOOL, tool.name)
        if tool.free_text and not accepted.supports_free_text_tools:
            context.report.add(FREE_TEXT_TOOL if tool.grammar is None else GRAMMAR, tool.name)
            tool = tool.replace(free_text=False, grammar=None, parameters=wording.free_text_schema(tool))
        if (group := tool.namespace) and not accepted.supports_namespaces:
            name, description = self._flat_name(group.name, tool.name), tool.description
            context.report.add(NAMESPACE, f"{tool.name!a:.50} is sent as {name!a}")
            if group.description and group.name not in self._described:
                self._described.add(group.name)
                description = wording.with_group_description(description, group)
            tool = tool.replace(name=name, description=description, namespace=None)
        return tool

    @cached_property
    def _can_search(self) -> bool:
        """Anthropic: "At least one tool must have defer_loading=false". Without a search, none could be found."""
        accepted, request = self.context.profile.tools, self.context.request
        is_asked_for = any(isinstance(tool, ServerTool) and tool.type == "tool_search" for tool in request.tools)
        is_offered = accepted.supports_deferred_tools and "tool_search" in accepted.server_tools
        return is_asked_for and is_offered and request.options.allowed_tools is None

    @cached_property
    def _flat_name(self) -> FlatNames:
        return FlatNames(self.context.request.tools)

    def allowed_names(self, names: Iterable[str]) -> tuple[str, ...]:
        """The names under which the tools of these names are offered."""
        offered: dict[str, list[str]] = {}
        for tool in self.context.request.tools:
            if isinstance(tool, Tool):
                sent = tool.name if self._keeps_namespace(tool) else self._flat_name(*key_of(tool))
                offered.setdefault(tool.name, []).append(sent)
        return tuple(dict.fromkeys(each for name in names for each in offered.get(name, [name])))

    def call(self, call: ToolCall) -> ToolCall:
        """`call` in the form that its tool is offered in. A call of the target's own making stays as it is."""
        context, marks = self.context, marks_of(call)
        is_as_written = context.is_own(call) and not marks.as_declared
        tool = self.special.get((call.namespace, call.name))
        sent = call if is_as_written else self._with_input(call, tool)
        if not is_as_written and not context.for_reply:
            is_built_in = tool is not None and marks_of(tool).built_in and context.is_own(tool)
            if is_built_in != marks.built_in:
                sent = with_marks(sent, built_in=is_built_in)
        if call.namespace and not (is_as_written or self._keeps_namespace(tool)):
            sent = sent.replace(name=self._flat_name(call.namespace, call.name), namespace=None)
        if sent.name in self.repaired and (sender := self._sender(sent.name)) and isinstance(sent.arguments, dict):
            if (arguments := sender(sent.arguments)) != sent.arguments:
                sent = with_marks(sent.replace(arguments=arguments), arguments_text=None)
        if (sent.name, sent.arguments) != (call.name, call.arguments):
            context.report.add(CALL_FORM, call.name)
        return sent

    def _sender(self, name: str) -> Callable[[Json], Json] | None:
        """What fits a call's arguments to its repaired schema. Most tools are never called, and need none."""
        if name not in self._senders:
            self._senders[name] = arguments_sender(self.repaired[name], self.context.profile)
        return self._senders[name]

    def _keeps_namespace(self, tool: Tool | None) -> bool:
        return self.context.profile.tools.supports_namespaces or (tool is not None and self.context.is_own(tool))

    def _with_input(self, call: ToolCall, tool: Tool | None) -> ToolCall:
        if self._takes_free_text(call, tool):
            return as_free_text(call)
        if isinstance(call.arguments, str) and (marks_of(call).free_text or (tool is not None and tool.free_text)):
            return with_marks(call.replace(arguments={wording.FREE_TEXT: call.arguments}), free_text=False)
        return call

    def _takes_free_text(self, call: ToolCall, tool: Tool | None) -> bool:
        context, marks = self.context, marks_of(call)
        is_supported = context.profile.tools.supports_free_text_tools
        if context.for_reply:
            return is_supported and marks.free_text and (marks.as_declared or context.provider.clients_expect_free_text)
        return tool is not None and tool.free_text and (is_supported or context.is_own(tool))


def as_free_text(call: ToolCall) -> ToolCall:
    """The call of a free-text tool, whichever form it was written in. Other arguments stay a function's."""
    text = call.arguments
    if isinstance(text, dict):
        if len(text) != 1 or not isinstance(text := next(iter(text.values())), str):
            return call
    return with_marks(call.replace(arguments=text), free_text=True, arguments_text=None)
