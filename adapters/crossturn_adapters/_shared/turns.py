"""For formats whose turn is a role and a list of blocks, with tool results inside a user turn."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from crossturn import Message, Text
from crossturn.adapter import Json, Piece, Reader, fold, hint, mismatch, objects, restore, restore_envelope


def plain_text(message: Message) -> str | None:
    """The message's text, where a bare string says all that its content does."""
    if len(message.content) != 1 or type(block := message.content[0]) is not Text:
        return None
    if block.residue is not None or block.citations:
        return None
    residue = message.residue
    return None if residue is not None and (residue.unknown or hint(message, "list")) else block.text


def message_of(reader: Reader, role: Any, pieces: list[Any], listed: bool = False) -> Message:
    """A message from decoded wire blocks. `listed` says that they came as a list where a string would have done."""
    content, residue = fold(reader, pieces)
    message = Message(role, content, provider=reader.issuer if role == "assistant" else None, residue=residue)
    if listed and reader.exact and plain_text(message) is not None:
        return reader.hinted(message, list=True)
    return message


def read_string_or_list(
    reader: Reader, wire: Json, key: str, role: str, read_block: Callable[[Reader, Json], Piece]
) -> Message:
    """A message from a field that holds a string or a list of blocks."""
    content = wire.get(key)
    if type(content) is str:
        return message_of(reader, role, [Text(content)] if content else [])
    if type(content) not in (list, tuple):
        raise mismatch(wire, key, "a string or a list")
    return message_of(reader, role, [read_block(reader, each) for each in objects(wire, key)], listed=True)


def leading_system(messages: Sequence[Message]) -> int:
    """How many system messages open a conversation."""
    for index, message in enumerate(messages):
        if message.role != "system":
            return index
    return len(messages)


class TurnReader:
    """Splits wire turns into messages, and notes how they were grouped."""

    def __init__(self, reader: Reader, key: str, messages: list[Message], results_lead: bool) -> None:
        self.reader, self.key, self.messages, self.results_lead = reader, key, messages, results_lead

    def add(self, index: int, wire: Json, role: str, our_role: str, pieces: list[Any], listed: bool = False) -> None:
        """`pieces` are the turn's decoded blocks, among which a Message is a tool result."""
        reader, messages, first = self.reader, self.messages, len(self.messages)
        if len(pieces) == 1 and type(pieces[0]) is Message:
            messages.append(pieces[0])
        elif len(pieces) == 1 or Message not in map(type, pieces):
            messages.append(message_of(reader, role, pieces, listed))
        else:
            self._add_results(pieces)
            reader.places += [index] * (len(messages) - first - 1)
        reader.places.append(index)
        if reader.exact and first and self._would_join(messages[first - 1].role, messages[first].role):
            messages[first] = reader.hinted(messages[first], split=True)
        if len(wire) != 2 or wire.get("role") != our_role or self.key not in wire:
            message = messages[first]
            ours = {"role": our_role, self.key: wire.get(self.key) or []}
            keep = reader.keep_envelope if message.role == "tool" else reader.keep
            messages[first] = keep(message, wire, ours)

    def _would_join(self, before: str, role: str) -> bool:
        if self.reader.provider.alternates:
            return before == role or (before, role) == ("tool", "user")
        return before == role == "tool"

    def _add_results(self, pieces: list[Any]) -> None:
        reader = self.reader
        positions = [position for position, piece in enumerate(pieces) if type(piece) is not Message]
        self.messages += [piece for piece in pieces if type(piece) is Message] if positions else pieces
        if positions:
            rest = reader.hinted(message_of(reader, "user", [pieces[at] for at in positions]), joined=True)
            if positions[0] < len(pieces) - len(positions):
                notes = {"before_results": True} if self.results_lead else {"positions": positions}
                rest = reader.hinted(rest, **notes)
            self.messages.append(rest)


def write_turns(
    messages: Iterable[Message],
    key: str,
    assistant: str,
    write_blocks: Callable[[Message], list[Json]],
    write_result: Callable[[Message], Json],
    *,
    strings: bool = False,
    joins: bool = False,
) -> list[Json]:
    """Wire turns. `strings` writes a lone text as a string; `joins` puts a user's words in the turn of the results."""
    turns: list[Json] = []
    results: list[Json] | None = None
    for message in messages:
        role, residue = message.role, message.residue
        if role == "tool":
            if results is None or (residue is not None and hint(message, "split")):
                results = []
                turns.append(restore_envelope({"role": "user", key: results}, residue))
            results.append(write_result(message))
            continue
        if (
            results is not None
            and role == "user"
            and (hint(message, "joined") or (joins and not hint(message, "split")))
        ):
            positions = iter(hint(message, "positions") or ())
            for block in write_blocks(message):
                results.insert(next(positions, len(results)), block)
        else:
            text = plain_text(message) if strings else None
            turn = {
                "role": assistant if role == "assistant" else role,
                key: write_blocks(message) if text is None else text,
            }
            turns.append(turn if residue is None else restore(turn, residue))
        results = None
    return turns
