"""Exactness, built once: compare what a provider wrote with what we would write, and replay the difference."""

from collections.abc import Iterable
from typing import Any

from msgspec import UNSET

from crossturn._json import Json
from crossturn._model.residue import Edit, Held, Holder, Residue
from crossturn._paths import Path


def differences(theirs: Json, ours: Json, aliases: dict[str, str], path: Path = ()) -> list[Edit]:
    """The edits that turn `ours` into `theirs`. Values that are the same object are not looked into."""
    edits: list[Edit] = []
    within = tag if path and type(tag := ours.get("type")) is str else None
    matched = 0
    for key, value in theirs.items():
        if key in ours:
            matched += 1
            if (written := ours[key]) is not value:
                edits += _value_differences(value, written, aliases, (*path, key), within)
        elif key in aliases and (our_key := aliases[key]) in ours and our_key not in theirs:
            matched += 1
            if (written := ours[our_key]) is not value:
                edits += _value_differences(value, written, aliases, (*path, our_key), within)
            edits.append(Edit((*path, our_key), renamed=key))
        else:
            edits.append(Edit((*path, key), value, within=within))
    if matched != len(ours):
        present = {*theirs, *map(aliases.get, theirs)}
        for key, value in ours.items():
            if key not in present:
                edits.append(Edit((*path, key), ours=value, within=within))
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
    return [Edit(path, theirs=theirs, ours=ours, within=within)]


def apply(wire: Json, edits: Iterable[Edit]) -> Json:
    """`wire` with the edits that still fit. What they touch is copied, once: it may be a neutral value's own."""
    wire = wire.copy()
    copies: dict[int, object] = {}
    for edit in edits:
        _apply_at(wire, edit.path, edit, copies)
    return wire


def _apply_at(node: Any, path: Path, edit: Edit, copies: dict[int, object]) -> None:
    """Make the edit in `node`, which is a copy, unless it no longer fits."""
    key = path[0]
    if len(path) > 1:
        _apply_within(node, key, path[1:], edit, copies)
    elif type(node) is dict and type(key) is str:
        ours = node.get(key, UNSET)
        if edit.renamed is not None:
            _rename(node, key, edit.renamed)
        elif ours is edit.ours or ours == edit.ours:
            if edit.within is None or node.get("type") == edit.within:
                node[key] = edit.theirs
                if edit.theirs is UNSET:
                    del node[key]
        elif edit.ours is UNSET and type(ours) is type(edit.theirs) is dict and "type" not in ours:
            node[key] = edit.theirs | ours  # a group of settings, to which a neutral field has since been added


def _apply_within(node: Any, step: str | int, rest: Path, edit: Edit, copies: dict[int, object]) -> None:
    if type(step) is str and type(node) is dict:
        child = node.get(step, {})
    elif step == 0 and type(node) is list and len(node) == 1:
        child = node[0]
    else:
        return
    if type(child) is dict or type(child) is list:
        if id(child) not in copies:
            child = child.copy()
            copies[id(child)] = child
        was_filled = bool(child)
        _apply_at(child, rest, edit, copies)
        if child or was_filled:
            node[step] = child


def _rename(node: Json, key: str, new_key: str) -> None:
    """The key keeps its place."""
    items = [(new_key if name == key else name, value) for name, value in node.items()]
    node.clear()
    node.update(items)


def restore(wire: Json, residue: Residue | None) -> Json:
    """What our encoder wrote, as the provider had written it."""
    if residue is None or not (residue.unmapped or residue.spelling):
        return wire
    return apply(wire, residue.unmapped + residue.spelling)


def restore_envelope(wire: Json, residue: Residue | None) -> Json:
    return wire if residue is None or not residue.envelope else apply(wire, residue.envelope)


def leftover(value: Holder, key: str) -> Any:
    """What the provider wrote under a key that has no neutral field, or UNSET."""
    if (residue := value.residue) is not None:
        for edit in residue.unmapped + residue.spelling:
            if edit.path[-1] == key:
                return edit.theirs
    return UNSET


def without(value: Held, key: str) -> Held:
    """`value` with no memory of that wire key. It is the same object if it had none."""
    if (residue := value.residue) is None:
        return value
    for edit in residue.unmapped + residue.spelling:
        if _is_about(edit, key):
            unmapped, spelling = _others(residue.unmapped, key), _others(residue.spelling, key)
            return value.replace(residue=residue.replace(unmapped=unmapped, spelling=spelling))
    return value


def _is_about(edit: Edit, key: str) -> bool:
    return edit.path[-1] == key or edit.renamed == key


def _others(edits: tuple[Edit, ...], key: str) -> tuple[Edit, ...]:
    return tuple(edit for edit in edits if not _is_about(edit, key))
