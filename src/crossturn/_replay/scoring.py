"""Calls the user's scoring function, and checks what it gives."""

import math
from collections.abc import Callable, Mapping
from typing import SupportsFloat, TypeAlias

from crossturn._errors import InputError
from crossturn._model.message import Message

Scorer: TypeAlias = Callable[[Message, Message], float | Mapping[str, float | None] | None]


def scores_of(score: Scorer, recorded: Message, replayed: Message, place: str) -> dict[str, float]:
    try:
        given = score(recorded, replayed)
    except Exception as error:
        raise InputError(f"the scoring function failed on {place}: {type(error).__name__}: {error}") from error
    by_name = given if isinstance(given, Mapping) else {"score": given}
    scores = {str(name): value for name, value in by_name.items() if value is not None}
    for value in scores.values():
        if not (isinstance(value, SupportsFloat) and math.isfinite(value)):
            raise InputError(f"the scoring function gave {value!r:.80} for {place}, and a score is a finite number")
    return {name: float(value) for name, value in scores.items()}
