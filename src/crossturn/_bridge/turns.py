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
from typing import Literal

from msgspec import Struct

from crossturn._json import same_when_equal
from crossturn._model.blocks import File, Image, Reminder, Text, Thinking, ToolCall
from crossturn._model.message import Message

# Some servers count their calls: `call_0`, `call_20250101`, `functions.read:0`.
_RANDOM = re.compile(r"[A-Za-z0-9]{16}|(?<![A-Za-z0-9])(?![0-9]+(?![A-Za-z0-9])|[a-z]+(?![A-Za-z0-9]))[A-Za-z0-9]{8}")
# pydantic-ai hands back reasoning that has no signature as a text of its own, in tags.
_is_only_tags = re.compile(r"<(think|thinking)>\n.*\n</\1>", re.DOTALL).fullmatch


class Past(Struct, frozen=True, gc=False):
    """Hashes of the messages before some point."""

    whole: int = 0
    recent: int | None = None
    """Of those from the last random call id on."""

    def followed_by(self, said: object) -> "Past":
        key = hash(said)
        return Past(hash((self.whole, key)), self.recent and hash((self.recent, key)))


class Turn(Struct, gc=False):
    """Assistant messages in a row, `messages[start:end]`. Clients cut one reply into several."""

    start: int
    end: int
    ids: tuple[str, ...]
    """Of its calls."""
    marker: Literal["5m", "1h"] | None
    """The client asks that it be cached."""
    before: Past
    after: Past
    """Its `recent` is the second key, and its `whole` the third."""
    exact: int
    """The first key."""


def turn_of(messages: Sequence[Message], start: int, end: int, before: Past) -> Turn:
    ids, marker, is_random = [], None, False
    texts: list[str] = []
    thoughts: list[str] = []
    others: list[object] = []
    for message in messages[start:end]:
        if message.residue is not None:
            others += [repr(each.wire) for each in message.residue.unknown if each.history or each.text]
        for block in message.content:
            if type(block) is Text:
                (thoughts if _is_only_tags(block.text) else texts).append(block.text)
            elif type(block) is ToolCall and not block.server:
                ids.append(block.id)
                others += block.namespace, block.name, same_when_equal(block.arguments)
                is_random = is_random or bool(_RANDOM.search(block.id.replace(block.name, "")))
            elif type(block) is Thinking:
                thoughts.append(block.text)
            elif isinstance(block, Image | File):
                others.append(block.url or block.data or block.file_id)
            if (residue := getattr(block, "residue", None)) is not None:
                marker = residue.marks.cache or marker
    said = hash(("".join(texts).strip(), *others))
    after = before.followed_by(said)
    if is_random:
        after = Past(after.whole, hash((said, *ids)))
    return Turn(start, end, tuple(ids), marker, before, after, hash((after.whole, *(ids or ["".join(thoughts)]))))


def turns_in(messages: Sequence[Message]) -> tuple[list[Turn], Past]:
    """The turns, and the past of the reply: what is before it, or before the turn at the end that it continues."""
    turns, past, start = [], Past(), 0
    for index, message in enumerate(messages):
        if message.role != "assistant":
            if start < index:
                turns.append(turn_of(messages, start, index, past))
                past = turns[-1].after
            past, start = past.followed_by(_said(message)), index + 1
    if start < len(messages):
        turns.append(turn_of(messages, start, len(messages), past))
    return turns, past


def _said(message: Message) -> tuple[object, ...]:
    """Without its cache markers, which move, and a line for the provider's accounts, which changes every time."""
    said: list[str | None] = [message.role]
    for block in message.content:
        if type(block) is Text or type(block) is Reminder:
            said.append(block.text)
        elif isinstance(block, Image | File):
            said.append(block.url or block.data or block.file_id)
    if message.residue is not None:
        said += [repr(unknown.wire) for unknown in message.residue.unknown]
        if line := message.residue.marks.tracking_line:
            said = [text and text.replace(line, "") for text in said]
    return tuple(said)
