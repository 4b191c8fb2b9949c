"""The model's turns in a client's history, each with the keys by which it can be known again.

A client may hand back no more of a turn than its text and its calls, respelled. So a turn is known by what it *says*,
together with something that no other conversation has. Its keys, from the surest:

1. Everything before it, and its call ids or, if it has none, its reasoning.
2. The last call id that looks random, and everything since. This one outlasts a new system prompt or a trimmed history.
3. Everything before it. Some clients drop ids and reasoning.

The hashes are Python's own. They are quick, seeded anew in each process, and never leave it.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from crossturn._json import same_when_equal
from crossturn._model.blocks import File, Image, Reminder, Text, Thinking, ToolCall
from crossturn._model.message import Message
from crossturn._model.residue import marks_of

# Some servers count their calls: `call_0`, `call_20250101`, `functions.read:0`.
_RANDOM = re.compile(r"[A-Za-z0-9]{16}|(?<![A-Za-z0-9])(?![0-9]+(?![A-Za-z0-9])|[a-z]+(?![A-Za-z0-9]))[A-Za-z0-9]{8}")


class Past(NamedTuple):
    """Hashes of the messages before some point."""

    whole: int = 0
    recent: int | None = None
    """Of those from the last random call id on."""

    def followed_by(self, said: object) -> "Past":
        return Past(hash((self.whole, said)), None if self.recent is None else hash((self.recent, said)))


class Turn(NamedTuple):
    """Assistant messages in a row, `messages[start:end]`. Clients cut one reply into several."""

    start: int
    end: int
    calls: list[ToolCall]
    before: Past
    exact: int
    lasting: int | None
    loose: int

    @property
    def after(self) -> Past:
        return Past(self.loose, self.lasting)


def turn_of(messages: Sequence[Message], start: int, end: int, before: Past) -> Turn:
    texts, thoughts, calls, others = [], [], [], []
    for message in messages[start:end]:
        if message.residue is not None:
            others += [repr(each.wire) for each in message.residue.unknown if each.history or each.text]
        for block in message.content:
            if type(block) is Text:
                texts.append(block.text)
            elif type(block) is ToolCall and not block.server:
                calls.append(block)
            elif type(block) is Thinking:
                thoughts.append(block.text)
            elif isinstance(block, Image | File):
                others.append(block.as_url or block.file_id or "")
    said = hash(("".join(texts).strip(), *others, *[(call.name, same_when_equal(call.arguments)) for call in calls]))
    ids = tuple([call.id for call in calls])
    loose, recent = before.followed_by(said)
    lasting = hash((ids, said)) if calls and _RANDOM.search(calls[0].id.replace(calls[0].name, "")) else recent
    return Turn(start, end, calls, before, hash((loose, ids or "".join(thoughts))), lasting, loose)


def turns_in(messages: Sequence[Message]) -> tuple[list[Turn], Past]:
    """The turns, and the past of whatever comes next."""
    turns, past, start = [], Past(), None
    for index, message in enumerate([*messages, None]):
        if message is not None and message.role == "assistant":
            start = index if start is None else start
            continue
        if start is not None:
            turns.append(turn_of(messages, start, index, past))
            past, start = turns[-1].after, None
        if message is not None:
            past = past.followed_by(_said(message))
    return turns, past


def _said(message: Message) -> tuple[object, ...]:
    """Without its cache markers, which move, and a line for the provider's accounts, which changes every time."""
    said = [
        block.text if isinstance(block, Text | Reminder) else (block.url or block.data or block.file_id)
        for block in message.content
        if isinstance(block, Text | Reminder | Image | File)
    ]
    if message.residue is not None:
        said += [repr(unknown.wire) for unknown in message.residue.unknown]
        if line := marks_of(message).tracking_line:
            said = [text and text.replace(line, "") for text in said]
    return message.role, *said
