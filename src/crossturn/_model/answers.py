"""An answer's type, through pydantic: its schema on the way out, and the JSON in the model's words on the way back."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from crossturn._errors import InputError, import_extra
from crossturn._json import Json, detach, parse

if TYPE_CHECKING:
    from pydantic import TypeAdapter

# A JSON string holds no line break, so a fence that begins a line is never inside one.
_FENCE_LINE = r"(?m)^[ \t]*```+[\w \t-]*\r?$"


def adapter_for(kind: Any) -> "TypeAdapter[Any]":
    import_extra("pydantic", "pydantic")
    import pydantic

    if isinstance(kind, pydantic.TypeAdapter):
        return kind
    try:
        return _class_adapter(kind) if isinstance(kind, type) else pydantic.TypeAdapter(kind)
    except pydantic.PydanticUserError as error:
        raise _unusable(kind, error) from error


@lru_cache(maxsize=256)
def _class_adapter(kind: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def is_type(value: object) -> bool:
    """Whether it is a class, an annotation such as `list[Review]`, or a TypeAdapter."""
    home = type(value).__module__
    return isinstance(value, type) or home in ("types", "typing", "typing_extensions", "pydantic.type_adapter")


def schema_of(kind: Any) -> Json:
    """The type's JSON Schema. Its `title`, if it has one, will do as its name."""
    adapter = adapter_for(kind)
    from pydantic import PydanticUserError

    try:
        schema: Json = detach(adapter.json_schema())
    except PydanticUserError as error:
        raise _unusable(kind, error) from error
    # A recursive model's root is only a reference to its own definition.
    named = schema.get("$defs", {}).get(schema.get("$ref", "").rpartition("/")[2], schema)
    if title := named.get("title"):
        schema["title"] = _as_name(title)
    return schema


def _as_name(title: str) -> str:
    """OpenAI: "Invalid 'text.format.name': string does not match pattern", as a generic's `Page[Item]` does not."""
    return re.sub(r"[^a-zA-Z0-9_-]", "_", title)[:64]


def _unusable(kind: Any, error: Exception) -> InputError:
    return InputError(f"pydantic cannot describe {kind!r:.80}: {str(error).splitlines()[0]}")


def json_in(texts: Sequence[str]) -> list[str]:
    """What may be the answer among a reply's texts, likeliest first.

    A model that was only asked in words may fence its JSON or talk around it. A part of a JSON value is never offered.
    """
    whole = "".join(texts)
    if _is_json(whole):
        return [whole]
    fenced = re.split(_FENCE_LINE, whole)[1::2]
    after_tools = texts[-1:]
    found = [text for text in (*reversed(fenced), *after_tools, _bracketed(whole)) if _is_json(text)]
    return found or fenced[-1:] or [whole]


def _bracketed(text: str) -> str:
    """From the first opening bracket to the last one that could close it."""
    opening = re.search(r"[{\[]", text)
    return text[opening.start() : text.rfind("}" if opening[0] == "{" else "]") + 1] if opening else ""


def _is_json(text: str) -> bool:
    try:
        parse(text)
    except InputError:
        return False
    return True
