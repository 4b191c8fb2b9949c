"""The backend's own replies, which take the place of a client's copies of them."""

from collections import deque
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from crossturn._bridge.store import Store
from crossturn._bridge.turns import Past, Turn, turn_of, turns_in
from crossturn._model.blocks import File, Image, Text, ToolCall
from crossturn._model.message import Message
from crossturn._model.residue import with_marks


class _Kept(Struct):
    messages: tuple[Message, ...]
    """One reply, after any assistant messages that it continued."""
    ids: tuple[str, ...]
    """Of their calls."""
    conversation: int
    """The hash of all that was said, up to its end."""
    number: str
    previous: str | None
    """The number of the turn that was restored before it. Two conversations may begin alike and get replies that
    read alike, and each has to go on with its own."""


class History(NamedTuple):
    """A client's messages, and what it takes to keep the reply to them."""

    messages: tuple[Message, ...]
    """With the backend's replies in them."""
    before: Past
    previous: str | None
    unfinished: Sequence[Message] = ()
    """The assistant messages at the end, as the client has them. It will take the reply for more of the same turn."""
    restored: Sequence[Message] = ()
    """The same, as they are sent."""


class Replies:
    def __init__(self, most_bytes: int) -> None:
        self._store: Store[_Kept] = Store(most_bytes)
        self._numbers = map(str, count())

    def restore(self, messages: Sequence[Message]) -> History:
        turns, past = turns_in(messages)
        sent, following = list(messages), len(messages)
        found: list[_Kept | None] = []
        # From the end, where a turn is easiest to tell from its like. It also leaves the earlier indexes as they are.
        for turn in reversed(turns):
            found.append(kept := self._find(turn, found[-1] if found else None))
            if kept is not None:
                if turn.ids != kept.ids:
                    sent[turn.end : following] = _answering(sent[turn.end : following], turn.ids, kept.ids)
                sent[turn.start : turn.end] = _marked(kept.messages, turn.marker) if turn.marker else kept.messages
            following = turn.start
        last, before_last, *_ = (*(kept.number if kept else None for kept in found[:2]), None, None)
        if not turns or turns[-1].end < len(messages):
            return History(tuple(sent), past, last)
        unfinished = messages[turns[-1].start :]
        return History(tuple(sent), past, before_last, unfinished, found[0].messages if found[0] else unfinished)

    def _find(self, turn: Turn, later: _Kept | None) -> _Kept | None:
        if later is not None and (kept := self._store.get(later.previous)) and kept.conversation == turn.after.whole:
            return kept
        candidates = map(self._store.get, (turn.exact, turn.after.recent, turn.after.whole))
        return next((kept for kept in candidates if kept and kept.messages), None)

    def keep(self, history: History, seen: Message, reply: Message) -> None:
        """`seen` is what the client reads of `reply`."""
        copy, own = (*history.unfinished, seen), (*history.restored, reply)
        turn = turn_of(copy, 0, len(copy), history.before)
        ids = tuple(call.id for message in own for call in message.tool_calls)
        kept = _Kept(own, ids, turn.after.whole, next(self._numbers), history.previous)
        keys: list[str | int] = [kept.number, turn.exact, turn.after.whole]
        if (recent := turn.after.recent) is not None:
            other = self._store.get(recent)
            if other is None or (other.messages and other.conversation == kept.conversation):
                keys.append(recent)
            else:  # the id only looked random: another conversation has it too, so it must find neither
                self._store.put([recent], replace(kept, messages=()))
        self._store.put(keys, kept)


def _answering(messages: list[Message], theirs: Sequence[str], ours: Sequence[str]) -> list[Message]:
    """Results with the backend's ids. Some formats carry none, and the client makes up its own, not always unique."""
    waiting: dict[str | None, deque[str]] = {}
    for given, own in zip(theirs, ours, strict=False):
        waiting.setdefault(given, deque()).append(own)
    return [
        each.replace(tool_call_id=ids.popleft()) if (ids := waiting.get(each.tool_call_id)) else each
        for each in messages
    ]


def _marked(own: tuple[Message, ...], lifetime: str) -> tuple[Message, ...]:
    """A cache marker that the client put in its copy goes to the end of the turn."""
    *blocks, last = own[-1].content or (None,)
    if not isinstance(last, Text | ToolCall | Image | File):
        return own
    return *own[:-1], own[-1].replace(content=(*blocks, with_marks(last, cache=lifetime)))
