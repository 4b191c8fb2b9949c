"""Finds the words in which two texts differ, and the calls that are to be compared."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from crossturn._model.blocks import ToolCall
from crossturn._replay.comparing import call_key

_WORD = re.compile(r"\w+ ?|\s+|. ?")
_MOST_COMPARED = 600
"""Matching takes more than linear time. More words than this are compared by line, and more lines not at all."""
_LEAST_ALIKE = 0.4
"""With less in common, the matches are chance words, and marks around them would only be noise."""


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


def differing(old: list[str], new: list[str]) -> tuple[set[int], set[int]] | None:
    """The indices of the words that only one side has, or `None` if the texts are unrelated."""
    # A word that only gained the space after it has not changed, unless nothing else has.
    bare_old, bare_new = ([word.removesuffix(" ") for word in side] for side in (old, new))
    if bare_old != bare_new:
        old, new = bare_old, bare_new
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    only_old, only_new = set(range(start, len(old) - end)), set(range(start, len(new) - end))
    by_line = max(len(only_old), len(only_new)) > _MOST_COMPARED
    old_units, new_units = (_units(side, start, len(side) - end, by_line) for side in (old, new))
    if max(len(old_units), len(new_units)) <= _MOST_COMPARED:
        old_texts = ["".join(old[index] for index in unit) for unit in old_units]
        new_texts = ["".join(new[index] for index in unit) for unit in new_units]
        for old_start, new_start, size in SequenceMatcher(None, old_texts, new_texts).get_matching_blocks():
            only_old.difference_update(*old_units[old_start : old_start + size])
            only_new.difference_update(*new_units[new_start : new_start + size])
    if len(only_old) + len(only_new) > (1 - _LEAST_ALIKE) * (len(old) + len(new)):
        return None
    return only_old, only_new


def _shared_start(old: list[str], new: list[str]) -> int:
    shortest = min(len(old), len(new))
    return next((index for index in range(shortest) if old[index] != new[index]), shortest)


def _units(words: list[str], start: int, end: int, by_line: bool) -> list[list[int]]:
    units: list[list[int]] = []
    for index in range(start, end):
        if units and by_line and "\n" not in words[index - 1]:
            units[-1].append(index)
        else:
            units.append([index])
    return units


def paired(old: Sequence[ToolCall], new: Sequence[ToolCall]) -> dict[int, int]:
    """For a new call's index, that of the recorded call: an equal one, or else the next of the same tool."""
    pairs: dict[int, int] = {}
    for key in (call_key, lambda call: call.name):
        taken = set(pairs.values())
        free: dict[object, list[int]] = {}
        for index in reversed(range(len(old))):
            if index not in taken:
                free.setdefault(key(old[index]), []).append(index)
        for index, call in enumerate(new):
            if index not in pairs and (candidates := free.get(key(call))):
                pairs[index] = candidates.pop()
    return pairs
