"""What a reply's items need in order to be accepted as input."""

from typing import Any, cast

from msgspec import UNSET

from crossturn import Message, Request, Text, Thinking
from crossturn.adapter import Held, HomeRules, Report, Residue, hint, leftover, rules, without


class ItemRules(HomeRules):
    def __init__(self, request: Request, report: Report) -> None:
        super().__init__(request, report)
        self._stored = leftover(request, "store") is not False
        self._reasoning: set[object] = set()
        self._ends: dict[int | None, int] = {}

    def mend(self, value: Held, message: Message | None) -> Held | None:
        if message is None or value is message:
            return value
        if isinstance(value, Thinking):
            if (item_id := leftover(value, "id")) is not UNSET:
                is_last = (self.report.block or 0) >= self._end_of_output(message)
                lone = is_last and not (message.residue and message.residue.unknown)
                if lone or not (value.signature or self._stored or hint(value, "key") == "content"):
                    self.report.add(rules.LONE_THINKING)
                    return None
                self._reasoning.add(item_id)
            return self._without(value, "status") if leftover(value, "status") is None else value
        if (after := hint(value, "after")) and after not in self._reasoning:
            return cast(Held, _without_id(value))
        for key in ("parsed", "parsed_arguments"):
            value = self._without(value, key) if leftover(value, key) is not UNSET else value
        return value

    def _end_of_output(self, message: Message) -> int:
        """The position from which a turn holds only reasoning."""
        if (end := self._ends.get(self.report.message)) is None:
            outputs = (after for after, block in enumerate(message.content, 1) if type(block) is not Thinking)
            end = self._ends[self.report.message] = max(outputs, default=0)
        return end

    def _without(self, value: Held, key: str) -> Held:
        self.report.add(rules.REFUSED_FIELD, key)
        return without(value, key)


def _without_id(block: Any) -> Any:
    """The API refuses an item's id once the reasoning before it is gone, and takes the item as new without it."""
    if type(block) is not Text:
        return without(block, "id")
    phase = tuple(edit for edit in block.residue.spelling if edit.path == ("phase",)) if block.residue else ()
    return Text(block.text, residue=block.residue and Residue(block.residue.issuer, spelling=phase))
