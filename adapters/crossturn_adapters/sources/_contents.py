"""Blocks, tools and replies from the fields of a transcript's records, with any fault placed at its record."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from crossturn import Content, File, Image, InputError, Message, Request, Text, Thinking, Tool, ToolCall, decode_request
from crossturn.adapter import Json, Malformed, maybe, need, objects
from crossturn_adapters.sources._history import LeftOut
from crossturn_adapters.sources._links import PATHS, linked
from crossturn_adapters.sources._reply import Reply


def decoded(body: Json, provider: str, record: Json) -> Request:
    """The request in a body that was put together from `record`."""
    try:
        return decode_request(body, provider)
    except InputError as error:
        field = (error.path or "").rpartition(".")[2]
        raise Malformed(f"{field}: {error.reason}" if field else error.reason, record) from None


def text_or_parts(holder: Json, key: str) -> list[Json]:
    """Content that is a string or a list of typed parts, as the list."""
    if type(text := holder.get(key)) is str:
        return [{"type": "text", "text": text}] if text else []
    return objects(holder, key)


def media_at(part: Json, key: str, mime_type: str | None, left_out: LeftOut, name: str | None = None) -> list[Content]:
    """The media at the URL `part[key]`. A path gives none."""
    block = linked(part, key, Image if (mime_type or "").startswith("image/") else File, mime_type)
    left_out.count(PATHS, block is None)
    return [block.replace(filename=name)] if block else []


def function_tool(definition: Json) -> Tool:
    parameters = maybe(definition, "parameters", dict) or maybe(definition, "input_schema", dict)
    return Tool(need(definition, "name", str), maybe(definition, "description", str), parameters)


class Piece(NamedTuple):
    """A block of a reply, with what only its issuer's format has a place for."""

    block: Content
    item_id: str | None = None
    """In the Responses API, where several pieces of reasoning may be one item."""
    phase: str | None = None


def reply(
    pieces: Iterable[Piece], provider: str | None, record: Json, left_out: LeftOut, **fields: Any
) -> list[Message]:
    """The assistant message that `provider` wrote, unless it is empty."""
    pieces = [piece for piece in pieces if _says_something(piece.block)]
    # Agents store nothing on the server, so an id is of use only beside the ciphertext that it belongs to.
    has_ids = any(isinstance(piece.block, Thinking) and piece.block.signature for piece in pieces)
    collected = Reply(provider, left_out)
    for piece in pieces:
        collected.add(_issued(piece.block, provider), piece.item_id if has_ids else None, piece.phase)
    return collected.messages(record, **fields)


def reasoning_details(details: Any, record: Json) -> list[Piece]:
    """OpenRouter's reasoning, which it wants back as it gave it."""
    message = {"role": "assistant", "content": None, "reasoning_details": details}
    return [Piece(block) for block in decoded({"messages": [message]}, "openrouter", record).messages[0].content]


def _says_something(block: Content) -> bool:
    return not isinstance(block, Text | Thinking) or bool(block.text or block.signature)


def _issued(block: Content, provider: str | None) -> Content:
    if isinstance(block, Thinking) or (isinstance(block, Text | ToolCall) and block.signature):
        return block.replace(issuer=provider)
    return block
