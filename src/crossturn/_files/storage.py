"""Our own format: a Request as versioned JSON."""

import json
from typing import Any

import msgspec
from msgspec.structs import replace

from crossturn._errors import InputError
from crossturn._json import Json, detach, parse
from crossturn._model.blocks import ToolCall
from crossturn._model.message import Message
from crossturn._model.request import Conversation, Request, as_request
from crossturn._wire.edits import hint
from crossturn._wire.reader import arguments_text

VERSION = 1
VERSION_KEY = "crossturn"


def dumps(conversation: Conversation, *, indent: int | None = None) -> str:
    """A conversation as JSON text that every later release will open."""
    return json.dumps(to_document(conversation), indent=indent, check_circular=False)


def loads(text: str | bytes) -> Request:
    """The conversation that `dumps` wrote."""
    if not isinstance(text, str | bytes | bytearray):
        raise InputError(f"expected JSON text, got {type(text).__name__}")
    return from_document(parse(text))


def to_document(conversation: Conversation) -> Json:
    request = as_request(conversation)
    messages = list(request.messages)
    for index, message in enumerate(messages):
        if type(message) is not Message or not isinstance(message.content, tuple | list):
            raise InputError("expected a Message that holds content blocks", f"$.messages[{index}]")
        if message.role == "assistant":
            for block in message.content:
                if type(block) is ToolCall and block.residue is not None and _is_stale(block):
                    messages[index] = replace(message, content=tuple(map(_without_stale_text, message.content)))
                    break
    return {VERSION_KEY: VERSION, **detach(replace(request, messages=tuple(messages)))}


def _is_stale(call: ToolCall) -> bool:
    """Whether a call still carries the text of arguments that have since been edited, perhaps to redact them."""
    return (text := hint(call, "arguments")) is not None and arguments_text(call) != text


def _without_stale_text(block: Any) -> Any:
    if type(block) is not ToolCall or block.residue is None or not _is_stale(block):
        return block
    hints = {name: value for name, value in (block.residue.hints or {}).items() if name != "arguments"}
    return replace(block, residue=replace(block.residue, hints=hints))


def check_version(document: Any, key: str, kind: str, newest: int) -> None:
    version = document.get(key) if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"not a crossturn {kind}: expected a format version", f"$.{key}")
    if version > newest:
        reason = f"this {kind} has format version {version}, and this release reads up to {newest}; upgrade crossturn"
        raise InputError(reason, f"$.{key}")


def from_document(document: Any) -> Request:
    check_version(document, VERSION_KEY, "transcript", VERSION)
    return convert({key: value for key, value in document.items() if key != VERSION_KEY}, Request)  # type: ignore[no-any-return]


def convert(document: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(document, kind)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        reason, _, path = str(error).rpartition(" - at `")
        raise (InputError(reason, path.rstrip("`")) if reason else InputError(path, "$")) from None
