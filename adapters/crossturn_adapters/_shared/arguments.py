"""A call's arguments travel through a stream as text, also in the formats that hold them as an object."""

from typing import Any

from crossturn.adapter import Json, dump, parse_object


def from_text(text: str) -> Json | str:
    """The object or, from a stream that was cut off, the text that had arrived."""
    return text if (arguments := parse_object(text)) is None else arguments


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else dump(value)
