"""A conversation sends the same schemas with every request, so what is found out about each is kept, by its text."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

_Work = TypeVar("_Work", bound=Callable[..., Any])

MOST_BYTES = 4 * 2**20
_BYTES_OF_AN_ENTRY = 500


def remembered(work: _Work) -> _Work:
    """`work`, done once for each schema's compact JSON, its first argument. A memory that is full starts afresh."""
    held = 0

    @cache
    def recall(text: bytes, *rest: Any) -> Any:
        nonlocal held
        size = len(text) + _BYTES_OF_AN_ENTRY
        if held + size > MOST_BYTES:
            recall.cache_clear()
            held = 0
        held += size
        return work(text, *rest)

    return cast(_Work, recall)
