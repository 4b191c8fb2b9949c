"""Other tools keep a reply as parts of their own. This puts them together again, as their provider takes them back."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from crossturn import Content, Message, ServerToolOutput, Text, Thinking, ToolCall, get_provider
from crossturn.adapter import Json, arguments_text, objects
from crossturn_adapters._shared.arguments import as_text, from_text
from crossturn_adapters.anthropic.blocks import write_block
from crossturn_adapters.sources._shared.left_out import UNKNOWN_PARTS, LeftOut
from crossturn_adapters.sources._shared.records import decoded

_STOP_REASONS = {
    "end_turn": "stop",
    "completed": "stop",
    "tool_call": "tool_calls",
    "tool_use": "tool_calls",
    "tooluse": "tool_calls",
    "max_tokens": "length",
    "model_length": "length",
    "unknown": None,
}


class Piece(NamedTuple):
    """A block of a reply, with what only the Responses API has a place for."""

    block: Content
    item_id: str | None = None
    """Several pieces of reasoning or text may be one item."""
    phase: str | None = None

    @property
    def item(self) -> Json:
        return {key: value for key, value in (("id", self.item_id), ("phase", self.phase)) if value}


def reply_of(
    pieces: Iterable[Piece], issuer: str | None, record: Json, left_out: LeftOut, **fields: Any
) -> list[Message]:
    """Like `Reply.messages`, for a source that has all the pieces at hand and has not named their issuer in them."""
    pieces = [piece for piece in pieces if _says_something(piece.block)]
    # Agents store nothing on the server, so an id is of use only beside the ciphertext that it belongs to.
    has_ids = any(isinstance(piece.block, Thinking) and piece.block.signature for piece in pieces)
    reply = Reply(issuer, left_out)
    for piece in pieces:
        reply.add(_issued(piece.block, issuer), piece.item_id if has_ids else None, piece.phase)
    return reply.messages(record, **fields)


def reasoning_details(details: Any, record: Json) -> tuple[Content, ...]:
    """OpenRouter's reasoning, which it wants back as it gave it."""
    message = {"role": "assistant", "content": None, "reasoning_details": details}
    return decoded({"messages": [message]}, "openrouter", record).messages[0].content


def fullest_reasoning_details(holders: Iterable[Json]) -> tuple[Content, ...]:
    """OpenRouter's client for the AI SDK repeats the details so far on each part, so the longest list has them all."""
    fullest = max(holders, key=lambda holder: len(objects(holder, "reasoning_details")), default={})
    return reasoning_details(fullest["reasoning_details"], fullest) if fullest.get("reasoning_details") else ()


