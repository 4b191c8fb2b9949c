"""Gives a reply's calls the names and forms that the caller declared, where `prepare` had to offer others."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from crossturn._json import Json, dump
from crossturn._model.blocks import Content, ToolCall
from crossturn._model.events import ArgumentsDelta, BlockEnd, BlockStart, Event
from crossturn._model.message import Message
from crossturn._model.request import ServerTool, Tool
from crossturn._model.residue import marks_of, with_marks
from crossturn._prepare import wording
from crossturn._prepare.names import name_test
from crossturn._prepare.schemas.schema_pass import arguments_restorer
from crossturn._prepare.tool_forms import FlatNames, ToolKey, as_free_text, key_of
from crossturn._profile.profile import Profile


class DeclaredForms:
    def __init__(self, tools: Iterable[Tool | ServerTool], profile: Profile) -> None:
        self._profile = profile
        self._declared = [tool for tool in tools if isinstance(tool, Tool)]
        self._held_back: set[int] = set()
        """The open blocks whose deltas spell other arguments than the caller will get."""

    def message(self, message: Message) -> Message:
        return message.replace(content=tuple(map(self._block, message.content))) if self._declared else message

    def events(self, events: list[Event]) -> list[Event]:
        return [each for event in events for each in self._event(event)] if self._declared else events

    @cached_property
    def _tools(self) -> dict[ToolKey, Tool]:
        """By each namespace and name that a call may have."""
        tools: dict[ToolKey, Tool] = {}
        flat_name, is_valid = FlatNames(self._declared), name_test(self._profile.ids)
        for tool in self._declared:
            name = tool.name
            if tool.namespace:
                tools[key_of(tool)] = tool
                name = flat_name(*key_of(tool))
            tools[None, name if is_valid(name) else wording.tool_name(name)] = tool
        return tools

    def _event(self, event: Event) -> Iterator[Event]:
        if isinstance(event, BlockStart):
            block = self._block(event.block)
            if isinstance(event.block, ToolCall) and self._changes_arguments(event.block):
                self._held_back.add(event.index)
            yield event.replace(block=block)
        elif isinstance(event, BlockEnd):
            block = self._block(event.block)
            if event.index in self._held_back and isinstance(block, ToolCall):
                text = block.arguments if isinstance(block.arguments, str) else dump(block.arguments)
                yield ArgumentsDelta(event.index, text)
            yield event.replace(block=block)
        elif not (isinstance(event, ArgumentsDelta) and event.index in self._held_back):
            yield event

    def _tool_of(self, call: ToolCall) -> Tool | None:
        return None if call.server else self._tools.get((call.namespace, call.name))

    def _restorer(self, tool: Tool) -> Callable[[Json], Json] | None:
        return None if tool.free_text else arguments_restorer(tool, self._profile)

    def _changes_arguments(self, call: ToolCall) -> bool:
        tool = self._tool_of(call)
        return tool is not None and not marks_of(call).free_text and bool(tool.free_text or self._restorer(tool))

    def _block(self, block: Content) -> Content:
        if not isinstance(block, ToolCall) or (tool := self._tool_of(block)) is None:
            return block
        call = block.replace(name=tool.name, namespace=tool.namespace and tool.namespace.name)
        if tool.free_text and not marks_of(call).free_text:
            # Text that is no JSON object was cut short, and must not pass for the tool's input.
            call = (
                call if isinstance(call.arguments, str) else as_free_text(call.replace(arguments=call.arguments or ""))
            )
        elif isinstance(call.arguments, dict) and (restore := self._restorer(tool)):
            if (arguments := restore(call.arguments)) != call.arguments:
                call = with_marks(call.replace(arguments=arguments), arguments_text=None)
        if marks_of(tool).built_in and not marks_of(call).built_in:
            call = with_marks(call, built_in=True)
        is_special = tool.free_text or tool.namespace or marks_of(tool).built_in
        return with_marks(call, as_declared=True) if is_special else call
