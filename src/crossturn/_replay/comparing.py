"""A recorded turn beside a new one, and what counts as agreement."""

import json
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

from crossturn._model.blocks import File, Image, ToolCall
from crossturn._model.message import Message
from crossturn._model.value import Value

Outcome: TypeAlias = Literal["answered", "empty", "cut_off", "refused", "failed"]
Verdict: TypeAlias = Literal[
    "other_tools", "empty", "cut_off", "refused", "failed", "other_arguments", "same_calls", "both_text"
]
"""In the order in which they deserve a reader's attention."""
AGREEING: tuple[Verdict, ...] = ("same_calls", "both_text")


class ReplayedTurn(Value, frozen=True):
    """A recorded assistant turn, and what another model said in its place."""

    index: int
    """Where the turn begins in the conversation's messages."""
    recorded: Message
    """A turn that was recorded as several messages is one here."""
    replayed: Message | None = None
    error: str | None = None
    """Why there is no `replayed`. A resumed run tries such a turn again."""
    conversation: str = "1"
    """The conversation's name."""
    number: int = 1
    """Which of the conversation's assistant turns it is, from 1."""
    provider: str = ""
    model: str = ""
    """The model that was asked."""
    prompt: tuple[Message, ...] = ()
    """The messages since the turn before."""
    made_up_tools: bool = False
    """The recording has no tool definitions, so the model was given some that were made from its calls."""
    seconds: float | None = None
    """From the request to the end of the reply, without our waits for a rate limit."""
    cost: float | None = None
    """In US dollars, at list prices; `None` if the price or the tokens are unknown."""
    recorded_cost: float | None = None
    losses: dict[str, str] = {}
    """What the request lost in translation: the reason for each code."""
    scores: dict[str, float] = {}

    @property
    def outcome(self) -> Outcome:
        if self.replayed is None:
            return "failed"
        if self.replayed.stop_reason in ("refusal", "content_filter"):
            return "refused"
        if self.replayed.stop_reason == "length":
            return "cut_off"
        has_media = any(isinstance(block, Image | File) for block in self.replayed.content)
        return "answered" if self.replayed.text.strip() or self.replayed.tool_calls or has_media else "empty"

    @property
    def same_tools(self) -> bool:
        """Whether both called the same tools, as often, in any order. Only a whole answer can agree."""
        return self.outcome == "answered" and _names(self.recorded.tool_calls) == _names(self.new_calls)

    @property
    def same_arguments(self) -> bool:
        return self.same_tools and same_calls(self.recorded.tool_calls, self.new_calls)

    @property
    def new_calls(self) -> list[ToolCall]:
        return self.replayed.tool_calls if self.replayed else []

    @property
    def verdict(self) -> Verdict:
        if (outcome := self.outcome) != "answered":
            return outcome
        if not self.same_tools:
            return "other_tools"
        if not self.new_calls:
            return "both_text"
        return "same_calls" if self.same_arguments else "other_arguments"


def side_by_side(turns: Iterable[ReplayedTurn]) -> list[list[ReplayedTurn]]:
    """For each recorded turn, every model's answer to it."""
    groups: dict[tuple[str, int], list[ReplayedTurn]] = {}
    for turn in turns:
        groups.setdefault((turn.conversation, turn.index), []).append(turn)
    return list(groups.values())


def _names(calls: list[ToolCall]) -> list[str]:
    return sorted(call.name for call in calls)


def same_calls(ours: list[ToolCall], theirs: list[ToolCall]) -> bool:
    return sorted(map(call_key, ours)) == sorted(map(call_key, theirs))


def call_key(call: ToolCall) -> tuple[str, str]:
    return call.name, canonical(call.arguments)


def canonical(value: Any, indent: int | None = None) -> str:
    """JSON in which the order of keys has no say, and 2.0 is 2: some providers have only one kind of number."""
    plain = json.loads(json.dumps(value), parse_float=_number)
    return json.dumps(plain, sort_keys=True, ensure_ascii=False, indent=indent)


def _number(text: str) -> int | float:
    number = float(text)
    return int(number) if number.is_integer() else number
