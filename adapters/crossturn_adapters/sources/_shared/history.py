"""The shape of a history: a live branch among others, compactions, and the conversation that comes of it."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from crossturn import Message, Request, ServerTool, Tool
from crossturn.adapter import Found, Json, with_lost_prefix
from crossturn_adapters.sources._shared.left_out import COMPACTED, LeftOut

_Entry = TypeVar("_Entry")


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
    if provider is None:  # a request that names no provider gives its model to any; the replies still have the name
        model = None
    return Found(Request(messages, tuple(tools), model=model, provider=provider), skipped=tuple(left_out))
