"""The account of what a file holds and its conversation does not, which becomes `skipped`."""

from collections import Counter
from collections.abc import Iterator

ABANDONED = "records on abandoned branches"
ABSENT_MEDIA = "images and files whose bytes are not in the transcript"
CITATIONS = "texts' citations"
COMPACTED = "records from before a compaction, which the full history has"
FAILED_REPLIES = "replies that failed or were aborted"
SUBAGENTS = "records of subagents"
UNKNOWN_PARTS = "parts with no neutral form"
UNKNOWN_ROLES = "messages of unknown roles"


class LeftOut:
    """Iterating gives the lines."""

    def __init__(self) -> None:
        self._notes: list[str] = []
        self._counts: Counter[str] = Counter()
        self._kinds: dict[str, Counter[str]] = {}

    def note(self, sentence: str) -> None:
        self._notes.append(sentence)

    def count(self, heading: str, times: int = 1) -> None:
        """Adds up to one line a heading, such as "records of subagents: 3"."""
        self._counts[heading] += times

    def kind(self, kind: object, heading: str = "records that are not messages") -> None:
        """Adds up to one line a heading, such as "records that are not messages: 2 label, 1 title"."""
        self._kinds.setdefault(heading, Counter())[f"{kind!s:.40}"] += 1

    def __iter__(self) -> Iterator[str]:
        yield from self._notes
        yield from (f"{heading}: {times}" for heading, times in self._counts.items() if times)
        for heading, kinds in self._kinds.items():
            yield f"{heading}: {', '.join(f'{times} {kind}' for kind, times in kinds.items())}"
