"""The backend's own replies, which take the place of a client's copies of them."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from crossturn._bridge.store import Store
from crossturn._bridge.turns import Past, Turn, turn_of, turns_in
from crossturn._model.blocks import File, Image, Text, ToolCall
from crossturn._model.message import Message
from crossturn._model.residue import marks_of, with_marks


class _Kept(NamedTuple):
    messages: tuple[Message, ...]
    """One reply, after any assistant messages that it continued."""
    turn: Turn
    """Its keys."""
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
    unfinished: tuple[Message, ...] = ()
    """The assistant messages at the end, as the client has them. It will take the reply for more of the same turn."""
    restored: tuple[Message, ...] = ()
    """The same, as they are sent."""


class Replies:
    def __init__(self, most_bytes: int) -> None:
        self._store: Store[_Kept] = Store(most_bytes)
        self._numbers = map(str, count())

    def restore(self, messages: Sequence[Message]) -> History:
        turns, past = turns_in(messages)
        found = self._find(turns)
        sent: list[Message] = []
        position, ids, own = 0, dict[str, str](), tuple[Message, ...]()
        for turn, kept in zip(turns, found, strict=True):
            sent += _answering(messages[position : turn.start], ids)
            own, ids, position = tuple(messages[turn.start : turn.end]), {}, turn.end
            if kept is not None:
                own = _with_marker_of(own, kept.messages)
                ids = _renamed_ids(turn.calls, own)
            sent += own
        sent += _answering(messages[position:], ids)
        numbers = [None, None, *(kept and kept.number for kept in found[-2:])]
        if turns and position == len(messages):
            return History(tuple(sent), turns[-1].before, numbers[-2], tuple(messages[turns[-1].start :]), own)
        return History(tuple(sent), past, numbers[-1])

    def _find(self, turns: list[Turn]) -> list[_Kept | None]:
        found: list[_Kept | None] = []
        for turn in reversed(turns):
            later = found[-1] if found else None
            kept = self._store.get(later.previous) if later and later.previous else None
            if kept is None or kept.turn.loose != turn.loose:
                candidates = map(self._store.get, (turn.exact, turn.lasting, turn.loose))
                kept = next((each for each in candidates if each and each.messages), None)
            found.append(kept)
        return found[::-1]

    def keep(self, history: History, seen: Message, reply: Message) -> None:
        """`seen` is what the client reads of `reply`."""
        copy = (*history.unfinished, seen)
        turn = turn_of(copy, 0, len(copy), history.before)._replace(calls=[])
        kept = _Kept((*history.restored, reply), turn, next(self._numbers), history.previous)
        keys: list[str | int] = [kept.number, turn.exact, turn.loose]
        if turn.lasting is not None:
            other = self._store.get(turn.lasting)
            if other is None or (other.messages and other.turn.loose == turn.loose):
                keys.append(turn.lasting)
            else:  # the id only looked random: another conversation has it too, so it must find neither
                self._store.put([turn.lasting], kept._replace(messages=()))
        self._store.put(keys, kept)


def _renamed_ids(calls: list[ToolCall], own: Sequence[Message]) -> dict[str, str]:
    """The backend's ids, where the client has others. Some formats carry none, and the client makes them up."""
    if not calls:
        return {}
    pairs = zip(calls, [call for message in own for call in message.tool_calls], strict=False)
    return {theirs.id: ours.id for theirs, ours in pairs if theirs.id != ours.id}


def _answering(messages: Sequence[Message], ids: dict[str, str]) -> Sequence[Message]:
    if not ids:
        return messages
    return [each.replace(tool_call_id=ids.get(each.tool_call_id or "", each.tool_call_id)) for each in messages]


def _with_marker_of(copy: Sequence[Message], own: tuple[Message, ...]) -> tuple[Message, ...]:
    """A cache marker that the client put in its copy goes to the end of the turn."""
    lifetimes = [marks_of(block).cache for message in copy for block in message.content if marks_of(block).cache]
    if not lifetimes:
        return own
    *blocks, last = own[-1].content or (None,)
    if not isinstance(last, Text | ToolCall | Image | File):
        return own
    return *own[:-1], own[-1].replace(content=(*blocks, with_marks(last, cache=lifetimes[-1])))
