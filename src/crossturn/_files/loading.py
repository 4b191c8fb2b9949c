"""One loader for any recorded transcript."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, NamedTuple

from msgspec.structs import replace

from crossturn._errors import InputError, ProviderError
from crossturn._files import captures, cassettes, storage
from crossturn._files.detect import Found, detect_reply, detect_request, detect_stream
from crossturn._files.lines import Line, Source, open_lines, whole_text
from crossturn._files.recordings import conversations
from crossturn._json import Json, detach, is_whole, parse, parse_object
from crossturn._model.request import Request
from crossturn._streams.framing import ServerSentEvents
from crossturn._wire.provider import Provider
from crossturn._wire.registry import ProviderLike, formats, get_provider
from crossturn._wire.shape import SHAPE_ERRORS, explain

_UNRECOGNISED = "not a conversation in any format that crossturn knows"


def load(source: Source, *, provider: ProviderLike | None = None, full_history: bool = False) -> Request:
    """The conversation in a file of any known kind. Its `skipped` says what the file held that it does not.

    `provider` settles the format of a body. `full_history` reaches back past a transcript's compactions.
    """
    first, *more = islice(load_all(source, provider=provider, full_history=full_history), 2)
    if more:
        raise InputError("the file holds more than one conversation; use load_all")
    return first


def load_all(source: Source, *, provider: ProviderLike | None = None, full_history: bool = False) -> Iterator[Request]:
    """Each conversation in a file. One with a conversation a line is read as far as you iterate."""
    given = get_provider(provider) if provider else None
    with open_file(source, given, full_history) as contents:
        for found in contents.each(given):
            notes = () if found.batch_id is None else (f"the batch id {found.batch_id!a:.80}",)
            found.request.__dict__["skipped"] = (*found.skipped, *notes)
            yield found.request


class Contents(NamedTuple):
    """A file's conversations or, where each line is one, the lines."""

    found: list[Found]
    lines: Iterator[Line] | None = None

    def each(self, given: Provider | None) -> Iterator[Found]:
        yield from self.found
        for line in self.lines or ():
            with line.blamed():
                found = read_body(line.value(), given)
            yield found


@contextmanager
def open_file(source: Source, given: Provider | None, full_history: bool) -> Iterator[Contents]:
    with open_lines(source) as lines:
        head: list[Line] = []
        said: list[str] = []
        for line in lines:
            head.append(line)
            said += [line.text] * (not line.text.isspace())
            if len(said) == 2:
                break
        if not said:
            raise InputError("the file is empty")
        lines = chain(head, lines)
        if len(said) == 2 and _are_json_lines(*said):
            yield _read_json_lines((line for line in lines if not line.text.isspace()), given, full_history)
        else:
            yield Contents(_read_text(whole_text(lines), given, full_history))


def _are_json_lines(first: str, second: str) -> bool:
    """Whether a file that starts so has a value a line. Its first line may be a bad one."""
    if first.startswith("["):
        return first.rstrip().endswith("]")
    return parse_object(first) is not None or (second.startswith("{") and parse_object(second) is not None)


def _read_text(text: str, given: Provider | None, full_history: bool) -> list[Found]:
    start = text.lstrip()[:6]
    if start.startswith(("{", "[")):
        document = parse(text)
    elif start.startswith(("data:", "event:", ":", "id:", "retry:")):
        framing = ServerSentEvents()
        return [_required(detect_stream(framing.feed(text) + framing.flush(), given))]
    elif "interactions:" in text:
        document = captures.parse_yaml(text)
    else:
        raise InputError("not JSON, JSON lines, server-sent events or a YAML cassette")
    try:
        return _read_document(document, given, full_history)
    except SHAPE_ERRORS as error:
        raise (explained := explain(error, document)) from explained.__cause__


