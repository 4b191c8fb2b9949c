"""A framework's messages are saved as a list: by itself, a message a line, or under `messages` in a larger state."""

from typing import Any

from crossturn.adapter import Json
from crossturn_adapters.sources._history import LeftOut, records_of


def holds_list(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get("messages"), list)


def messages_in(document: Any, left_out: LeftOut | None = None) -> list[Json]:
    """The messages, or none if the document has another shape."""
    if not holds_list(document):
        return records_of(document)
    others = [f"{key:.40}" for key, value in document.items() if key != "messages" and value]
    if others and left_out is not None:
        left_out.note(f"fields beside the messages: {', '.join(others)}")
    return records_of(document["messages"])
