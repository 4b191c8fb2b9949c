"""Collects the changes of one encoding."""

from typing import NamedTuple

from msgspec import Struct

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
    """The neutral field at fault."""


class Cause(Struct, frozen=True, gc=False):
    """What `check` needs to know of a change, beyond its message and block."""

    rule: Rule
    tool: int | None
    option: str | None


class Report(Struct, gc=False):
    """The changes so far, and the place in the caller's conversation that is being worked on."""

    changes: list[Change] = []
    causes: list[Cause] = []
    """One for each change."""
    message: int | None = None
    block: int | None = None
    tool: int | None = None

    def add(self, rule: Rule, subject: str | None = None, *, option: str | None = None) -> None:
        """Note a change at the current place. `subject` says to what, in a few words."""
        self.add_at(self.message, self.block, rule, subject, option=option)

    def add_at(
        self,
        message: int | None,
        block: int | None,
        rule: Rule,
        subject: str | None = None,
        *,
        option: str | None = None,
    ) -> None:
        detail = rule.detail if subject is None else f"{rule.detail}: {subject:.120}"
        self.changes.append(Change(rule.action, rule.code, message, block, detail))
        self.causes.append(Cause(rule, self.tool, option))

    def clear(self) -> None:
        self.changes.clear()
        self.causes.clear()
        self.message = self.block = self.tool = None