class Reply:
    """Collects one reply. Where the issuer needs more than neutral fields, its own format reads the result."""

    def __init__(self, issuer: str | None, left_out: LeftOut) -> None:
        self.issuer = issuer
        self.format = get_provider(issuer).format if issuer else None
        self._left_out = left_out
        self._parts: list[Piece | Json] = []
        self._server_calls: dict[str, int] = {}
        """By id, the position of each server call that has no result yet."""

    def add(self, block: Content | None, item_id: str | None = None, phase: str | None = None) -> None:
        if block is not None:
            self._parts.append(Piece(block, item_id, phase))

    def extend(self, blocks: Iterable[Content]) -> None:
        self._parts += map(Piece, blocks)

    def text(self, text: str, signature: str | None = None) -> Text | None:
        return Text(text, **self._signed(signature)) if text or self._signed(signature) else None

    def thinking(self, text: str, signature: str | None = None, *, redacted: bool = False) -> Thinking:
        return Thinking(text, signature or None, self.issuer, redacted)

    def call(
        self, call_id: str, name: str, arguments: Any, signature: str | None = None, namespace: str | None = None
    ) -> ToolCall:
        return ToolCall(call_id, name, _arguments(arguments), namespace=namespace, **self._signed(signature))

    def add_server_call(self, call_id: str, name: str, arguments: Any) -> None:
        self._server_calls[call_id] = len(self._parts)
        self.add(ToolCall(call_id, name, _arguments(arguments), server=True, server_type=name, issuer=self.issuer))

    def add_server_result(self, call_id: str, name: str | None, result: Any, is_error: bool = False) -> None:
        if call_id not in self._server_calls:  # it was called in an earlier reply
            self.add_server_call(call_id, name or "tool", {})
        position = self._server_calls.pop(call_id)
        part = self._parts[position]
        assert isinstance(part, Piece)
        output = ServerToolOutput("" if result is None else as_text(_readable(result)), is_error=is_error)
        self._parts[position] = part._replace(block=part.block.replace(output=output))

    def add_native(self, wire: Json) -> None:
        """Add a block or item that the framework kept as the provider wrote it."""
        self._parts.append(wire)

    def messages(self, holder: Json, *, stop_reason: str | None = None, **fields: Any) -> list[Message]:
        """The reply, unless it is empty, with these fields. `holder` is blamed for a faulty native part."""
        messages = self._read_natively(holder) or [Message("assistant", tuple(self._neutral_blocks()))]
        said = (stop_reason or "unknown").lower().replace("-", "_")
        stop_reason = _STOP_REASONS.get(said, said)
        for index, message in enumerate(messages):
            if message.role == "assistant":
                reason = "tool_calls" if stop_reason == "stop" and message.tool_calls else stop_reason
                messages[index] = message.replace(provider=self.issuer, stop_reason=reason, **fields)
        kept = [message for message in messages if message.content or message.residue]
        self._left_out.count("empty replies", not kept)
        return kept

    def _signed(self, signature: str | None) -> dict[str, Any]:
        """Only Gemini signs texts and calls."""
        return {"signature": signature, "issuer": self.issuer} if signature and self.format == "gemini" else {}

    def _read_natively(self, holder: Json) -> list[Message]:
        parts = [part for part in self._parts if isinstance(part, Piece)]
        needs_wire = len(parts) < len(self._parts) or any(part.item for part in parts)
        if not (self.issuer and needs_wire and all(_has_wire_form(part.block) for part in parts)):
            return []
        body: Json
        if self.format == "openai-responses":
            body = {"input": _items(self._parts)}
        elif self.format == "anthropic":
            content = [write_block(part.block) if isinstance(part, Piece) else part for part in self._parts]
            body = {"messages": [{"role": "assistant", "content": content}]}
        else:
            return []
        return list(decoded(body, self.issuer, holder).messages)

    def _neutral_blocks(self) -> list[Content]:
        blocks: list[Content] = []
        for part in self._parts:
            if not isinstance(part, Piece):
                self._left_out.kind(part.get("type"), UNKNOWN_PARTS)
            elif type(part.block) is not Thinking or part.block.signature:
                blocks.append(part.block)
            elif part.block.text:
                # With neither its id nor its ciphertext, a reasoning item is only a summary, which is nobody's.
                blocks.append(Thinking(part.block.text) if self.format == "openai-responses" else part.block)
        return blocks


def _says_something(block: Content) -> bool:
    return not isinstance(block, Text | Thinking) or bool(block.text or block.signature)


def _issued(block: Content, issuer: str | None) -> Content:
    if isinstance(block, Thinking) or (isinstance(block, Text | ToolCall) and block.signature):
        return block.replace(issuer=issuer)
    return block


def _arguments(value: Any) -> Json | str:
    if isinstance(value, dict):
        return value
    return {} if value is None or value == "" else from_text(as_text(value))


def _readable(value: Any) -> Any:
    """A server tool's result without its ciphertext, which only the issuer may see."""
    if isinstance(value, dict):
        return {key: _readable(each) for key, each in value.items() if not key.startswith("encrypted")}
    return [_readable(each) for each in value] if isinstance(value, list) else value


def _has_wire_form(block: Content) -> bool:
    return type(block) in (Text, Thinking) or (type(block) is ToolCall and not block.server)


def _items(parts: list[Piece | Json]) -> list[Json]:
    """Responses items. A framework makes a part of each summary or text of an item, and they share its id."""
    items: list[Json] = []
    for part in parts:
        if not isinstance(part, Piece):
            items.append(part)
            continue
        item = _item(part)
        last = items[-1] if items else {}
        if "id" in item and (item["id"], item["type"]) == (last.get("id"), last.get("type")):
            for key, value in item.items():
                if isinstance(value, list) and isinstance(last.get(key), list):
                    last[key] += value
                else:
                    last[key] = value
        elif item["type"] != "reasoning" or item.keys() & {"id", "encrypted_content"}:
            items.append(item)
    return items


def _item(part: Piece) -> Json:
    block = part.block
    item: Json
    if type(block) is Thinking:
        item = {"type": "reasoning", "summary": [{"type": "summary_text", "text": block.text}] if block.text else []}
        if block.signature:
            item["encrypted_content"] = block.signature
    elif type(block) is Text:
        item = {"type": "message", "role": "assistant", "content": block.text}
        if "id" in part.item:
            item |= {"status": "completed", "content": [{"type": "output_text", "text": block.text, "annotations": []}]}
    else:
        assert type(block) is ToolCall
        item = {"type": "function_call", "call_id": block.id, "name": block.name, "arguments": arguments_text(block)}
        if block.namespace:
            item["namespace"] = block.namespace
    return item | part.item
