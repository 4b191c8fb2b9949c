"""Everything that crossturn raises."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crossturn._model.changes import Change
    from crossturn._model.message import Message


class CrossturnError(Exception):
    """The base of all our errors."""


class InputError(CrossturnError, ValueError):
    """What was given cannot be read. `path` is the JSON path of the fault, where it has one."""

    def __init__(self, reason: str, path: str | None = None) -> None:
        super().__init__(reason, path)
        self.reason, self.path = reason, path

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}" if self.path else self.reason


class ContentPartError(InputError):
    """An image, file or audio clip breaks one of the rules for media."""


class LossError(CrossturnError):
    """`strict=True`, and the target cannot take everything. `changes` lists what would be lost."""

    def __init__(self, changes: list[Change]) -> None:
        super().__init__(changes)
        self.changes = changes

    def __str__(self) -> str:
        first, *rest = self.changes
        return f"content would be lost: {first}" + (f" (and {len(rest)} more)" if rest else "")


class ProviderError(CrossturnError):
    """The provider answered with an error. `partial` is what a stream had delivered by then."""

    def __init__(self, reason: str, code: str | None = None, body: Any = None) -> None:
        super().__init__(f"{code}: {reason}" if code else reason)
        self.reason, self.code, self.body = reason, code, body
        self.partial: Message | None = None


class IncompleteStream(CrossturnError):
    """A reply stopped before the provider said that it was finished. `partial` is what had arrived."""

    def __init__(self, reason: str, partial: Message) -> None:
        super().__init__(reason, partial)
        self.reason, self.partial = reason, partial

    def __str__(self) -> str:
        return self.reason


def unknown_name(kind: str, name: object, known: Iterable[str], path: str | None = None) -> InputError:
    from difflib import get_close_matches

    names = sorted(known)
    nearest = get_close_matches(str(name)[:80].lower(), names, n=1, cutoff=0.5)
    advice = f"did you mean {nearest[0]!r}?" if nearest else f"expected one of {', '.join(names)}"
    return InputError(f"unknown {kind} {name!r:.80}; {advice}", path)
