"""Blocks, tools and replies from the fields of a transcript's records, with any fault placed at its record."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any, NamedTuple

from crossturn import (
    Content,
    File,
    Image,
    InputError,
    Message,
    Request,
    Text,
    Thinking,
    Tool,
    ToolCall,
    decode_request,
    get_provider,
)
from crossturn.adapter import Json, Malformed, arguments_text, maybe, need, objects
from crossturn_adapters.sources._history import LeftOut

UNKNOWN_PARTS = "parts of unknown types"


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


def media_at(
    place: str, mime_type: str | None, part: Json, left_out: LeftOut, name: str | None = None
) -> list[Content]:
    """The media at a web or `data:` URL. Anything else names a file on some machine, which is never opened."""
    if not place[:8].lower().startswith(("data:", "http://", "https://")):
        left_out.count("attachments that are only paths")
        return []
    kind = Image if (mime_type or "").startswith("image/") else File
    block = get_provider("openai-chat").reader().media(kind, part, url=place, mime_type=mime_type, filename=name)
    return [block.replace(residue=None)]


def function_tool(definition: Json) -> Tool:
    parameters = maybe(definition, "parameters", dict) or maybe(definition, "input_schema", dict)
    return Tool(need(definition, "name", str), maybe(definition, "description", str), parameters)


class Piece(NamedTuple):
    """A block of a reply, with what only its issuer's format has a place for."""

    block: Content
    item_id: str | None = None
    """In the Responses API, where several pieces of reasoning may be one item."""
    phase: str | None = None


def reply(pieces: Iterable[Piece], provider: str | None, record: Json, **fields: Any) -> Message:
    """The assistant message that `provider` wrote, in the form in which it takes its reasoning back."""
    pieces = [piece for piece in pieces if _says_something(piece.block)]
    if provider and get_provider(provider).format == "openai-responses":
        content = _as_items(pieces, provider, record)
    else:
        content = [_issued(piece.block, provider) for piece in pieces]
    return Message("assistant", tuple(content), provider=provider, **fields)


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


def _as_items(pieces: list[Piece], provider: str, record: Json) -> list[Content]:
    """OpenAI: "Item of type 'reasoning' was provided without its required following item". Both need their ids."""
    pieces = _with_whole_reasoning(pieces)
    # Agents store nothing on the server, so an id is of use only beside the ciphertext that it belongs to.
    has_ids = any(isinstance(piece.block, Thinking) and piece.block.signature for piece in pieces)
    content: list[Content] = []
    for is_item, run in groupby(pieces, _is_item):
        if is_item:
            items = [_item(piece, piece.item_id if has_ids else None) for piece in run]
            content += decoded({"input": items}, provider, record).messages[0].content
        else:
            content += [piece.block for piece in run]
    return content


def _with_whole_reasoning(pieces: list[Piece]) -> list[Piece]:
    whole: list[Piece] = []
    for item_id, run in groupby(pieces, lambda piece: isinstance(piece.block, Thinking) and piece.item_id):
        if item_id:
            blocks = [piece.block for piece in run if isinstance(piece.block, Thinking)]
            signature = next((block.signature for block in reversed(blocks) if block.signature), None)
            whole.append(Piece(Thinking("\n\n".join(block.text for block in blocks if block.text), signature), item_id))
        else:
            whole += run
    return whole


def _is_item(piece: Piece) -> bool:
    if isinstance(piece.block, Thinking):
        return bool(piece.block.signature)
    return isinstance(piece.block, Text) or (isinstance(piece.block, ToolCall) and not piece.block.server)


def _item(piece: Piece, item_id: str | None) -> Json:
    block = piece.block
    item: Json = {key: value for key, value in (("id", item_id), ("phase", piece.phase)) if value}
    if isinstance(block, Thinking):
        summary = [{"type": "summary_text", "text": block.text}] if block.text else []
        return item | {"type": "reasoning", "summary": summary, "encrypted_content": block.signature}
    if isinstance(block, ToolCall):
        return item | {
            "type": "function_call",
            "call_id": block.id,
            "name": block.name,
            "arguments": arguments_text(block),
        }
    assert isinstance(block, Text)
    return output_message(item, block.text)


def output_message(item: Json, text: str) -> Json:
    """An assistant's text as a Responses item. One that has an id has to be complete, and any other is a string."""
    item = item | {"type": "message", "role": "assistant"}
    if "id" in item:
        return {"status": "completed"} | item | {"content": [{"type": "output_text", "text": text, "annotations": []}]}
    return {key: value for key, value in item.items() if key != "status"} | {"content": text}
