"""Hands a parsed document to whoever reads it: a source, or a provider's format."""

from typing import Any

from crossturn._errors import InputError
from crossturn._files import cassettes, storage
from crossturn._files.bodies import is_conversation, read_body
from crossturn._files.lines import Line
from crossturn._files.recordings import conversations
from crossturn._files.source import Found, Reading, Source, source_of, sources, sources_for
from crossturn._json import TOO_DEEP
from crossturn._wire.shape import Malformed


def read_document(document: Any, reading: Reading) -> list[Found]:
    if isinstance(document, list) and has_rows(document[:2], reading):
        found = [each for index in range(len(document)) for each in _read_row(document, index, reading)]
    else:
        found = _read_one(document, reading)
    if not found:
        raise no_conversation()
    return found


def read_line(line: Line, reading: Reading) -> list[Found]:
    """The conversations in a line that is a document of its own."""
    return with_skipped(_read_one(line.value(), reading), line.skipped)


def has_rows(head: list[Any], reading: Reading) -> bool:
    """Whether records that start with these are each a document, and not the parts of one. The first may be bad."""
    records = [each for each in head if isinstance(each, dict)]
    alone = [any(source.stands_alone(record) for source in sources_for(reading)) for record in records]
    if not records or alone[0]:
        return bool(records)
    return (any(alone) or is_conversation(records[0])) and source_of(records, reading) is None


def with_skipped(found: list[Found], skipped: tuple[str, ...]) -> list[Found]:
    """What a file lost as a whole is told with its first conversation."""
    if not (found and skipped):
        return found
    return [found[0]._replace(skipped=(*skipped, *found[0].skipped)), *found[1:]]


def no_conversation() -> InputError:
    return InputError("the file holds no conversation")


def not_of_kind(name: str) -> InputError:
    return InputError(f"not a file of the kind {name} ({sources()[name].description})")


def _read_row(rows: list[Any], index: int, reading: Reading) -> list[Found]:
    try:
        return _read_one(rows[index], reading)
    except InputError as error:
        raise InputError(f"{error.reason} (in row {index + 1})", error.path) from None


def _read_one(document: Any, reading: Reading) -> list[Found]:
    if source := _source_for(document, reading):
        return _read_with(source, document, reading)
    if reading.source:
        raise not_of_kind(reading.source)
    if isinstance(document, dict) and cassettes.VERSION_KEY in document:
        return list(conversations(cassettes.read_tape(document).exchanges, reading))
    return [read_body(document, reading.provider)]


def _source_for(document: Any, reading: Reading) -> Source | None:
    messages = document
    if isinstance(document, dict):
        if storage.VERSION_KEY in document:
            return None
        messages = reading.provider and document.get(reading.provider.messages_key)
    # Some libraries' messages could be a provider's, and are if the caller says so.
    if (
        reading.provider
        and isinstance(messages, list)
        and all(type(each) is dict and "role" in each for each in messages)
    ):
        return None
    return source_of(document, reading)


def _read_with(source: Source, document: Any, reading: Reading) -> list[Found]:
    try:
        return list(source.read(document, reading))
    except Malformed as error:
        raise error.located(document) from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None
