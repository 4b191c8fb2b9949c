"""The errors for bad input. Those that carry a conversation's values are in `_model.errors`."""

from collections.abc import Iterable
from importlib import import_module
from types import ModuleType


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


def unknown_name(kind: str, name: object, known: Iterable[str], path: str | None = None) -> InputError:
    from difflib import get_close_matches

    names = sorted(known)
    nearest = get_close_matches(str(name)[:80].lower(), names, n=1, cutoff=0.5)
    advice = f"did you mean {nearest[0]!r}?" if nearest else f"expected one of {', '.join(names)}"
    return InputError(f"unknown {kind} {name!r:.80}; {advice}", path)


def import_extra(module: str, extra: str) -> ModuleType:
    """A module that one of our extras installs."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(f"{module} is not installed: pip install 'crossturn[{extra}]'") from error
