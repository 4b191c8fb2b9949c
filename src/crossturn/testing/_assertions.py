"""Assertions about a mapping, each of which fails with something that a person can read."""

import json
from typing import Any

from crossturn._files.storage import dumps, loads
from crossturn._mapping.calls import decode_request, encode_request
from crossturn._mapping.check import check
from crossturn._mapping.steps import as_body
from crossturn._model import media
from crossturn._model.blocks import File, Image, Reminder, Text, ToolCall
from crossturn._model.request import Conversation, as_request
from crossturn._prepare import wording
from crossturn._wire.registry import ProviderLike, get_provider
from crossturn.testing._matching import diff


def assert_round_trip(body: Any, provider: ProviderLike, *, model: str | None = None) -> None:
    """A request body comes back equal from decoding, storing, loading and encoding."""
    __tracebackhide__ = True
    again = encode_request(loads(dumps(decode_request(body, provider, model=model))), provider, model=model).body
    if json.dumps(again, sort_keys=True) != json.dumps(original := as_body(body), sort_keys=True):
        raise AssertionError(
            "the body does not survive a round trip:\n" + diff(original, again, ("given", "came back"))
        )


def assert_valid(body: Any, provider: ProviderLike, *, model: str | None = None) -> None:
    """`provider` is not known to refuse anything in a request body."""
    __tracebackhide__ = True
    if problems := check(body, provider, model=model):
        raise AssertionError(
            "\n  ".join([f"{get_provider(provider).name} would refuse this body:", *map(str, problems)])
        )


def assert_nothing_lost(conversation: Conversation, provider: ProviderLike, *, model: str | None = None) -> None:
    """Encoding for `provider` reports no loss, and every text, call and piece of media can be read back."""
    __tracebackhide__ = True
    request = as_request(conversation)
    body, changes = encode_request(request, provider, model=model)
    lost = [str(change) for change in changes if change.is_loss] or unaccounted(request, body, provider, [])
    if lost:
        raise AssertionError("\n  ".join([f"{get_provider(provider).name} would not get everything:", *lost]))


def unaccounted(conversation: Conversation, body: Any, provider: ProviderLike, changes: list[Any]) -> list[str]:
    """The blocks that cannot be read back from `body`, and that no change reports as lost."""
    back = decode_request(body, provider).messages
    blocks = [block for message in back for block in message.content]
    text = "".join(message.text for message in back)
    sources = {block.data or block.url or block.file_id for block in blocks if isinstance(block, Image | File)}
    arguments = [block.arguments for block in blocks if isinstance(block, ToolCall)]
    said = text + "".join(map(_text_of, (block for block in blocks if isinstance(block, File))))
    reported = {(change.message, change.block) for change in changes if change.is_loss}
    missing = []
    for index, message in enumerate(as_request(conversation).messages):
        for position, block in enumerate(message.content):
            match block:
                case Text() | Reminder():  # a wrapper escapes the brackets of its own tag
                    there = all(piece.strip() in text for piece in block.text.split("<"))
                case Image() | File():
                    there = (block.data or block.url or block.file_id) in sources or _says_file(said, block)
                case ToolCall() if not block.server:
                    there = block.arguments in arguments or {wording.FREE_TEXT: block.arguments} in arguments
                case _:
                    there = type(block) in map(type, blocks) or (
                        isinstance(block, ToolCall) and block.issuer == get_provider(provider).name
                    )
            if not there and not reported & {(index, position), (index, None)}:
                missing.append(f"message {index}, block {position} is gone, and no change says so: {block!r:.200}")
    return missing


def _text_of(file: Image | File) -> str:
    return (file.data and media.readable_text(file.data, file.mime_type or "")) or ""


def _says_file(said: str, file: Image | File) -> bool:
    """Whether a text file has arrived as text, or as a file in another encoding."""
    text = _text_of(file)
    return bool(text) and all(piece.strip() in said for piece in text.split("<"))
