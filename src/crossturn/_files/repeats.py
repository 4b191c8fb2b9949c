"""Writes once what a cassette's requests say again and again: the history, the system prompt and the tools.

Under each key of a body, a list is a row of items, and any other value is one item. In place of items that an earlier
body has under the same key stands `{"$repeat": 4, "from": 1, "back": 2}`: four of them, from position 1 of the body
that is two exchanges back. `from` is 0 and `back` is 1 unless they are given. Counting backwards keeps an edit local:
adding or removing a conversation changes nothing in the others. An item that looks like a mark is put in `$literal`.
"""

from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct, field

from crossturn._errors import InputError
from crossturn._json import MAX_DOCUMENT_BYTES, convert, detach, encode

MAX_REPEATED_ITEMS = 50_000_000
MAX_ROW_ITEMS = 1_000_000

_REPEAT, _LITERAL = "$repeat", "$literal"
_WORTH_A_MARK = 1000  # bytes; a short request reads better whole


class _Repeat(Struct, omit_defaults=True, forbid_unknown_fields=True):
    count: Annotated[int, Meta(ge=1)] = field(name=_REPEAT)
    start: Annotated[int, Meta(ge=0)] = field(name="from", default=0)
    back: Annotated[int, Meta(ge=1)] = 1


class Items:
    """Keeps one copy of each item."""

    def __init__(self) -> None:
        self._by_spelling: dict[bytes, _Item] = {}

    def of(self, value: Any) -> list["_Item"]:
        return [self._one(each) for each in (value if type(value) is list else [value])]

    def shared(self, body: Any) -> Any:
        """An equal body that takes next to no memory for what has been seen before. Nobody may edit it."""
        if type(body) is not dict:
            return body
        return {key: _like(value, [item.value for item in self.of(value)]) for key, value in body.items()}

    def _one(self, value: Any) -> "_Item":
        spelling = encode(value)
        if spelling not in self._by_spelling:
            self._by_spelling[spelling] = _Item(value, len(spelling), len(self._by_spelling))
        return self._by_spelling[spelling]


class _Item(NamedTuple):
    value: Any
    size: int
    number: int = 0


class Folder:
    """Takes each exchange's body in turn, and gives it back with marks."""

    def __init__(self) -> None:
        self._items = Items()
        self._rows: list[dict[str, list[_Item]]] = []
        self._last_seen: dict[tuple[str, int], tuple[int, int]] = {}
        """By key and item: the latest body that has it, and its first position there."""

    def folded(self, body: Any) -> Any:
        rows = {key: self._items.of(value) for key, value in body.items()} if type(body) is dict else {}
        marked = {key: _like(body[key], self._marked(key, row)) for key, row in rows.items()}
        for key, row in rows.items():
            for position in reversed(range(len(row))):
                self._last_seen[key, row[position].number] = len(self._rows), position
        self._rows.append(rows)
        return marked or body

    def _marked(self, key: str, row: list[_Item]) -> list[Any]:
        written, position = [], 0
        while position < len(row):
            repeat = self._repeat_at(key, row, position)
            run = row[position : position + (repeat.count if repeat else 1)]
            if repeat and sum(item.size for item in run) >= _WORTH_A_MARK:
                written.append(detach(repeat))
            else:
                written += [{_LITERAL: item.value} if _is_mark(item.value) else item.value for item in run]
            position += len(run)
        return written

    def _repeat_at(self, key: str, row: list[_Item], position: int) -> _Repeat | None:
        if (key, row[position].number) not in self._last_seen:
            return None
        index, start = self._last_seen[key, row[position].number]
        earlier, count = self._rows[index][key], 1
        most = min(len(row) - position, len(earlier) - start)
        while count < most and row[position + count] is earlier[start + count]:
            count += 1
        return _Repeat(count, start, len(self._rows) - index)


class Unfolder:
    """Takes each exchange's body in turn, and gives it back whole. The bodies share their items."""

    def __init__(self) -> None:
        self._rows: list[dict[str, list[_Item]]] = []
        self._repeated = 0

    def unfolded(self, body: Any, path: str) -> Any:
        fields = body if type(body) is dict else {}
        rows = {key: self._row(key, value, f"{path}.{key}") for key, value in fields.items()}
        self._rows.append(rows)
        return {key: _like(body[key], [item.value for item in row]) for key, row in rows.items()} or body

    def _row(self, key: str, value: Any, path: str) -> list[_Item]:
        row: list[_Item] = []
        for each in value if type(value) is list else [value]:
            if _is_mark(each) and _REPEAT in each:
                row += self._repeated_items(key, each, path)
                if len(row) > MAX_ROW_ITEMS:
                    raise InputError(f"a list that repeats others is over the limit of {MAX_ROW_ITEMS:,} items", path)
            else:
                row.append(_Item(each[_LITERAL] if _is_mark(each) else each, len(encode(each))))
        if type(value) is not list and len(row) != 1:
            raise InputError(f"outside a list, {_REPEAT} has to be 1", path)
        if sum(item.size for item in row) > MAX_DOCUMENT_BYTES:
            raise InputError(f"a request is over the limit of {MAX_DOCUMENT_BYTES >> 20} MiB", path)
        return row

    def _repeated_items(self, key: str, mark: Any, path: str) -> list[_Item]:
        try:
            repeat = convert(mark, _Repeat)
        except InputError as error:
            raise InputError(f"a bad {_REPEAT}: {error.reason}", path) from None
        earlier = self._rows[-repeat.back].get(key, []) if repeat.back <= len(self._rows) else []
        if repeat.start + repeat.count > len(earlier):
            raise InputError(f"{_REPEAT} points at items that no earlier exchange has; was one removed?", path)
        self._repeated += repeat.count
        if self._repeated > MAX_REPEATED_ITEMS:
            raise InputError(f"the cassette is over the limit of {MAX_REPEATED_ITEMS:,} repeated items", path)
        return earlier[repeat.start : repeat.start + repeat.count]


def _is_mark(item: Any) -> bool:
    return type(item) is dict and (_REPEAT in item or _LITERAL in item)


def _like(value: Any, row: list[Any]) -> Any:
    return row if type(value) is list else row[0]
