"""Replay's results: a JSONL file that is only ever appended to, so that a run can be resumed."""

import os
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple, Self

from msgspec import Struct

from crossturn._errors import InputError
from crossturn._files import storage
from crossturn._files.lines import open_bytes, open_lines
from crossturn._json import Json, convert, digest, dump_bytes, parse_object
from crossturn._model.gist import gist
from crossturn._model.message import Message
from crossturn._replay.comparing import ReplayedTurn
from crossturn._secrets import Secrets


def likeness(provider: Any, model: Any, index: Any, recorded: Message) -> str:
    """All that a row tells of its turn, apart from the key."""
    return digest([provider, model, index, gist(recorded), recorded.id, [call.id for call in recorded.tool_calls]])


class Answer(NamedTuple):
    """What came of one request."""

    reply: Message | None = None
    error: str | None = None
    seconds: float | None = None
    losses: dict[str, str] = {}


class _Row(Struct):
    """What is read back of a row. Version 0.1 wrote no conversation, and nothing that follows it here."""

    key: str
    provider: str | None = None
    model: str | None = None
    index: int | None = None
    conversation: str | None = None
    seconds: float | None = None
    losses: dict[str, str] = {}
    scores: dict[str, float] = {}


class ResultsFile:
    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        self._path, self._lock = path, threading.Lock()
        self._file: IO[bytes] | None = None
        self.answers: dict[str, Answer] = {}
        """Those that are already paid for, by key."""
        self._scores: dict[tuple[str, str | None], dict[str, float]] = {}
        """For each answered row, by key and conversation."""
        self._version_1_keys: dict[str, set[str]] = {}
        """By likeness."""
        for number, fields in _rows(path) if path and os.path.exists(path) else ():
            try:
                if fields.get("replayed"):
                    self._read(fields)
            except InputError as error:
                raise InputError(f"line {number} of the results in {path}: {error}") from None

    def _read(self, fields: Json) -> None:
        row = convert(fields, _Row)
        self.answers[row.key] = Answer(_message(fields, "replayed"), seconds=row.seconds, losses=row.losses)
        self._scores[row.key, row.conversation] = row.scores
        if storage.VERSION_KEY not in fields:
            turn = likeness(row.provider, row.model, row.index, _message(fields, "recorded"))
            self._version_1_keys.setdefault(turn, set()).add(row.key)

    def scores_of(self, key: str, conversation: str) -> dict[str, float]:
        return self._scores.get((key, conversation), {})

    @property
    def has_version_1_rows(self) -> bool:
        return bool(self._version_1_keys)

    def adopt_version_1_rows(self, turns: Iterable[tuple[str, str]]) -> None:
        """Find answers for turns, each a key and a likeness, whose histories version 1 stored, and hashed, otherwise.

        A likeness that several rows or turns have is no proof, and those turns are asked again.
        """
        keys = dict(turns)
        uses = Counter(keys.values())
        for key, turn in keys.items():
            if uses[turn] == 1 and len(old_keys := self._version_1_keys.get(turn, ())) == 1:
                self.answers.setdefault(key, self.answers[next(iter(old_keys))])
                self._scores[key, None] = {}

    def __enter__(self) -> Self:
        if self._path:
            self._file = open(self._path, "a+b")
            self._file.seek(max(self._file.tell() - 1, 0))
            if self._file.read(1) not in (b"", b"\n"):  # the last run was cut off in mid-line
                self._file.write(b"\n")
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.close()

    def keep(self, key: str, turn: ReplayedTurn, secrets: Secrets) -> None:
        """Append a row, unless the file has this answer with these scores."""
        stored = self._scores.get((key, turn.conversation), self._scores.get((key, None)))
        if self._file and stored != turn.scores:
            line = dump_bytes(secrets.without_known(_row(key, turn))) + b"\n"
            with self._lock:
                self._file.write(line)
                self._file.flush()


def _row(key: str, turn: ReplayedTurn) -> Json:
    row: Json = {"key": key, "conversation": turn.conversation, "turn": turn.number}
    for name in "index provider model outcome same_tools same_arguments seconds cost losses scores".split():
        row[name] = getattr(turn, name)
    row["recorded"] = storage.to_stored(turn.recorded)
    row |= {"replayed": storage.to_stored(turn.replayed)} if turn.replayed else {"error": turn.error}
    return row | {storage.VERSION_KEY: storage.VERSION}


def _rows(path: str | os.PathLike[str]) -> Iterator[tuple[int, Json]]:
    """Each row with the number of its line. A line that a run was cut off in is passed over."""
    with open_bytes(path) as file, open_lines(file) as lines:
        for line in lines:
            row = parse_object(line.text)
            if row is not None and "key" in row:
                yield line.number, row
            elif row is not None or not '{"key": '.startswith(line.text.rstrip()[:8]):
                raise InputError(f"{os.fspath(path)!r} is not a file of replay results, and is left alone")


def _message(row: Json, key: str) -> Message:
    version = row.get(storage.VERSION_KEY, 1)
    return storage.from_document({storage.VERSION_KEY: version, "messages": [row.get(key)]}).messages[0]
