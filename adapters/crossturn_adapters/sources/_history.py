"""What transcripts have in common: a live branch among others, compactions, and an account of what is left out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from crossturn import Message, Request, ServerTool, Tool
from crossturn.adapter import Found, Json, with_lost_prefix

_Entry = TypeVar("_Entry")

COMPACTED = "records from before a compaction, which the full history has"
ABANDONED = "records on abandoned branches"
SUBAGENTS = "records of subagents"


class LeftOut:
    """What a file holds and its conversation does not. Iterating gives the lines for `skipped`."""

    def __init__(self) -> None:
        self._notes: list[str] = []
        self._counts: Counter[str] = Counter()
        self._kinds: dict[str, Counter[str]] = {}

    def note(self, sentence: str) -> None:
        self._notes.append(sentence)

    def count(self, what: str, times: int = 1) -> None:
        """Adds up to one line, such as "3 records of subagents"."""
        self._counts[what] += times

    def kind(self, kind: object, heading: str = "records that are not messages") -> None:
        """Adds up to one line a heading, such as "records that are not messages: 2 label, 1 title"."""
        self._kinds.setdefault(heading, Counter())[f"{kind!s:.40}"] += 1

    def __iter__(self) -> Iterator[str]:
        yield from self._notes
        yield from (f"{times} {what}" for what, times in self._counts.items() if times)
        for heading, kinds in self._kinds.items():
            yield f"{heading}: {', '.join(f'{times} {kind}' for kind, times in kinds.items())}"


def records_of(document: object) -> list[Json]:
    """The records of JSON lines, of which one alone is parsed as an object. Any other document has none."""
    records: list[Any] = document if isinstance(document, list) else [document]
    return records if all(isinstance(record, dict) for record in records) else []


def branch(leaf: Json | None, parent_of: Callable[[Json], Json | None]) -> list[Json]:
    """The records from the root to `leaf`. A cycle is followed once."""
    seen: dict[int, Json] = {}
    record = leaf
    while record is not None and id(record) not in seen:
        seen[id(record)] = record
        record = parent_of(record)
    return [*reversed(seen.values())]


class Timeline(Generic[_Entry]):
    """A history that is read in order, in which a compaction replaces all that came before it."""

    def __init__(self, full_history: bool, left_out: LeftOut) -> None:
        self.entries: list[_Entry] = []
        self.full_history = full_history
        self._left_out = left_out

    def compact(self, summary: Iterable[_Entry] = (), kept: Iterable[_Entry] = ()) -> None:
        """The model now sees `summary` and then `kept`, some of the entries so far. The full history only grows."""
        if self.full_history:
            self.entries += summary
        else:
            kept = list(kept)
            self._left_out.count(COMPACTED, len(self.entries) - len(kept))
            self.entries = [*summary, *kept]


def transcript(
    messages: Iterable[Message],
    left_out: Iterable[str] = (),
    *,
    tools: Iterable[Tool | ServerTool] = (),
    provider: str | None = None,
    model: str | None = None,
) -> Found:
    """A transcript's conversation. It belongs to the model of its last reply, or else to the one given."""
    # No transcript has the exact system prompt and tools of each reply, and a compaction rewrites the history as well.
    messages = tuple(map(with_lost_prefix, messages))
    if last := next((each for each in reversed(messages) if each.model and not each.injected), None):
        provider, model = last.provider, last.model
    return Found(Request(messages, tuple(tools), model=model, provider=provider), skipped=tuple(left_out))
