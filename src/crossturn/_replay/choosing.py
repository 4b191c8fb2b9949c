"""Finds the turns of recorded conversations, and chooses among them."""

import heapq
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cached_property, reduce
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple, TypeAlias

from crossturn._errors import InputError
from crossturn._json import digest
from crossturn._model.message import Message, Usage
from crossturn._model.pieces import joined
from crossturn._model.request import Conversation, Request, ServerTool, Tool, as_request
from crossturn._prepare.tools import stub_tools
from crossturn._wire.origin import with_lost_prefix

Conversations: TypeAlias = Conversation | Iterable[Conversation] | Mapping[str, Conversation]
ToolSet: TypeAlias = tuple[Tool | ServerTool, ...]


class Recording:
    """A conversation, and the tools that its turns are asked with."""

    def __init__(self, name: str, request: Request, tools: ToolSet | None) -> None:
        self.name, self.request = name, request
        # A transcript often lacks its tool definitions. The calls in it tell their names and arguments.
        stubs = stub_tools(request.messages)
        self.tools: ToolSet = (request.tools or stubs) if tools is None else tools
        self.has_made_up_tools = bool(stubs) and self.tools == stubs

    @cached_property
    def messages_to_send(self) -> tuple[Message, ...]:
        if self.has_made_up_tools:  # no recorded turn was made under them
            return tuple(map(with_lost_prefix, self.request.messages))
        return self.request.messages

    def turns(self) -> Iterator["Turn"]:
        pairs = enumerate(pairwise(self.request.messages), 1)
        starts = (index for index, (before, each) in pairs if _is_reply(each) and before.role != "assistant")
        return (Turn(self, number, index) for number, index in enumerate(starts, 1))


class Turn(NamedTuple):
    """One time that a model was asked."""

    recording: Recording
    number: int
    position: int
    """Where its answer begins in the messages."""

    def __str__(self) -> str:
        return f"turn {self.number} of conversation {self.recording.name}"

    def history(self) -> Request:
        return self.recording.request.replace(messages=self.recording.messages_to_send[: self.position])

    def prompt(self) -> tuple[Message, ...]:
        """The messages since the turn before, in which each result names its tool."""
        messages, start = self.recording.request.messages, self.position
        while start and messages[start - 1].role != "assistant":
            start -= 1
        names = {call.id: call.name for call in messages[start - 1].tool_calls} if start else {}
        return tuple(
            each.replace(tool_name=names[each.tool_call_id]) if each.tool_call_id in names else each
            for each in messages[start : self.position]
        )

    def recorded(self) -> Message:
        messages, end = self.recording.request.messages, self.position + 1
        while end < len(messages) and _is_reply(messages[end]):
            end += 1
        parts = messages[self.position : end]
        if len(parts) == 1:
            return parts[0]
        # The records of one reply each repeat its usage.
        usages = {each.id or index: each.usage for index, each in enumerate(parts) if each.usage}
        usage = sum(usages.values(), Usage()) if usages else None
        return reduce(joined, parts).replace(stop_reason=parts[-1].stop_reason, usage=usage)


def _is_reply(message: Message) -> bool:
    return message.role == "assistant" and not message.injected


def named(conversations: Conversations) -> Iterator[tuple[str, Request]]:
    """One conversation or many, each with its name. Those that have none are numbered from 1."""
    pairs: Iterable[tuple[object, Any]]
    if isinstance(conversations, Mapping):
        pairs = conversations.items()
    elif isinstance(conversations, str | bytes) or not isinstance(conversations, Iterable):
        pairs = [(1, conversations)]
    else:
        rest = iter(conversations)
        first = list(islice(rest, 1))
        is_one = bool(first) and isinstance(first[0], Message)
        pairs = [(1, [*first, *rest])] if is_one else enumerate(chain(first, rest), 1)
    for name, conversation in pairs:
        request = as_request(conversation)
        for index, message in enumerate(request.messages):
            if not isinstance(message, Message):
                found = type(message).__name__
                raise InputError(f"conversation {name}: expected a Message, got {found}", f"$.messages[{index}]")
        yield str(name), request


class Choice(NamedTuple):
    """Which turns to replay. The fields apply in their order."""

    numbers: Container[int] | None = None
    """In each conversation, counted from 1."""
    sample: int | None = None
    seed: int = 0
    limit: int | None = None

    def among(self, recordings: Iterable[Recording]) -> list[Turn]:
        """Only the conversations that have a chosen turn stay in memory, and a limit ends the reading."""
        self._validate()
        places: Iterable[tuple[int, int, Turn]] = (
            (order, turn.number, turn)
            for order, recording in enumerate(recordings)
            for turn in recording.turns()
            if self.numbers is None or turn.number in self.numbers
        )
        if self.sample is not None:
            # Each turn draws its own lot, so a larger sample holds the smaller one, which is already paid for.
            places = sorted(heapq.nsmallest(self.sample, places, key=lambda place: digest([self.seed, *place[:2]])))
        return [turn for _, _, turn in islice(places, self.limit)]

    def _validate(self) -> None:
        if self.numbers is not None and (isinstance(self.numbers, str) or not isinstance(self.numbers, Container)):
            raise InputError(f"turns is a range, a list or a set of numbers, got {self.numbers!r:.80}")
        for name, count in (("sample", self.sample), ("limit", self.limit)):
            if count is not None:
                need_count(name, count)


def need_count(name: str, count: object) -> None:
    if type(count) is not int or count < 1:
        raise InputError(f"{name} must be at least 1, got {count!r:.80}")
