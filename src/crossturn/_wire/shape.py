"""Reading a wire body's fields, so that a wrong one is an error with a JSON path.

An error holds the object at fault and is located afterwards, so decoders carry no paths around.
"""

from collections.abc import Container
from typing import Any, TypeVar, cast

from crossturn._errors import InputError
from crossturn._json import Json
from crossturn._paths import find, render

_Kind = TypeVar("_Kind")

NUMBER = (int, float)
_NAMES: dict[Any, str] = {
    str: "a string",
    int: "an integer",
    float: "a number",
    NUMBER: "a number",
    bool: "a boolean",
    list: "a list",
    dict: "an object",
    type(None): "null",
}


class Malformed(InputError):
    """`holder[key]` is wrong."""

    def __init__(self, reason: str, holder: Any = None, key: str | int | None = None) -> None:
        super().__init__(reason)
        self.holder, self.key = holder, key

    def located(self, document: Any, root: str = "$") -> InputError:
        """The error with its path in `document`, which stands at `root`."""
        path = next(find(document, lambda value: value is self.holder), ())
        return InputError(self.reason, render(path if self.key is None else (*path, self.key), root))


def kind_of(value: object) -> str:
    """In JSON's words."""
    return _NAMES.get(type(value), type(value).__name__)


def mismatch(holder: Any, key: str | int, wanted: str) -> Malformed:
    if isinstance(holder, dict) and key not in holder:
        return Malformed(f"missing; expected {wanted}", holder, key)
    value = holder[key]
    found = f"{value!r:.40}" if wanted.startswith("one of") else kind_of(value)
    return Malformed(f"expected {wanted}, got {found}", holder, key)


def need(wire: Json, key: str, kind: type[_Kind]) -> _Kind:
    if type(value := wire.get(key)) is kind:
        return value
    raise mismatch(wire, key, _NAMES[kind])


def maybe(wire: Json, key: str, kind: type[_Kind]) -> _Kind | None:
    """Like `need`, but the key may be absent or null."""
    if (value := wire.get(key)) is None or type(value) is kind:
        return value
    if kind is int and type(value) is float and value.is_integer():  # a data frame writes 1024.0 in a column with gaps
        return cast(_Kind, int(value))
    raise mismatch(wire, key, _NAMES[kind])


def inner(wire: Json, key: str) -> Json:
    """An optional object, empty where it is absent."""
    return value if type(value := wire.get(key)) is dict else maybe(wire, key, dict) or {}


def count(wire: Json, key: str) -> int:
    return maybe(wire, key, int) or 0


def arguments_in(wire: Json, key: str) -> Json | str:
    """A call's arguments: an object or, from a stream that hit its limit, the text that had arrived."""
    if type(value := wire.get(key)) is dict or type(value) is str:
        return value
    raise mismatch(wire, key, "an object")


def objects(wire: Json, key: str, required: bool = False, kind: type = dict) -> list[Json]:
    items = wire.get(key)
    if type(items) is not list:
        if items is None and not required:
            return []
        if type(items) is not tuple:  # which a Python caller may have written for a list
            raise mismatch(wire, key, "a list")
        items = wire[key] = list(items)
    for item in items:
        if type(item) is not kind:
            raise mismatch(items, list(map(id, items)).index(id(item)), _NAMES[kind])
    return items


def started_index(event: Json, key: str, started: Container[int]) -> int:
    """The index in a stream's event, which has to be that of a part that has started."""
    if (index := need(event, key, int)) not in started:
        raise Malformed(f"no part has started at index {index}", event, key)
    return index


def strings(wire: Json, key: str) -> list[str]:
    return objects(wire, key, kind=str)  # type: ignore[return-value]


class Fields:
    """The neutral fields that a format just copies: each one's wire key, and its type."""

    def __init__(self, **fields: tuple[str, Any]) -> None:
        self._by_key = {key: (name, kind) for name, (key, kind) in fields.items()}
        self._keys = [(name, key) for name, (key, _) in fields.items()]
        self.keys = frozenset(self._by_key)

    def read(self, wire: Json) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in wire.items():
            if key in self._by_key and value is not None:
                name, kind = self._by_key[key]
                if kind is tuple:
                    value = (value,) if type(value) is str else tuple(strings(wire, key))
                elif type(value) is not kind and (type(value) is bool or not isinstance(value, kind)):
                    value = maybe(wire, key, kind)
                found[name] = value
        return found

    def write(self, neutral: object) -> Json:
        wire = {}
        for name, key in self._keys:
            if (value := getattr(neutral, name)) is not None:
                wire[key] = list(value) if type(value) is tuple else value
        return wire
