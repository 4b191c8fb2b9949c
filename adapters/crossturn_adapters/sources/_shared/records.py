"""Finding a document's records, and reading their fields so that any fault is placed at its record."""

from typing import Any

from crossturn import InputError, Request, decode_request
from crossturn.adapter import Json, Malformed, objects
from crossturn_adapters.sources._shared.left_out import LeftOut


def records_of(document: object) -> list[Json]:
    """The records of JSON lines, of which one alone is parsed as an object. Any other document has none."""
    records: list[Any] = document if isinstance(document, list) else [document]
    return records if all(isinstance(record, dict) for record in records) else []


def holds_messages(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get("messages"), list)


def messages_in(document: Any, left_out: LeftOut | None = None) -> list[Json]:
    """A framework's messages are a list: by itself, a message a line, or under `messages` in a larger state."""
    if not holds_messages(document):
        return records_of(document)
    others = [f"{key:.40}" for key, value in document.items() if key != "messages" and value]
    if others and left_out is not None:
        left_out.note(f"fields beside the messages: {', '.join(others)}")
    return records_of(document["messages"])


def first_string(wire: Json, *keys: str) -> str | None:
    """For a field that has had several names."""
    return next((wire[key] for key in keys if wire.get(key) and isinstance(wire[key], str)), None)


def text_or_parts(holder: Json, key: str) -> list[Json]:
    """Content that is a string or a list of typed parts, as the list."""
    if type(text := holder.get(key)) is str:
        return [{"type": "text", "text": text}] if text else []
    return objects(holder, key)


def decoded(body: Json, provider: str, record: Json) -> Request:
    """The request in a body that was put together from `record`."""
    try:
        return decode_request(body, provider)
    except InputError as error:
        field = (error.path or "").rpartition(".")[2]
        raise Malformed(f"{field}: {error.reason}" if field else error.reason, record) from None
