"""Exactness, built once: compare what a provider wrote with what we would write, and replay the difference."""

from collections.abc import Iterable
from typing import Any, TypeVar

from msgspec import UNSET
from msgspec.structs import replace

from crossturn._json import Json
from crossturn._model.residue import Edit, Residue
from crossturn._wire.shape import Path

_Held = TypeVar("_Held")


def differences(theirs: Json, ours: Json, aliases: dict[str, str], path: Path = ()) -> list[Edit]:
    """The edits that turn `ours` into `theirs`. Values that are the same object are not looked into."""
    edits: list[Edit] = []
    within = tag if path and type(tag := ours.get("type")) is str else None
    matched = 0
    for key, value in theirs.items():
        our_key = key
        if key not in ours and ((our_key := aliases.get(key, key)) not in ours or our_key in theirs):
            edits.append(Edit((*path, key), value, UNSET, within))
            continue
        matched += 1
        if (written := ours[our_key]) is not value:
            edits += _value_differences(value, written, aliases, (*path, our_key), within)
        if our_key is not key:
            edits.append(Edit((*path, our_key), renamed=key))
    if matched != len(ours):
        present = {*theirs, *(aliases.get(key) for key in theirs)}
        edits += [Edit((*path, key), UNSET, value, within) for key, value in ours.items() if key not in present]
    return edits


def _value_differences(theirs: Any, ours: Any, aliases: dict[str, str], path: Path, within: str | None) -> list[Edit]:
    if type(theirs) is type(ours):
        if type(ours) is dict:
            return differences(theirs, ours, aliases, path)
        # A position in a longer list would point at something else after an edit, so those are replaced whole.
        if type(ours) is list and len(ours) == len(theirs) == 1 and type(ours[0]) is type(theirs[0]) is dict:
            return differences(theirs[0], ours[0], aliases, (*path, 0))
        if theirs == ours:
            return []
    return [Edit(path, theirs, ours, within)]


def apply(wire: Json, edits: Iterable[Edit]) -> Json:
    """`wire` with the edits that still fit. What they touch is copied, once: it may be a neutral value's own."""
    copies: dict[int, Any] = {}
    for edit in edits:
        if (changed := _applied(wire, edit.path, edit, copies)) is not None:
            wire = changed
    return wire


def _applied(node: Any, path: Path, edit: Edit, copies: dict[int, Any]) -> Any:
    """`node` with the edit made, or `None` where the edit no longer fits."""
    key, value = path[0], edit.theirs
    if isinstance(key, int):
        changed = _applied(node[0], path[1:], edit, copies) if type(node) is list and len(node) == 1 else None
        return None if changed is None else [changed]
    if type(node) is not dict:
        return None
    ours = node.get(key, UNSET)
    if len(path) > 1:
        if (value := _applied({} if ours is UNSET else ours, path[1:], edit, copies)) is None:
            return None
    elif edit.renamed is not None:
        return None if ours is UNSET else {edit.renamed if name == key else name: each for name, each in node.items()}
    elif edit.ours is UNSET and type(ours) is type(value) is dict and "type" not in ours:
        value = value | ours  # a group of settings, to which a neutral field has since been added
    elif ours != edit.ours or (edit.within is not None and node.get("type") != edit.within):
        return None
    if id(node) not in copies:
        node = dict(node)
        copies[id(node)] = node
    node[key] = value
    if value is UNSET:
        del node[key]
    return node


def restore(wire: Json, residue: Residue | None) -> Json:
    """What our encoder wrote, as the provider had written it."""
    return wire if residue is None else apply(apply(wire, residue.unmapped), residue.spelling)


def restore_envelope(wire: Json, residue: Residue | None) -> Json:
    return wire if residue is None else apply(wire, residue.envelope)


def hint(value: Any, name: str) -> Any:
    """A decoder's note on a block, message, tool or request; `None` where there is none."""
    residue = value.residue
    return residue.hints.get(name) if residue is not None and residue.hints else None


def leftover(value: Any, key: str) -> Any:
    """What the provider wrote under a key that has no neutral field, or UNSET."""
    edits = (*value.residue.unmapped, *value.residue.spelling) if value.residue else ()
    return next((edit.theirs for edit in edits if edit.path[-1] == key), UNSET)


def without(value: _Held, key: str) -> _Held:
    """`value` with no memory of that wire key."""
    residue: Residue = value.residue  # type: ignore[attr-defined]
    unmapped, spelling = (
        tuple(edit for edit in edits if key not in (edit.path[-1], edit.renamed))
        for edits in (residue.unmapped, residue.spelling)
    )
    return replace(value, residue=replace(residue, unmapped=unmapped, spelling=spelling))  # type: ignore[type-var]
