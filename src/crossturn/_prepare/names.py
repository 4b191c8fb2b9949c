"""Call ids and tool names that a target accepts. Both depend only on what came before, never on what follows."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from crossturn._json import is_whole
from crossturn._model.blocks import Content, ToolCall
from crossturn._model.message import Message
from crossturn._model.request import ServerTool, Tool
from crossturn._prepare import rules, wording
from crossturn._wire.profile import Profile
from crossturn._wire.report import Report


class Call(Struct, order=True, gc=False):
    """A call as it is sent, and where the caller has it."""

    message: int
    block: int
    id: str
    name: str


class Names:
    __slots__ = (
        "_calls",
        "_repeats",
        "_tools",
        "_turn_of",
        "_valid_id",
        "_valid_name",
        "_valid_own_id",
        "profile",
        "report",
    )

    def __init__(self, profile: Profile, report: Report) -> None:
        self.profile, self.report = profile, report
        self._valid_id, self._valid_own_id, self._valid_name = profile.patterns
        self._tools: set[str] = set()
        self._turn_of: dict[str, int] = {}
        self._repeats: Counter[str] | None = None
        self._calls = 0

    def tool(self, name: str) -> str:
        if name in self._tools:
            return name
        if self._valid_name(name):
            self._tools.add(name)
            return name
        renamed = wording.tool_name(name)
        self.report.add(rules.TOOL_NAME, f"{name!a:.50} is sent as {renamed!r}")
        return renamed

    def call(self, call: ToolCall, turn: int, own: bool) -> ToolCall:
        """`call` with an id and a name that the target takes."""
        call_id = call.id
        name = call.name if call.name in self._tools else self.tool(call.name)
        valid = self._valid_own_id if own else self._valid_id
        if not (valid(call_id) and (call_id.isascii() or is_whole(call_id))):
            call_id = self._new_id(call_id, name)
            self.report.add(rules.CALL_ID, f"{call.id!a:.50} is sent as {call_id!r}")
        # Recordings show even Anthropic accepting a repeated id, so a provider's own are left alone.
        elif call_id in self._turn_of and not own and (self.profile.unique_ids or self._turn_of[call_id] == turn):
            call_id = self._new_id(call_id, name)
            self.report.add(rules.DUPLICATE_ID, f"{call.id!a:.50} is sent as {call_id!r}")
        self._turn_of[call_id] = turn
        self._calls += 1
        return call if call_id is call.id and name is call.name else replace(call, id=call_id, name=name)

    def _new_id(self, original: str, name: str) -> str:
        repeats = self._repeats = self._repeats or Counter()
        while True:
            repeat = repeats[original]
            repeats[original] += 1
            made = wording.call_id(self.profile.id_template, original, name, self._calls, repeat)
            if made not in self._turn_of:
                return made
            self._calls += 1  # a template may have no hash, only the index


class OriginalNames:
    """Gives a reply's calls the names that the caller declared, where `prepare` had to send others."""

    def __init__(self, tools: Iterable[Tool | ServerTool], profile: Profile) -> None:
        valid = profile.patterns[2]
        declared = (tool.name for tool in tools if isinstance(tool, Tool))
        self._originals = {wording.tool_name(name): name for name in declared if not valid(name)}

    def block(self, block: Content) -> Content:
        if isinstance(block, ToolCall) and block.name in self._originals:
            return replace(block, name=self._originals[block.name])
        return block

    def message(self, message: Message) -> Message:
        return replace(message, content=tuple(map(self.block, message.content))) if self._originals else message
