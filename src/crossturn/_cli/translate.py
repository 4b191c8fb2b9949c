"""`crossturn translate`."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, nullcontext
from functools import partial
from typing import IO, NamedTuple

from crossturn._cli.terminal import note, note_skipped, open_input, progress
from crossturn._cli.workers import map_in_order
from crossturn._errors import InputError
from crossturn._files.atomic import replacing
from crossturn._files.documents import no_conversation, read_line
from crossturn._files.lines import Line
from crossturn._files.source import Found, Reading, reading_as
from crossturn._json import dump_bytes
from crossturn._mapping.locating import with_message_paths
from crossturn._mapping.steps import refuse_losses, write_request
from crossturn._model.changes import Encoded
from crossturn._profile.report import Report
from crossturn._wire.provider import Provider
from crossturn._wire.registry import get_provider

_CHUNK_CHARACTERS = 2**18
_CHANGES_SHOWN = 20


class Job(NamedTuple):
    reading: Reading
    target: Provider
    model: str | None
    strict: bool

    def encode(self, found: Found) -> Encoded:
        report = Report()
        body = write_request(found.request, self.target, self.model, report)
        if found.provider and found.places:
            report.changes = with_message_paths(report.changes, found.provider, found.places)
        if self.strict:
            refuse_losses(report.changes)
        if found.batch_id is not None and (batch := self.target.detection.batch):
            body = {batch.id_key: found.batch_id, **dict(batch.fixed), batch.request_key: body}
        return Encoded(body, report.changes)


class Outcome(NamedTuple):
    """What became of some lines."""

    output: bytes
    changes: Counter[str]
    skipped: Counter[str]
    failures: list[InputError]
    size: int


def run(arguments: argparse.Namespace) -> int:
    reading = reading_as(arguments.source, arguments.full_history)
    job = Job(reading, get_provider(arguments.to), arguments.model, arguments.strict)
    if arguments.output and _is_input(arguments.output, arguments.file):
        raise InputError(f"{arguments.output!r} is the input; choose another file for -o")
    with (
        open_input(arguments) as contents,
        replacing(arguments.output) if arguments.output else nullcontext(sys.stdout.buffer) as out,
    ):
        if contents.lines is None:
            _translate_documents(job, contents.found, out)
        else:
            _translate_lines(job, contents.lines, out, arguments)
    return 0


def _is_input(output: str, file: str) -> bool:
    return os.path.isfile(output) and os.path.samestat(os.stat(output), os.fstat(0) if file == "-" else os.stat(file))


def _translate_documents(job: Job, conversations: list[Found], out: IO[bytes]) -> None:
    encoded = [job.encode(found) for found in conversations]
    # A format that takes only user turns is a command's input, which is read a line at a time.
    indent = 2 if len(encoded) == 1 and "assistant" in job.target.profile.turns.roles else None
    out.writelines(dump_bytes(body, indent) + b"\n" for body, _ in encoded)
    out.flush()
    note_skipped(conversations)
    changes = [change for each in encoded for change in each.changes]
    if len(encoded) == 1 and len(changes) <= _CHANGES_SHOWN:
        for change in changes:
            note(str(change))
    else:
        _summarise(Counter(f"{change.action} {change.code}" for change in changes))
    if (key := job.target.endpoint.model_key) and not job.model and any(key not in body for body, _ in encoded):
        note(f"the body has no {key}; pass --model to make it sendable")
    note(f"{len(changes) or 'no'} change{'s' * (len(changes) != 1)}")


def _translate_lines(job: Job, lines: Iterator[Line], out: IO[bytes], arguments: argparse.Namespace) -> None:
    changes: Counter[str] = Counter()
    skipped: Counter[str] = Counter()
    bad, is_empty = 0, True
    has_no_size = arguments.file == "-" or arguments.file.endswith((".gz", ".zip"))
    size = None if has_no_size else os.path.getsize(arguments.file)
    with (
        progress("translating", size or None) as advance,
        closing(map_in_order(partial(_translate_chunk, job), _chunks(lines), arguments.jobs)) as outcomes,
    ):
        for outcome in outcomes:
            for failure in outcome.failures:
                if not arguments.skip_bad:
                    raise failure
                note(f"skipped {failure}")
            out.write(outcome.output)
            changes.update(outcome.changes)
            skipped.update(outcome.skipped)
            bad += len(outcome.failures)
            is_empty = is_empty and not outcome.output
            advance(outcome.size)
    if is_empty and not bad:
        raise no_conversation()
    _summarise(Counter({f"skipped: {what}": times for what, times in skipped.items()}))
    _summarise(changes)
    note(f"{changes.total() or 'no'} changes" + (f", {bad} lines skipped" if bad else ""))


def _summarise(changes: Counter[str]) -> None:
    for kind, times in changes.most_common():
        note(f"{times:6} {kind}")


def _chunks(lines: Iterator[Line]) -> Iterator[list[Line]]:
    chunk, size = [], 0
    for line in lines:
        chunk.append(line)
        if (size := size + len(line.text)) >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    yield chunk


def _translate_chunk(job: Job, lines: list[Line]) -> Outcome:
    output, failures = [], []
    changes: Counter[str] = Counter()
    skipped: Counter[str] = Counter()
    for line in lines:
        try:
            with line.blamed():
                encoded = [(found, job.encode(found)) for found in read_line(line, job.reading)]
        except InputError as error:
            failures.append(error)
            continue
        for found, (body, made) in encoded:
            output.append(dump_bytes(body) + b"\n")
            changes.update(f"{change.action} {change.code}" for change in made)
            skipped.update(found.skipped)
    return Outcome(b"".join(output), changes, skipped, failures, sum(len(line.text) for line in lines))
