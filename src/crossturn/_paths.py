"""Positions in a JSON value."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

Path: TypeAlias = tuple[str | int, ...]


def walk(root: Any) -> Iterator[tuple[Path, Any]]:
    """Every value with its path, shallowest first."""
    level: list[tuple[Path, Any]] = [((), root)]
    while level:
        yield from level
        level = [((*path, step), item) for path, value in level for step, item in children(value)]


def children(value: Any) -> Iterator[tuple[Any, Any]]:
    """An object's keys or a list's indexes, each with its value."""
    if isinstance(value, dict):
        return iter(value.items())
    return enumerate(value if isinstance(value, list | tuple) else ())


def find(root: Any, wanted: Callable[[Any], bool]) -> Iterator[Path]:
    """The paths of the values that pass a test, shallowest first."""
    return (path for path, value in walk(root) if wanted(value))


def render(path: Path, root: str = "$") -> str:
    return root + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
