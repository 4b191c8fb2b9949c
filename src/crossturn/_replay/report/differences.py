"""Finds the words in which two texts differ, and the calls that are to be compared."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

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
    only_old, only_new = _unmatched(old, new, range(start, len(old) - end), range(start, len(new) - end))
    if len(only_old) + len(only_new) > (1 - _LEAST_ALIKE) * (len(old) + len(new)):
        return None
    return only_old, only_new


def _unmatched(old: list[str], new: list[str], old_span: range, new_span: range) -> tuple[set[int], set[int]]:
    """Long spans are matched by line, and then the lines that changed by word."""
    by_line = max(len(old_span), len(new_span)) > _MOST_COMPARED
    old_cuts, new_cuts = _cuts(old, old_span, by_line), _cuts(new, new_span, by_line)
    if max(len(old_cuts), len(new_cuts)) > _MOST_COMPARED + 1:
        return set(old_span), set(new_span)
    matcher = SequenceMatcher(None, _pieces(old, old_cuts), _pieces(new, new_cuts))
    only_old: set[int] = set()
    only_new: set[int] = set()
    for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if action == "equal":
            continue
        spans = range(old_cuts[old_start], old_cuts[old_end]), range(new_cuts[new_start], new_cuts[new_end])
        is_short = max(map(len, spans)) <= _MOST_COMPARED
        removed, added = _unmatched(old, new, *spans) if by_line and is_short else spans
        only_old.update(removed)
        only_new.update(added)
    return only_old, only_new


def _cuts(words: list[str], span: range, by_line: bool) -> list[int]:
    """Where each word or line begins, and where the last ends."""
    return [*(at for at in span if not by_line or at == span.start or "\n" in words[at - 1]), span.stop]


def _pieces(words: list[str], cuts: list[int]) -> list[tuple[str, ...]]:
    return [tuple(words[start:end]) for start, end in pairwise(cuts)]


def _shared_start(old: list[str], new: list[str]) -> int:
    shortest = min(len(old), len(new))
    return next((index for index in range(shortest) if old[index] != new[index]), shortest)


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