def _read_document(document: Any, given: Provider | None, full_history: bool) -> list[Found]:
    if isinstance(document, dict):
        if cassettes.VERSION_KEY in document:
            return list(conversations(cassettes.read_tape(document).exchanges, given))
        if "interactions" in document or "log" in document:
            read = captures.from_vcr if "interactions" in document else captures.from_har
            return list(conversations(read(document), given))
    records = document if isinstance(document, list) else [document]
    if all(isinstance(each, dict) for each in records) and (found := _read_records(records, full_history, [])):
        return [found]
    if isinstance(document, list) and document and isinstance(document[0], dict) and _is_conversation(document[0]):
        return [read_body(each, given) for each in document]
    return [read_body(document, given)]


def _read_records(records: list[Json], full_history: bool, skipped: list[str]) -> Found | None:
    for provider in formats():
        if (request := provider.read_records(records, full_history, skipped)) is not None:
            return Found(request, skipped=tuple(skipped))
    return None


def _read_json_lines(lines: Iterator[Line], given: Provider | None, full_history: bool) -> Contents:
    head = list(islice(lines, 2))
    first = parse_object(head[0].text) or parse_object(head[1].text) or {}
    lines = chain(head, lines)
    if head[0].text.startswith("[") or _is_conversation(first):
        return Contents([], lines)
    skipped: list[str] = []
    records: list[Json] = []
    for line in lines:
        if is_whole(line.text) and (record := parse_object(line.text)) is not None:
            records.append(record)
        else:
            skipped.append(
                f"line {line.number} is " + ("not a JSON object" if line.text.endswith("\n") else "half written")
            )
    try:
        if found := _read_records(records, full_history, skipped):
            return Contents([found])
        if skipped and not skipped[0].endswith("half written"):  # a hole in a stream or a history cannot be read past
            raise InputError(skipped[0])
        return Contents([read_body(records, given)._replace(skipped=tuple(skipped))])
    except SHAPE_ERRORS as error:
        raise (explained := explain(error, records)) from explained.__cause__


def _is_conversation(record: Json) -> bool:
    """Whether a line stands for a whole conversation, and is not one message, record or event of a single one."""
    if storage.VERSION_KEY in record or _unwrapped(record):
        return True
    if "type" not in record and any(each.messages_key in record for each in formats()):
        return True
    try:
        reply = detect_reply(detach(record), None)
    except ProviderError:
        return False
    return bool(reply and reply.request.messages[0].stop_reason) and not _read_records([record], False, [])


def _unwrapped(line: Json) -> tuple[Any, list[Json]] | None:
    """The id of a batch file's line, and the request and reply in it."""
    for batch in (each.batch for each in formats() if each.batch):
        reply: Any = line
        for key in batch.reply_path:
            reply = reply.get(key) if isinstance(reply, dict) else None
        bodies = [body for body in (line.get(batch.request_key), reply) if isinstance(body, dict)]
        if bodies and "type" not in line and (batch.id_key in line or batch.request_key in line):
            return line.get(batch.id_key), bodies
    return None


def read_body(document: Any, given: Provider | None) -> Found:
    if isinstance(document, list):
        if not document:
            raise InputError("the list is empty")
        is_events = not any(isinstance(each, dict) and "role" in each for each in document)
        return _required((is_events and detect_stream(document, given)) or detect_request(document, given))
    if not isinstance(document, dict):
        raise InputError(f"expected a JSON object or a list, got {type(document).__name__}", "$")
    if storage.VERSION_KEY in document:
        return Found(storage.from_document(document))
    if batch := _unwrapped(document):
        first, *rest = (read_body(body, given) for body in batch[1])
        messages = (*first.request.messages, *(message for each in rest for message in each.request.messages))
        return first._replace(
            request=replace(first.request, messages=messages), batch_id=batch[0], places=None if rest else first.places
        )
    is_reply = not document.keys().isdisjoint(("usage", "status", "error"))
    readers = (detect_reply, detect_request) if is_reply else (detect_request, detect_reply)
    found = readers[0](document, given) or readers[1](document, given)
    return _required(found or (detect_request([document], given) if "role" in document else None))


def _required(found: Found | None) -> Found:
    if found is None:
        raise InputError(_UNRECOGNISED)
    return found
