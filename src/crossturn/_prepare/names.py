"""Call ids and tool names that a target accepts. Both depend only on what came before, never on what follows."""

import re
from collections.abc import Callable
from functools import lru_cache

from crossturn._model.blocks import ToolCall
from crossturn._prepare import wording
from crossturn._profile import rules
from crossturn._profile.groups.ids import IdRules
from crossturn._profile.report import Report


@lru_cache(maxsize=256)
def _matchers(ids: IdRules) -> list[Callable[[str], object]]:
    """For a call's id, an id that the provider itself gave, and a tool's name."""
    patterns = ids.call_ids, ids.own_call_ids or ids.call_ids, ids.tool_names
    return [re.compile(pattern, re.DOTALL).fullmatch for pattern in patterns]


class Names:
    __slots__ = ("_calls", "_is_id", "_is_name", "_is_own_id", "_repeats", "_turn_of", "_valid_names", "ids", "report")

    def __init__(self, ids: IdRules, report: Report) -> None:
        self.ids, self.report = ids, report
        self._is_id, self._is_own_id, self._is_name = _matchers(ids)
        self._valid_names: set[str] = set()
        self._turn_of: dict[str, int] = {}
        """Each id that has been sent, with the latest turn that used it."""
        self._repeats: dict[str, int] = {}
        """How many new ids have been made from each original."""
        self._calls = 0

    def tool(self, name: str) -> str:
        if name in self._valid_names or self._is_name(name):
            self._valid_names.add(name)
            return name
        renamed = wording.tool_name(name)  # OpenAI: "string does not match pattern '^[a-zA-Z0-9_-]+$'"
        self.report.add(rules.TOOL_NAME, f"{name!a:.50} is sent as {renamed!r}")
        return renamed

    def tool_count(self) -> int:
        """How many different names have been taken as they are."""
        return len(self._valid_names)

    def call(self, call: ToolCall, turn: int, is_own: bool) -> ToolCall:
        """`call` with an id and a name that the target takes."""
        call_id, rule = call.id, None
        name = call.name if call.name in self._valid_names else self.tool(call.name)
        if not (self._is_own_id(call_id) if is_own else self._is_id(call_id)):
            rule = rules.CALL_ID  # Anthropic: "tool_use.id: String should match pattern"
        elif call_id in self._turn_of and not is_own and (self.ids.unique_ids or self._turn_of[call_id] == turn):
            rule = rules.DUPLICATE_ID  # "`tool_use` ids must be unique", though recordings show it taking its own
        if rule:
            call_id = self._new_id(call_id, name)
            self.report.add(rule, f"{call.id!a:.50} is sent as {call_id!r}")
        self._turn_of[call_id] = turn
        self._calls += 1
        return call if call_id is call.id and name is call.name else call.replace(id=call_id, name=name)

    def _new_id(self, original: str, name: str) -> str:
        while True:
            repeat = self._repeats.get(original, 0)
            self._repeats[original] = repeat + 1
            made = wording.call_id(self.ids.id_template, original, name, self._calls, repeat)
            if made not in self._turn_of:
                return made
            self._calls += 1  # a template may have no hash, only the index


def name_test(ids: IdRules) -> Callable[[str], object]:
    """What tells whether a tool's name is valid."""
    return _matchers(ids)[-1]
