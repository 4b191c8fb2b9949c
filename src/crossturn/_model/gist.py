"""What a message says, apart from how any provider spells it."""

from typing import Any

from crossturn._json import digest
from crossturn._model.blocks import File, Image
from crossturn._model.message import Message


def gist(message: Message) -> dict[str, Any]:
    """A message's role, visible text, calls and media. Ids, signatures and the cuts between texts are left out."""
    media = (block for block in message.content if isinstance(block, Image | File))
    fields = {
        "text": message.text,
        "calls": [[call.name, call.arguments] for call in message.tool_calls],
        "media": [block.url or block.file_id or f"data {digest(block.data)[:12]}" for block in media],
        "is_error": message.is_error,
    }
    return {"role": message.role} | {name: value for name, value in fields.items() if value}
