"""A framework keeps a reply as parts of its own. This puts them together again, as their provider takes them back."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from crossturn import (
    Content,
    InputError,
    Message,
    ServerToolOutput,
    Text,
    Thinking,
    ToolCall,
    decode_request,
    get_provider,
)
from crossturn.adapter import Json, Malformed, arguments_text
from crossturn_adapters._shared.arguments import as_text, from_text
from crossturn_adapters.anthropic.blocks import write_block
from crossturn_adapters.sources._history import LeftOut
from crossturn_adapters.sources._issuers import issuer_of

UNKNOWN_PARTS = "parts with no neutral form"

_STOP_REASONS = {
    "end_turn": "stop",
    "completed": "stop",
    "tool_call": "tool_calls",
    "tool_use": "tool_calls",
    "max_tokens": "length",
}


def issuer_by_ids(provider: str | None, ids: Iterable[str | None], model: str | None) -> str | None:
    """A framework has one name for both of OpenAI's APIs. The ids of a reply and its parts tell them apart."""
    has_items = any((each or "").startswith(("resp_", "rs_", "fc_", "cmp_")) for each in ids)
    api = "responses" if has_items else "chat"
    return issuer_of(provider, api=api, model=model) or issuer_of(provider, model=model)


class _Part(NamedTuple):
    block: Content
    item: Json
    """For the Responses API, the `id` and `phase` of the item that the block was in."""


class Reply:
    """Collects one reply. Where the issuer needs more than neutral fields, its own format reads the result."""

    def __init__(self, issuer: str | None, left_out: LeftOut) -> None:
        self.issuer = issuer
        self.format = get_provider(issuer).format if issuer else None
        self._left_out = left_out
        self._parts: list[_Part | Json] = []
        self._server_calls: dict[str, int] = {}
        """By id, the position of each server call that has no result yet."""

    def add(self, block: Content | None, item_id: str | None = None, phase: str | None = None) -> None:
        if block is not None:
            item = {key: value for key, value in (("id", item_id), ("phase", phase)) if value}
            self._parts.append(_Part(block, item))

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
        assert isinstance(part, _Part)
        output = ServerToolOutput("" if result is None else as_text(_readable(result)), is_error=is_error)
        self._parts[position] = part._replace(block=part.block.replace(output=output))

    def add_native(self, wire: Json) -> None:
        """Add a block or item that the framework kept as the provider wrote it."""
        self._parts.append(wire)

    def messages(self, holder: Json, *, stop_reason: str | None = None, **fields: Any) -> list[Message]:
        """The reply, unless it is empty, with these fields. `holder` is blamed for a faulty native part."""
        messages = self._read_natively(holder) or [Message("assistant", tuple(self._neutral_blocks()))]
        stop_reason = stop_reason and _STOP_REASONS.get(stop_reason.lower(), stop_reason.lower())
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
        parts = [part for part in self._parts if isinstance(part, _Part)]
        needs_wire = len(parts) < len(self._parts) or any(part.item for part in parts)
        if not (self.issuer and needs_wire and all(_has_wire_form(part.block) for part in parts)):
            return []
        body: Json
        if self.format == "openai-responses":
            body = {"input": _items(self._parts)}
        elif self.format == "anthropic":
            content = [write_block(part.block) if isinstance(part, _Part) else part for part in self._parts]
            body = {"messages": [{"role": "assistant", "content": content}]}
        else:
            return []
        try:
            return list(decode_request(body, self.issuer).messages)
        except InputError as error:
            field = (error.path or "").rpartition(".")[2]
            raise Malformed(f"in a part of this reply, {field}: {error.reason}", holder) from None

    def _neutral_blocks(self) -> list[Content]:
        blocks: list[Content] = []
        for part in self._parts:
            if not isinstance(part, _Part):
                self._left_out.kind(part.get("type"), UNKNOWN_PARTS)
            elif type(part.block) is not Thinking or part.block.signature:
                blocks.append(part.block)
            elif part.block.text:
                # With neither its id nor its ciphertext, a reasoning item is only a summary, which is nobody's.
                blocks.append(Thinking(part.block.text) if self.format == "openai-responses" else part.block)
        return blocks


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


def _items(parts: list[_Part | Json]) -> list[Json]:
    """Responses items. A framework makes a part of each summary or text of an item, and they share its id."""
    items: list[Json] = []
    for part in parts:
        if not isinstance(part, _Part):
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


def _item(part: _Part) -> Json:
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
