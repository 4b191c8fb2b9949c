"""What a run would send and cost, worked out without sending anything."""

from collections.abc import Container, Sequence
from itertools import accumulate
from typing import Any

from crossturn._mapping.calls import encode_request
from crossturn._model.blocks import Thinking
from crossturn._model.message import Message, Usage
from crossturn._model.options import Options, with_options
from crossturn._model.tokens import estimate_tokens
from crossturn._model.value import Value
from crossturn._replay.choosing import Recording, Turn
from crossturn._replay.planning import Job, Target
from crossturn._replay.prices import cost_of, counted
from crossturn._replay.running import losses_in
from crossturn._replay.summary import total


class Estimate(Value, frozen=True, omit_defaults=False):
    """One model's share of a run."""

    provider: str
    model: str
    requests: list[tuple[str, int, int]]
    """Those that would be sent: the conversation, the turn's number and its input tokens."""
    reused: int
    """The turns that need no request, since their answer is stored or shared."""
    usage: Usage
    cost: float | None
    """In US dollars, with nothing read from a cache; `None` if the price is unknown."""
    losses: dict[str, str]


def estimate(jobs: Sequence[Job], answered: Container[str], options: dict[str, Any]) -> list[Estimate]:
    by_model: dict[tuple[str, str], list[Job]] = {}
    for job in jobs:
        by_model.setdefault(job.target.identity, []).append(job)
    return [_estimate(each, answered, options) for each in by_model.values()]


def _estimate(jobs: list[Job], answered: Container[str], options: dict[str, Any]) -> Estimate:
    target = jobs[0].target
    turns = list({job.key: job.turn for job in jobs if job.key not in answered}.values())
    last_turns = {turn.recording: turn for turn in turns}
    sizes = {recording: _history_sizes(recording, target) for recording in last_turns}
    usages = [Usage(sizes[turn.recording][turn.position], _output_size(turn, options)) for turn in turns]
    losses: dict[str, str] = {}
    for turn in last_turns.values():  # its history holds all the earlier ones
        losses |= _losses(turn, target, options)
    return Estimate(
        *target.identity,
        requests=[(t.recording.name, t.number, usage.input_tokens) for t, usage in zip(turns, usages, strict=True)],
        reused=len(jobs) - len(turns),
        usage=sum(usages, Usage()),
        # Request by request, since a long one may have a higher price for each token.
        cost=total([cost_of(usage, target.model, target.provider, target.url) for usage in usages]) if turns else 0.0,
        losses=losses,
    )


def _history_sizes(recording: Recording, target: Target) -> list[int]:
    """For each position, the tokens of a request that ends before it."""

    def size(message: Message) -> int:
        foreign = (each for each in message.content if type(each) is Thinking and each.issuer != target.provider.name)
        return estimate_tokens(message) - estimate_tokens(foreign)

    setup = estimate_tokens(recording.request.replace(messages=(), tools=recording.tools))
    return list(accumulate(map(size, recording.request.messages), initial=setup))


def _output_size(turn: Turn, options: dict[str, Any]) -> int:
    """The new answer is taken to be as long as the recorded one."""
    recorded = turn.recorded()
    usage = counted(recorded)
    size = max(usage.output_tokens if usage else 0, estimate_tokens(recorded))
    return min(size, _options_for(turn, options).max_tokens or size)


def _losses(turn: Turn, target: Target, options: dict[str, Any]) -> dict[str, str]:
    request = turn.history().replace(tools=turn.recording.tools, options=_options_for(turn, options))
    return losses_in(encode_request(request, target.provider, model=target.model).changes)


def _options_for(turn: Turn, options: dict[str, Any]) -> Options:
    given = {name: value for name, value in options.items() if name in Options.__struct_fields__}
    return with_options(turn.recording.request.options, given)
