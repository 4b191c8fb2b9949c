"""Anthropic's `cache_control`, which OpenRouter also takes in Chat."""

from typing import Any

from crossturn.adapter import Held, Json, Notes, Reader, detach, marks_of, without


class _Notes(Notes, frozen=True):
    cache_control: Json | None = None
    """The marker, where it was not spelled as we would spell it."""


def read_marker(reader: Reader, value: Held, marker: Any) -> Held:
    if type(marker) is not dict:
        return value
    value = reader.marked(value, cache="1h" if marker.get("ttl") in ("1h", "12h") else "5m")
    return value if marker == _written(value) else reader.noted(value, _Notes(marker))


def with_marker(wire: Json, value: Any) -> Json:
    if value.residue is not None and value.residue.marks.cache:
        wire["cache_control"] = _Notes.of(value).cache_control or _written(value)
    return wire


def _written(value: Any) -> Json:
    return {"type": "ephemeral", "ttl": "1h"} if marks_of(value).cache == "1h" else {"type": "ephemeral"}


def upgraded_marker(reader: Reader, value: Held) -> Held:
    """Storage version 1 kept a marker as an unmapped key."""
    for edit in value.residue.unmapped if value.residue else ():
        if edit.path == ("cache_control",) and type(edit.theirs) is dict:
            return read_marker(reader, without(value, "cache_control"), detach(edit.theirs))
    return value
