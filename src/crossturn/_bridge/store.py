"""A store that is bounded in bytes. What was used least recently goes first."""

from collections import OrderedDict
from collections.abc import Hashable, Sequence
from sys import getsizeof
from threading import Lock
from typing import Generic, TypeVar

from msgspec import Struct, structs

_Value = TypeVar("_Value")

_BYTES_PER_KEY = 250


class _Entry(Struct, Generic[_Value], eq=False):
    keys: Sequence[Hashable]
    value: _Value
    size: int


class Store(Generic[_Value]):
    def __init__(self, most_bytes: int) -> None:
        self._room = self._most_bytes = most_bytes
        self._by_key: dict[Hashable, _Entry[_Value]] = {}
        self._by_age: OrderedDict[_Entry[_Value], None] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Hashable) -> _Value | None:
        with self._lock:
            if (entry := self._by_key.get(key)) is None:
                return None
            self._by_age.move_to_end(entry)
            return entry.value

    def put(self, keys: Sequence[Hashable], value: _Value) -> None:
        """An earlier value with one of these keys can still be found by its others."""
        entry = _Entry(keys, value, _size_of(value) + _BYTES_PER_KEY * len(keys))
        if entry.size > self._most_bytes:  # it would push out everything, and then itself
            return
        with self._lock:
            self._by_key.update(dict.fromkeys(keys, entry))
            self._by_age[entry] = None
            self._room -= entry.size
            while self._room < 0:
                self._forget(self._by_age.popitem(last=False)[0])

    def _forget(self, entry: _Entry[_Value]) -> None:
        self._room += entry.size
        for key in entry.keys:
            if self._by_key.get(key) is entry:
                del self._by_key[key]


def _size_of(value: object) -> int:
    """What a value takes in memory, which is several times its JSON."""
    size, waiting = 0, [value]
    for each in waiting:
        size += getsizeof(each)
        if isinstance(each, Struct):
            waiting += filter(None, structs.astuple(each))
        elif isinstance(each, dict):
            waiting += (*each, *each.values())
        elif isinstance(each, tuple | list):
            waiting += each
    return size
