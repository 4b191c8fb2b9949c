"""Where `$ref` leads: into `$defs`, nowhere, or round in a loop."""

import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

from crossturn._json import Json, detach
from crossturn._prepare.schemas.edits import children, dict_at, list_at, nodes, required_names
from crossturn._prepare.schemas.job import DEFINITIONS, REWRITTEN, Job

_REFERENCE = re.compile(r'"\$ref":(?:"#/\$defs/([\w.-]+)")?')
_UNSAFE = re.compile(r"[^\w.-]")
_ONLY_AT_THE_ROOT = ("$defs", "definitions", "$schema", "$id")


def are_gathered(job: Job) -> bool:
    """Whether every reference is the plain name of a definition, as pydantic writes them."""
    definitions = dict_at(job.root, "$defs")
    return all(name and type(definitions.get(name)) is dict for name in _REFERENCE.findall(job.text))


def gather_references(job: Job) -> None:
    """Move whatever is referred to into the root's `$defs`. Kimi: "references must start with #/$defs/"."""
    root, everything = job.root, list(nodes(job.root))
    anchors = {name: node for node in everything for name in _anchors(node)}
    # Every target is found before any is moved, since one may lie inside another.
    links = [(node, _resolve(node["$ref"], root, anchors)) for node in everything if "$ref" in node]
    homes = {id(each): name for name, each in dict_at(root, "$defs").items() if name and not _UNSAFE.search(name)}
    taken, moving = set(dict_at(root, "$defs")), {}
    for node, target in _with_links_of_strays(links, everything, root, anchors):
        if type(target) is not dict:
            _unlink(job, node, target)
            continue
        if id(target) not in homes:
            homes[id(target)] = _free_name(node["$ref"], taken)
            moving[homes[id(target)]] = target
        if node["$ref"] != (reference := DEFINITIONS + homes[id(target)]):
            if job.rules.needs_bare_references:
                job.fault("reference", "a `$ref` does not lead into `$defs`")
            if job.rules.needs_bare_references or job.dialect.is_strict:
                job.note(REWRITTEN, "$ref")
            node["$ref"], job.is_tidied = reference, True
    if moving:
        _move_into_definitions(root, moving)


def _with_links_of_strays(
    links: list[tuple[Json, Any]], known: list[Json], root: Json, anchors: Json
) -> list[tuple[Json, Any]]:
    """A target may lie under a key that is no keyword, such as OpenAPI's `components`, and have references too."""
    seen = set(map(id, known))
    for _, target in links:  # it grows as we go
        waiting = [target] if type(target) is dict else []
        while waiting:
            if id(node := waiting.pop()) not in seen:
                seen.add(id(node))
                waiting += children(node)
                if "$ref" in node:
                    links.append((node, _resolve(node["$ref"], root, anchors)))
    return links


def _move_into_definitions(root: Json, moving: dict[str, Json]) -> None:
    definitions = dict_at(root, "$defs")
    for name, target in moving.items():
        if target is not root:
            definitions[name] = dict(target)
            target.clear()
            target["$ref"] = DEFINITIONS + name
    root.pop("definitions", None)
    for name, target in moving.items():
        if target is root:  # it has to stay where it is as well
            definitions[name] = detach({key: root[key] for key in root if key not in _ONLY_AT_THE_ROOT})
    root["$defs"] = definitions


def _anchors(node: Json) -> Iterator[str]:
    if type(node.get("$anchor")) is str:
        yield "#" + node["$anchor"]
    if type(node.get("$id")) is str:
        yield node["$id"]


def _resolve(reference: object, root: Json, anchors: Json) -> Any:
    if type(reference) is not str:
        return None
    if reference in anchors:
        return anchors[reference]
    base, _, pointer = reference.partition("#")
    if pointer and not pointer.startswith("/"):
        return None
    node = anchors.get(base) if base else root
    for escaped in pointer.split("/")[1:]:
        step = unquote(escaped).replace("~1", "/").replace("~0", "~")
        if type(node) is list:
            node = node[int(step)] if step.isdecimal() and len(step) < 10 and int(step) < len(node) else None
        else:
            node = node.get(step) if type(node) is dict else None
    return node


def _unlink(job: Job, node: Json, target: object) -> None:
    if type(target) is bool:
        del node["$ref"]
        node["allOf"], job.is_tidied = [*list_at(node, "allOf"), target], True
    elif job.dialect.needs_known_references or (node is job.root and job.rules.needs_object_root):
        # Gemini: "reference to undefined schema"
        if job.dialect.needs_known_references:
            job.fault("reference", "a `$ref` leads nowhere")
        job.loosen(node, ["$ref"])


def _free_name(reference: str, taken: set[str]) -> str:
    name = _UNSAFE.sub("_", reference.rpartition("/")[2].lstrip("#")) or "root"
    while name in taken:
        name = f"{name}_{len(taken)}"
    taken.add(name)
    return name


def drop_unused_definitions(job: Job) -> None:
    definitions = job.root.pop("$defs", None)
    if type(definitions) is not dict:
        return
    used, waiting = set(), [job.root]
    while waiting:
        for node in _referring(waiting.pop()):
            name = node["$ref"].removeprefix(DEFINITIONS)
            if name not in used and type(definitions.get(name)) is dict:
                used.add(name)
                waiting.append(definitions[name])
    if used:
        job.root["$defs"] = {name: each for name, each in definitions.items() if name in used}
    job.is_tidied |= len(used) < len(definitions)


def _referring(schema: Json) -> list[Json]:
    return [node for node in nodes(schema) if type(node.get("$ref")) is str]


def _always_referring(schema: Json) -> list[Json]:
    """The references that a value cannot get round by leaving a property out, or an array empty."""
    found, waiting = [], [schema]
    while waiting:
        node = waiting.pop()
        if type(node.get("$ref")) is str:
            found.append(node)
        required = set(required_names(node))
        avoidable = {id(each) for name, each in dict_at(node, "properties").items() if name not in required}
        avoidable |= {id(node.get("additionalProperties")), id(None if node.get("minItems") else node.get("items"))}
        waiting += [each for each in children(node) if id(each) not in avoidable]
    return found


def loop_closers(job: Job, referring: Callable[[Json], list[Json]] = _referring) -> list[Json]:
    """Subschemas whose references lead back to where they came from. Without those references, there is no loop."""
    closers: list[Json] = []
    is_open: dict[str, bool] = {}
    starts = [*referring({key: value for key, value in job.root.items() if key != "$defs"})]
    starts += [{"$ref": DEFINITIONS + name} for name in dict_at(job.root, "$defs")]
    path = [("", iter(starts))]
    while path:
        node = next(path[-1][1], None)
        if node is None:
            is_open[path.pop()[0]] = False
        elif is_open.get(reference := node["$ref"]):
            closers.append(node)
        elif reference not in is_open and type(target := job.target(reference)) is dict:
            is_open[reference] = True
            path.append((reference, iter(referring(target))))
    return closers


def limit_recursion(job: Job) -> None:
    if job.dialect.is_strict and not job.rules.strict_supports_recursion:
        if loop_closers(job):  # Anthropic: "Circular reference detected in schema definitions"
            job.fault("recursion", "a strict schema refers to itself")
            job.give_up("it refers to itself")
    elif job.rules.recursion != "anywhere":
        # Gemini: "ref loops are only supported if they include optional or nullable property values"
        for node in loop_closers(job, _referring if job.rules.recursion == "never" else _always_referring):
            job.fault("recursion", "the schema refers to itself")
            job.loosen(node, ["$ref"])
