"""For formats whose turn is a role and a list of blocks, with tool results inside a user turn."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from msgspec import field

from crossturn import Message, Text
from crossturn.adapter import Decoded, Json, Notes, Reader, fold, marks_of, mismatch, objects, restore, restore_envelope


class TurnNotes(Notes, frozen=True):
    as_list: bool = field(default=False, name="list")
    """The content was a list where a string would have done."""
    positions: list[int] | None = None
    """Where a user's blocks stood among the results of their turn."""


AS_LIST = TurnNotes(as_list=True)


def plain_text(message: Message) -> str | None:
    """The message's text, where a bare string says all that its content does."""
    if len(message.content) != 1:
        return None
    block = message.content[0]
    if type(block) is not Text or block.residue is not None or block.citations:
        return None
    if message.residue is not None and (message.residue.unknown or TurnNotes.of(message).as_list):
        return None
    return block.text


def paragraphs(text: str, lengths: list[int]) -> list[str]:
    """The pieces of these lengths that `text` was joined from or, if it has been edited since, all of it."""
    starts = [0, *accumulate(length + 2 for length in lengths)]
    pieces = [text[start : end - 2] for start, end in pairwise(starts)]
    return pieces if "\n\n".join(pieces) == text else [text]


def message_of(reader: Reader, role: Any, decoded: list[Any], listed: bool = False) -> Message:
    """A message from decoded wire blocks. `listed` says that they came as a list, in a format that has strings too."""
    content, residue = fold(reader, decoded)
    message = Message(role, content, provider=reader.issuer if role == "assistant" else None, residue=residue)
    if listed and reader.exact and len(content) == 1 and type(content[0]) is Text:
        return reader.noted(message, AS_LIST)
    return message


def read_string_or_list(
    reader: Reader,
    wire: Json,
    key: str,
    read_block: Callable[[Reader, Json], Decoded],
    role: Any,
    call_id: str | None = None,
) -> Message:
    """A user's, system or tool message from a field that holds a string or a list of blocks."""
    content = wire.get(key)
    if type(content) is str:
        return Message(role, (Text(content),) if content else (), call_id)
    if type(content) not in (list, tuple):
        raise mismatch(wire, key, "a string or a list")
    decoded = list(map(partial(read_block, reader), objects(wire, key)))
    return message_of(reader, role, decoded, listed=True).replace(tool_call_id=call_id)


def leading_system(messages: Sequence[Message]) -> int:
    """How many system messages open a conversation."""
    for index, message in enumerate(messages):
        if message.role != "system":
            return index
    return len(messages)


class TurnReader:
    """Splits wire turns into messages, and marks how they were grouped."""

    def __init__(self, reader: Reader, key: str, *, results_lead: bool = False, joins: bool = False) -> None:
        """`results_lead` if the format refuses anything before a turn's results; `joins` as for `write_turns`."""
        self._reader, self._key, self._results_lead, self._joins = reader, key, results_lead, joins
        self.messages: list[Message] = []
        self._last_role = ""

    def add_system_prompt(self, message: Message) -> None:
        self.messages.append(message)
        self._reader.places.append(-1)

    def add(self, index: int, wire: Json, role: str, our_role: str, decoded: list[Any], listed: bool = False) -> None:
        """Among the turn's `decoded` blocks, a Message is a tool result. We would write the role as `our_role`."""
        for each in decoded:
            if type(each) is Message:
                self._add_results(index, wire, our_role, decoded)
                return
        self.add_message(index, wire, our_role, message_of(self._reader, role, decoded, listed))

    def add_message(self, index: int, wire: Json, our_role: str, message: Message) -> None:
        """Add a turn that is one message."""
        reader, role = self._reader, message.role
        message = reader.keep(message, wire, {"role": our_role, self._key: wire.get(self._key) or []})
        if self._joins and (role == self._last_role or (self._last_role, role) == ("tool", "user")):
            message = reader.marked(message, own_turn=True)
        if role == "system":
            message = reader.marked(message, in_place=True)
        self.messages.append(message)
        reader.places.append(index)
        self._last_role = role

    def _add_results(self, index: int, wire: Json, our_role: str, decoded: list[Any]) -> None:
        reader = self._reader
        messages = decoded if len(decoded) == 1 else self._results_first(decoded)
        messages[0] = reader.keep_envelope(messages[0], wire, {"role": our_role, self._key: wire[self._key]})
        if self._last_role == "tool":
            messages[0] = reader.marked(messages[0], own_turn=True)
        for message in messages:
            self.messages.append(message)
            reader.places.append(index)
        self._last_role = messages[-1].role

    def _results_first(self, decoded: list[Any]) -> list[Message]:
        results = [each for each in decoded if type(each) is Message]
        if len(results) == len(decoded):
            return results
        reader = self._reader
        positions = [position for position, each in enumerate(decoded) if type(each) is not Message]
        words = reader.marked(message_of(reader, "user", [decoded[at] for at in positions]), with_results=True)
        if positions[0] >= len(results):
            return [*results, words]
        if self._results_lead:
            return [*results, reader.marked(words, before_results=True)]
        return [*results, reader.spelled(words, TurnNotes(positions=positions))]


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
    results: list[Json] | None = None  # the last turn's blocks, if it holds results and may take more
    for message in messages:
        role, residue = message.role, message.residue
        if role == "tool":
            if results is None or (residue is not None and residue.marks.own_turn):
                results = []
                turns.append(restore_envelope({"role": "user", key: results}, residue))
            results.append(write_result(message))
            continue
        if results is not None and role == "user" and _joins_results(message, joins):
            positions = iter(TurnNotes.of(message).positions or ())
            for block in write_blocks(message):
                results.insert(min(next(positions, len(results)), len(results)), block)
        else:
            text = plain_text(message) if strings else None
            content = write_blocks(message) if text is None else text
            turn = {"role": assistant if role == "assistant" else role, key: content}
            turns.append(turn if residue is None else restore(turn, residue))
        results = None
    return turns


def _joins_results(message: Message, joins: bool) -> bool:
    marks = marks_of(message)
    return marks.with_results or (joins and not marks.own_turn)
