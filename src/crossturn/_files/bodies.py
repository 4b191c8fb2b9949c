"""A document that is in a provider's format, or in ours: a request, a reply, a stream's events or a batch line."""

from typing import Any

from crossturn._errors import InputError
from crossturn._files import storage
from crossturn._files.detect import detect_reply, detect_request, detect_stream, unrecognised
from crossturn._files.source import Found, Reading, source_of
from crossturn._json import Json, detach
from crossturn._model.errors import ProviderError
from crossturn._wire.provider import Provider
from crossturn._wire.registry import formats
from crossturn._wire.shape import kind_of


def read_body(document: Any, given: Provider | None) -> Found:
    if isinstance(document, list):
        found = _read_list(document, given)
    elif not isinstance(document, dict):
        raise InputError(f"expected a JSON object or a list, got {kind_of(document)}", "$")
    elif storage.VERSION_KEY in document:
        found = Found(storage.from_document(document))
    elif batch := _unwrapped(document):
        found = _read_batch_line(*batch, given)
    else:
        found = _read_object(document, given)
    if found is None:
        raise unrecognised()
    return found


def _read_list(document: list[Any], given: Provider | None) -> Found | None:
    if not document:
        raise InputError("the list is empty")
    is_events = not any(isinstance(each, dict) and "role" in each for each in document)
    return (is_events and detect_stream(document, given)) or detect_request(document, given)


def _read_object(document: Json, given: Provider | None) -> Found | None:
    if document.keys().isdisjoint(("usage", "status", "error")):
        found = detect_request(document, given) or detect_reply(document, given)
    else:
        found = detect_reply(document, given) or detect_request(document, given)
    return found or (detect_request([document], given) if "role" in document else None)


def _read_batch_line(batch_id: Any, bodies: list[Json], given: Provider | None) -> Found:
    first, *rest = (read_body(body, given) for body in bodies)
    messages = (*first.request.messages, *(message for each in rest for message in each.request.messages))
    places = None if rest else first.places
    return first._replace(request=first.request.replace(messages=messages), batch_id=batch_id, places=places)


def is_conversation(record: Json) -> bool:
    """Whether a line stands for a whole conversation, and is not one message, record or event of a single one."""
    if storage.VERSION_KEY in record or _unwrapped(record):
        return True
    if "type" not in record and any(each.messages_key in record for each in formats()):
        return True
    try:
        reply = detect_reply(detach(record), None)
    except ProviderError:
        return False
    return bool(reply and reply.request.messages[0].stop_reason) and source_of([record], Reading()) is None


def _unwrapped(line: Json) -> tuple[Any, list[Json]] | None:
    """The id of a batch file's line, and the request and reply in it."""
    for batch in (each.detection.batch for each in formats() if each.detection.batch):
        reply: Any = line
        for key in batch.reply_path:
            reply = reply.get(key) if isinstance(reply, dict) else None
        bodies = [body for body in (line.get(batch.request_key), reply) if isinstance(body, dict)]
        if bodies and "type" not in line and (batch.id_key in line or batch.request_key in line):
            return line.get(batch.id_key), bodies
    return None
