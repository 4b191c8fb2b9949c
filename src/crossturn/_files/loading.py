"""One loader for any file: it unpacks it and works out its syntax, and `documents` does the rest."""

import io
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, NamedTuple

from crossturn._errors import InputError
from crossturn._files.archives import files_in_zip, gunzipped, is_zip
from crossturn._files.detect import detect_stream, known_kinds, unrecognised
from crossturn._files.documents import has_rows, no_conversation, not_of_kind, read_document, read_line, with_skipped
from crossturn._files.lines import (
    FileLike,
    Line,
    Lines,
    checked,
    is_half_written,
    lines_in,
    open_bytes,
    open_lines,
    without_half_line,
)
from crossturn._files.source import Found, Reading, reading_as, source_of, sources_for
from crossturn._files.storage import to_document
from crossturn._json import TOO_DEEP, Json, can_encode_utf8, detach, parse, parse_object
from crossturn._model.message import Message
from crossturn._model.request import Request
from crossturn._wire.framing import ServerSentEvents
from crossturn._wire.registry import ProviderLike

_NEXT_OBJECT = re.compile(r"\s*(?=\{)")


def load(source: FileLike | object, *, provider: ProviderLike | None = None, full_history: bool = False) -> Request:
    """The conversation in a file of any known kind. Its `skipped` says what the file held that it does not.

    `source` is a path, a binary file, a parsed list or dict, or a framework's own messages. `provider` settles the
    format of a body, or names the kind of file. `full_history` reaches back past a transcript's compactions.
    """
    first, *more = islice(load_all(source, provider=provider, full_history=full_history), 2)
    if more:
        raise InputError("the file holds more than one conversation; use load_all")
    return first


def load_all(
    source: FileLike | object, *, provider: ProviderLike | None = None, full_history: bool = False
) -> Iterator[Request]:
    """Each conversation in a file. One with a conversation a line is read as far as you iterate."""
    for found in _each_in(source, reading_as(provider, full_history)):
        batch = () if found.batch_id is None else (f"the batch id {found.batch_id!a:.80}",)
        yield found.request.replace(skipped=(*found.skipped, *batch))


def _each_in(value: Any, reading: Reading) -> Iterator[Found]:
    if (document := _document_for(value, reading)) is not None:
        yield from read_document(document, reading)
    else:
        with open_file(value, reading) as contents:
            yield from contents.each()


def _document_for(value: Any, reading: Reading) -> Any:
    """A copy of a value that is already in memory, as JSON; `None` for a file."""
    if isinstance(value, str | io.IOBase):
        return None
    for source in sources_for(reading):
        if (document := source.from_objects(value)) is not None:
            return detach(document)
    is_list = isinstance(value, list | tuple)
    if isinstance(value, Request) or (is_list and any(isinstance(each, Message) for each in value)):
        return to_document(value)
    if is_list:
        return detach(list(value))
    return detach(value) if isinstance(value, Mapping) else None


class Contents(NamedTuple):
    """A file's conversations or, where each line is a document, the lines."""

    found: list[Found]
    lines: Iterator[Line] | None = None
    reading: Reading = Reading()

    def each(self) -> Iterator[Found]:
        yield from self.found
        is_empty = not self.found
        for line in self.lines or ():
            with line.blamed():
                found = read_line(line, self.reading)
            is_empty = is_empty and not found
            yield from found
        if is_empty:
            raise no_conversation()


@contextmanager
def open_file(file: FileLike, reading: Reading) -> Iterator[Contents]:
    with open_bytes(file) as packed, gunzipped(packed) as handle:
        if is_zip(handle):
            files = files_in_zip(handle)
            for source in sources_for(reading):
                if (document := source.from_archive(files)) is not None:
                    yield Contents(read_document(document, reading))
                    return
            if len(files) != 1:
                raise InputError(f"the zip has {len(files)} files and is of no known kind; unpack it and open one")
            handle = io.BufferedReader(io.BytesIO(*files.values()))
        with open_lines(handle) as lines:
            yield _read_lines(lines, reading)


def _read_lines(lines: Lines, reading: Reading) -> Contents:
    head = list(islice(lines, 2))
    texts = [line.text for line in head]
    if not texts:
        raise InputError("the file is empty")
    if len(texts) < 2 or not _are_json_lines(*texts):
        return Contents(_read_text(checked(lines.whole_text(head)), reading))
    if texts[0].startswith("[") or has_rows(list(map(parse_object, texts)), reading):
        return Contents([], without_half_line(chain(head, lines)), reading)
    return Contents(_read_records(lines_in(lines.whole_text(head)), reading))


def _are_json_lines(first: str, second: str) -> bool:
    """Whether a file that starts so has a value a line. Its first line may be a bad one."""
    if first.startswith("["):
        return first.rstrip().endswith("]")
    return parse_object(first) is not None or (second.startswith("{") and parse_object(second) is not None)


def _read_text(text: str, reading: Reading) -> list[Found]:
    start = text.lstrip()[:6]
    if start.startswith(("{", "[")):
        document, skipped = _parse_json(text)
        return with_skipped(read_document(document, reading), skipped)
    if start.startswith(("data:", "event:", ":", "id:", "retry:")) and not reading.source:
        framing = ServerSentEvents()
        if found := detect_stream(framing.feed(text) + framing.flush(), reading.provider):
            return [found]
        raise unrecognised()
    for source in sources_for(reading):
        if (document := source.parse(text)) is not None and source.recognises(document):
            return read_document(document, reading)
    if reading.source:
        raise not_of_kind(reading.source)
    raise InputError(f"not JSON, JSON lines or server-sent events. {known_kinds()}")


def _parse_json(text: str) -> tuple[Any, tuple[str, ...]]:
    """One value or, from indented objects that follow one another, their list; and what was left out."""
    records: list[Json] = []
    decoder, end = json.JSONDecoder(), 0
    while start := _NEXT_OBJECT.match(text, end):
        try:
            record, end = decoder.raw_decode(text, start.end())
        except RecursionError:
            raise InputError(TOO_DEEP) from None
        except ValueError as error:
            if records and is_half_written(text[start.end() :]):
                return records, (f"object {len(records) + 1} is half written",)
            raise InputError(f"not JSON: {error}") from None
        records.append(record)
    if not records:
        return parse(text), ()
    if text[end:].strip():
        raise InputError(f"not JSON: {json.JSONDecodeError('Extra data', text, len(text) - len(text[end:].lstrip()))}")
    return records if len(records) > 1 else records[0], ()


def _read_records(lines: Iterator[Line], reading: Reading) -> list[Found]:
    """JSON lines that together are one document."""
    skipped: list[str] = []
    records: list[Json] = []
    for line in lines:
        if can_encode_utf8(line.text) and (record := parse_object(line.text)) is not None:
            records.append(record)
        else:
            fault = "not a JSON object" if line.text.endswith("\n") else "half written"
            skipped.append(f"line {line.number} is {fault}")
    # A hole in a stream or a history cannot be read past.
    if skipped and not skipped[0].endswith("half written") and source_of(records, reading) is None:
        raise InputError(skipped[0])
    return with_skipped(read_document(records, reading), tuple(skipped))
