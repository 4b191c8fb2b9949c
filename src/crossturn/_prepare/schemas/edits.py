"""Ways through a JSON Schema. They tell keywords from property names and data, and follow no references."""

import json
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from crossturn._json import Json, detach, encode
from crossturn._prepare.schemas.memory import remembered

_Change: TypeAlias = Callable[[Json], Json]

TYPE_NAMES = ("string", "object", "integer", "number", "boolean", "array", "null")
UNIONS = ("anyOf", "oneOf")
COMBINATORS = ("allOf", *UNIONS)
HOLD_SCHEMAS = {
    *COMBINATORS,
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("not", "if", "then", "else"),
}
NAME_SCHEMAS = {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}

# The keywords that say something of one type of value only.
KEYWORDS_OF_TYPE = {
    "object": {
        *("properties", "required", "additionalProperties", "patternProperties", "unevaluatedProperties"),
        *("propertyNames", "minProperties", "maxProperties", "dependencies", "dependentRequired", "dependentSchemas"),
    },
    "array": {
        *("items", "prefixItems", "unevaluatedItems", "minItems", "maxItems", "uniqueItems"),
        *("contains", "minContains", "maxContains"),
    },
    "number": {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"},
    "string": {"minLength", "maxLength", "pattern"},
}
# The keywords that decide whether a value fits. All others are annotations.
CONSTRAINTS = {"type", "enum", "const", "format", "$ref", "not", "if", "then", "else", *COMBINATORS}.union(
    *KEYWORDS_OF_TYPE.values()
)

_MAY_NAME_SCHEMAS = NAME_SCHEMAS | {"dependencies"}  # draft 7 has schemas or lists of names there
_NESTING = HOLD_SCHEMAS | _MAY_NAME_SCHEMAS
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def map_schema(schema: Json, change: _Change, before: _Change = dict) -> Json:
    """A copy with `change` applied to every subschema, innermost first. References are not followed.

    `before` copies a subschema, and may respell its keywords. The result is remembered, so both have to be pure.
    """
    mapped: Json = detach(_mapped_text(encode(schema), change, before))
    return mapped


@remembered
def _mapped_text(text: bytes, change: _Change, before: _Change) -> Any:
    return _mapped(json.loads(text), change, before)


def _mapped(schema: Any, change: _Change, before: _Change) -> Any:
    if type(schema) is list:
        return [_mapped(each, change, before) for each in schema]
    if type(schema) is not dict:
        return schema
    copy = before(schema)
    for keyword, value in copy.items():
        if keyword in HOLD_SCHEMAS:
            copy[keyword] = _mapped(value, change, before)
        elif keyword in NAME_SCHEMAS and type(value) is dict:
            copy[keyword] = {name: _mapped(each, change, before) for name, each in value.items()}
    return change(copy)


def children(node: Json) -> list[Json]:
    found: list[Any] = []
    for keyword, value in node.items():
        if keyword in _MAY_NAME_SCHEMAS:
            found += value.values() if type(value) is dict else ()
        elif keyword in HOLD_SCHEMAS:
            found += value if type(value) is list else (value,)
    return [each for each in found if type(each) is dict]


def nodes(schema: Json) -> Iterator[Json]:
    """Every subschema, outermost first. The caller may edit each, and then gets the children that it has left."""
    waiting = [schema]
    while waiting:
        node = waiting.pop()
        yield node
        if not _NESTING.isdisjoint(node):
            waiting += reversed(children(node))


def dict_at(node: Json, keyword: str) -> Json:
    return value if type(value := node.get(keyword)) is dict else {}


def list_at(node: Json, keyword: str) -> list[Any]:
    return value if type(value := node.get(keyword)) is list else []


def required_names(node: Json) -> list[str]:
    return [name for name in list_at(node, "required") if type(name) is str]


def listed_values(node: Json) -> list[Any]:
    return [node["const"]] if "const" in node else list_at(node, "enum")


def declared_types(node: Json) -> list[str]:
    kind = node.get("type")
    return [kind] if type(kind) is str else [each for each in list_at(node, "type") if type(each) is str]


def type_of(value: object) -> str:
    """The type to declare for a value that was seen. A null says nothing of it, and is taken for a string."""
    return _TYPES.get(type(value), "string")


def exact_type(value: object) -> str:
    if type(value) is float and value.is_integer():
        return "integer"
    return "null" if value is None else type_of(value)


def has_type(value: object, types: list[str]) -> bool:
    kind = exact_type(value)
    return not types or kind in types or (kind == "integer" and "number" in types)
