"""Older drafts, OpenAPI and common slips, as draft 2020-12 spells them.

Anthropic: "JSON schema is invalid. It must match JSON Schema draft 2020-12"
"""

from crossturn._json import Json
from crossturn._prepare.schemas.edits import TYPE_NAMES, declared_types, dict_at, list_at, nodes
from crossturn._prepare.schemas.job import REWRITTEN, Job

_TYPES = {name: name for name in TYPE_NAMES} | {
    "str": "string",
    "dict": "object",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "list": "array",
}
_NEVER_NULL = ("type", "properties", "required", "items", "enum", "description")
_EXCLUSIVE = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}


def modernise(job: Job) -> None:
    for node in nodes(job.root):
        _empty_values(job, node)
        _type_names(job, node)
        _tuple(job, node)
        _exclusive_bounds(job, node)
        _required_flags(job, node)
        if job.dialect.is_strict and "nullable" in node:
            _nullable(job, node)


def _respelled(job: Job, keyword: str) -> None:
    job.fault("old_draft", f"`{keyword}` is not valid by JSON Schema draft 2020-12")
    job.note(REWRITTEN, keyword)
    job.root.pop("$schema", None)  # it may name a draft in which the new spelling means nothing


def _empty_values(job: Job, node: Json) -> None:
    """Go writes null for what is not set, and PHP writes an empty object as a list."""
    for keyword in _NEVER_NULL:
        if node.get(keyword, ...) is None:
            del node[keyword]
            job.note(REWRITTEN, keyword)
    if node.get("properties") == []:
        node["properties"] = {}
        _respelled(job, "properties")


def _type_names(job: Job, node: Json) -> None:
    given = declared_types(node)
    known = [_TYPES.get(name.lower()) for name in given]
    if known == given:
        return
    _respelled(job, "type")
    if None in known:
        job.loosen(node, ["type"])
    else:
        node["type"] = known[0] if len(known) == 1 else list(dict.fromkeys(known))


def _tuple(job: Job, node: Json) -> None:
    if type(node.get("items")) is list:
        if places := node.pop("items"):
            node["prefixItems"] = places
        if "additionalItems" in node:
            node["items"] = node.pop("additionalItems")
        _respelled(job, "items")


def _exclusive_bounds(job: Job, node: Json) -> None:
    for flag, bound in _EXCLUSIVE.items():
        if type(node.get(flag)) is bool:
            if node.pop(flag) and bound in node:
                node[flag] = node.pop(bound)
            _respelled(job, flag)


def _required_flags(job: Job, node: Json) -> None:
    """In draft 3 a property says of itself that it is required."""
    if type(node.get("required")) is bool:
        del node["required"]
        _respelled(job, "required")
    for name, each in dict_at(node, "properties").items():
        if type(each) is dict and each.get("required") is True and name not in list_at(node, "required"):
            node["required"] = [*list_at(node, "required"), name]


def _nullable(job: Job, node: Json) -> None:
    """A grammar would never give the null that OpenAPI's `nullable` allows."""
    types = declared_types(node)
    if node.pop("nullable") is True and types and "null" not in types:
        node["type"] = [*types, "null"]
        if list_at(node, "enum") and None not in node["enum"]:
            node["enum"].append(None)
    job.note(REWRITTEN, "nullable")
