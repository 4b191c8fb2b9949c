"""Collects the changes of one encoding."""

from typing import NamedTuple

from crossturn._model.changes import Action, Change


class Rule(NamedTuple):
    """A reason to change something. `check` reports the rules that have a `refusal`."""

    code: str
    action: Action
    detail: str
    """What is done."""
    refusal: str | None = None
    """What the provider would object to."""
    field: str | None = None
    """The neutral field at fault, by which `check` finds the place in a wire body."""


class Report:
    """The changes so far, and the place in the caller's conversation that is being worked on."""

    __slots__ = ("_paths", "_places", "block", "causes", "changes", "message")

    def __init__(self, places: list[int] | None = None, paths: tuple[str, str] = ("", "")) -> None:
        self.changes: list[Change] = []
        self.causes: list[tuple[Rule, str | None]] = []
        """For each change, its rule and subject."""
        self.message: int | None = None
        self.block: int | None = None
        self._places, self._paths = places, paths

    def add(self, rule: Rule, subject: str | None = None) -> None:
        self.add_at(self.message, self.block, rule, subject)

    def add_at(self, message: int | None, block: int | None, rule: Rule, subject: str | None = None) -> None:
        path = None
        if message is not None and self._places:
            place = self._places[message]
            path = f"$.{self._paths[0]}[{place}]" if place >= 0 else f"$.{self._paths[1]}"
        detail = rule.detail if subject is None else f"{rule.detail}: {subject:.120}"
        self.changes.append(Change(rule.action, rule.code, message, block, detail, path))
        self.causes.append((rule, subject))
