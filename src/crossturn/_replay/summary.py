"""The figures by which to choose a model."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, median
from typing import get_args

from crossturn._model.message import Usage
from crossturn._model.value import Value
from crossturn._replay.comparing import Outcome, ReplayedTurn, Verdict, same_calls
from crossturn._replay.prices import counted


class Share(Value, frozen=True):
    """So many turns of so many."""

    count: int
    of: int

    @property
    def rate(self) -> float | None:
        return self.count / self.of if self.of else None


class ToolAgreement(Value, frozen=True):
    same_tool: Share
    """Of the turns that call it in the recording, those in which the model called it as often."""
    same_arguments: Share
    extra: int
    """The turns in which the model called it and the recording does not."""


class Score(Value, frozen=True):
    mean: float
    lowest: float
    highest: float
    turns: int


class Summary(Value, frozen=True):
    """How one model did. A turn that failed has no reply, and is in none of the shares."""

    provider: str
    model: str
    turns: int
    outcomes: dict[Outcome, int]
    verdicts: dict[Verdict, int]
    same_tools: Share
    """Of the turns that have calls in the recording."""
    same_arguments: Share
    text_for_text: Share
    """Of the other turns, those that the model also answered without a call."""
    by_tool: dict[str, ToolAgreement]
    counted_turns: int
    """The turns that the tokens and costs cover: those with counts on both sides, if the recording has any."""
    usage: Usage | None
    recorded_usage: Usage | None
    cost: float | None
    """In US dollars; `None` if it is unknown for any of those turns."""
    recorded_cost: float | None
    median_seconds: float | None
    p95_seconds: float | None
    scores: dict[str, Score]
    losses: dict[str, int]
    """For each code, the turns whose request had such a loss."""
    errors: dict[str, int]


def summarise(turns: Iterable[ReplayedTurn]) -> list[Summary]:
    by_model = defaultdict(list)
    for turn in turns:
        by_model[turn.provider, turn.model].append(turn)
    return [_summary(each) for each in by_model.values()]


def total(costs: Sequence[float | None]) -> float | None:
    """A sum with an unknown part is unknown."""
    known = [cost for cost in costs if cost is not None]
    return math.fsum(known) if costs and len(known) == len(costs) else None


def _summary(turns: list[ReplayedTurn]) -> Summary:
    replied = [turn for turn in turns if turn.replayed]
    with_calls = [turn for turn in replied if turn.recorded.tool_calls]
    with_counts = [turn for turn in replied if counted(turn.replayed)]
    with_counts = [turn for turn in with_counts if counted(turn.recorded)] or with_counts
    seconds = sorted(turn.seconds for turn in replied if turn.seconds is not None)
    outcomes, verdicts = Counter(turn.outcome for turn in turns), Counter(turn.verdict for turn in turns)
    return Summary(
        provider=turns[0].provider,
        model=turns[0].model,
        turns=len(turns),
        outcomes={name: outcomes[name] for name in get_args(Outcome)},
        verdicts={name: verdicts[name] for name in get_args(Verdict)},
        same_tools=_share([turn.same_tools for turn in with_calls]),
        same_arguments=Share(verdicts["same_calls"], len(with_calls)),
        text_for_text=Share(verdicts["both_text"], len(replied) - len(with_calls)),
        by_tool=_by_tool(replied),
        counted_turns=len(with_counts),
        usage=_usage(counted(turn.replayed) for turn in with_counts),
        recorded_usage=_usage(counted(turn.recorded) for turn in with_counts),
        cost=total([turn.cost for turn in with_counts]),
        recorded_cost=total([turn.recorded_cost for turn in with_counts]),
        median_seconds=median(seconds) if seconds else None,
        p95_seconds=seconds[math.ceil(0.95 * len(seconds)) - 1] if seconds else None,
        scores=_scores(replied),
        losses=dict(Counter(code for turn in turns for code in turn.losses).most_common()),
        errors=dict(Counter(turn.error for turn in turns if turn.error).most_common()),
    )


def _share(agreements: list[bool]) -> Share:
    return Share(sum(agreements), len(agreements))


def _usage(usages: Iterable[Usage | None]) -> Usage | None:
    known = [usage for usage in usages if usage]
    return sum(known, Usage()) if known else None


def _by_tool(turns: list[ReplayedTurn]) -> dict[str, ToolAgreement]:
    as_often: dict[str, list[bool]] = defaultdict(list)
    equal: dict[str, list[bool]] = defaultdict(list)
    extra: Counter[str] = Counter()
    for turn in turns:
        is_whole = turn.outcome == "answered"
        for name in dict.fromkeys(call.name for call in (*turn.recorded.tool_calls, *turn.new_calls)):
            old = [call for call in turn.recorded.tool_calls if call.name == name]
            new = [call for call in turn.new_calls if call.name == name]
            if old:
                as_often[name].append(is_whole and len(old) == len(new))
                equal[name].append(is_whole and same_calls(old, new))
            else:
                extra[name] += 1
    names = sorted({*as_often, *extra}, key=lambda name: (-len(as_often[name]), -extra[name], name))
    return {name: ToolAgreement(_share(as_often[name]), _share(equal[name]), extra[name]) for name in names}


def _scores(turns: list[ReplayedTurn]) -> dict[str, Score]:
    by_name = defaultdict(list)
    for turn in turns:
        for name, score in turn.scores.items():
            by_name[name].append(score)
    return {name: Score(fmean(scores), min(scores), max(scores), len(scores)) for name, scores in by_name.items()}
