"""JSON Schema repairs. They build copies, and tell keywords from property names and data."""

from collections.abc import Callable, Iterator
from typing import Any

from crossturn._errors import InputError
from crossturn._json import Json

MAX_ROOT_BRANCHES = 10_000

_COMBINATORS = ("allOf", "anyOf", "oneOf")
_HOLD_SCHEMAS = {*_COMBINATORS, "items", "prefixItems", "additionalProperties", "not", "if", "then", "else", "contains"}
_NAME_SCHEMAS = {"properties", "patternProperties", "$defs", "definitions"}
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def map_schema(schema: Any, change: Callable[[Json], Json]) -> Any:
    """A copy with `change` applied to every subschema, innermost first. References are not followed."""
    if isinstance(schema, list):
        return [map_schema(each, change) for each in schema]
    if not isinstance(schema, dict):
        return schema
    copy = dict(schema)
    for keyword, value in schema.items():
        if keyword in _HOLD_SCHEMAS:
            copy[keyword] = map_schema(value, change)
        elif keyword in _NAME_SCHEMAS and isinstance(value, dict):
            copy[keyword] = {name: map_schema(each, change) for name, each in value.items()}
    return change(copy)


def has_branching_root(schema: Json) -> bool:
    return not schema.keys().isdisjoint(_COMBINATORS) or ("$ref" in schema and "type" not in schema)


def fold_root(schema: Json) -> Json:
    """One object that accepts whatever any branch at the root does."""
    choices: dict[str, dict[str, Any]] = {}
    required = _gather(schema, schema, choices, set(), iter(range(MAX_ROOT_BRANCHES)))
    folded = {key: value for key, value in schema.items() if key not in (*_COMBINATORS, "$ref", "required")}
    properties = {
        name: each[0] if len(each := list(found.values())) == 1 else {"anyOf": each} for name, found in choices.items()
    }
    return folded | {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def _gather(
    node: Any, root: Json, choices: dict[str, dict[str, Any]], inside: set[int], budget: Iterator[int]
) -> dict[str, None]:
    """Collect a branch's properties into `choices`, and return the names that it requires."""
    if not isinstance(node, dict) or id(node) in inside:
        return {}
    if next(budget, None) is None:
        raise InputError(f"the schema's root expands to more than {MAX_ROOT_BRANCHES} branches")
    inside = inside | {id(node)}
    for name, each in _of_kind(node, "properties", dict).items():
        choices.setdefault(name, {})[repr(each)] = each
    required = dict.fromkeys(name for name in _of_kind(node, "required", list) if isinstance(name, str))
    for branch in (_resolve(node.get("$ref"), root), *_of_kind(node, "allOf", list)):
        required |= _gather(branch, root, choices, inside, budget)
    for keyword in ("anyOf", "oneOf"):
        if each := [_gather(branch, root, choices, inside, budget) for branch in _of_kind(node, keyword, list)]:
            required |= {name: None for name in each[0] if all(name in other for other in each)}
    return required


def _of_kind(node: Json, keyword: str, kind: type) -> Any:
    return value if isinstance(value := node.get(keyword), kind) else kind()


def _resolve(reference: object, root: Json) -> Any:
    if not isinstance(reference, str) or not reference.startswith("#/"):
        return None
    node: Any = root
    for step in reference[2:].split("/"):
        node = node.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(node, dict) else None
    return node


def with_items(node: Json) -> Json:
    is_array = node.get("type") == "array" or "array" in _of_kind(node, "type", list)
    return node | {"items": {}} if is_array and "items" not in node else node


def type_of(value: object) -> str:
    return _TYPES.get(type(value), "string")


def with_type(node: Json) -> Json:
    if not node.keys().isdisjoint(("type", "$ref", *_COMBINATORS)):
        return node
    sample = next(iter(_of_kind(node, "enum", list)), node.get("const"))
    implied = "object" if "properties" in node else "array" if "items" in node else type_of(sample)
    return {"type": implied} | node


def closed(node: Json) -> Json:
    is_object = node.get("type") == "object" or "properties" in node
    return (
        node | {"additionalProperties": False} if is_object and node.get("additionalProperties") is not False else node
    )


def strict_form(node: Json) -> Json:
    """What OpenAI's strict mode demands of an object: closed, with every property required."""
    missing = [name for name in _of_kind(node, "properties", dict) if name not in _of_kind(node, "required", list)]
    return closed(node) | ({"required": missing} if missing else {})
