"""Ids for the calls and results of files that have none."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import count

from crossturn import Message, ToolCall


def paired(messages: Iterable[Message]) -> tuple[Message, ...]:
    """The messages, with an id on each call whose `id` is empty and each result whose `tool_call_id` is.

    A result answers the first waiting call of its `tool_name` or, if it names none, the first of all. Ids count the
    calls from the start, so they are the same at every reading, and stay so when the file grows.
    """
    messages = list(messages)
    call_ids = {block.id for message in messages for block in message.content if type(block) is ToolCall}
    result_ids = {message.tool_call_id for message in messages}
    fresh = (each for number in count(1) if (each := f"call_{number}") not in call_ids and each not in result_ids)
    waiting = _Waiting()
    for index, message in enumerate(messages):
        if message.role == "assistant":
            if index and messages[index - 1].role != "assistant":
                waiting = _Waiting()  # a call that the model has moved on from stays unanswered
            messages[index] = _with_call_ids(message, fresh)
            for call in messages[index].tool_calls:
                if call.id not in result_ids:
                    waiting.add(call)
        elif message.role == "tool" and not (message.tool_call_id and message.tool_call_id in call_ids):
            # An id that no call has can only be that of a call which was saved without it.
            call_id = waiting.take(message.tool_name) if not message.tool_call_id or "" in call_ids else None
            messages[index] = message.replace(tool_call_id=call_id or message.tool_call_id or next(fresh))
    return tuple(messages)


def _with_call_ids(message: Message, fresh: Iterator[str]) -> Message:
    content = (
        block.replace(id=next(fresh)) if type(block) is ToolCall and not block.id else block
        for block in message.content
    )
    return message.replace(content=tuple(content))


class _Waiting:
    """The ids of the calls that have no result yet, in order: by name, and all of them under `None`."""

    def __init__(self) -> None:
        self._queues: defaultdict[str | None, deque[str]] = defaultdict(deque)
        self._answered: set[str] = set()

    def add(self, call: ToolCall) -> None:
        self._queues[call.name].append(call.id)
        self._queues[None].append(call.id)

    def take(self, name: str | None) -> str | None:
        queue = self._queues[name or None]
        while queue:
            if (call_id := queue.popleft()) not in self._answered:
                self._answered.add(call_id)
                return call_id
        return None
