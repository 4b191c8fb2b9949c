"""ModelMessage, which version 4 calls CoreMessage: what the SDK gives to a provider."""

from collections.abc import Iterator
from typing import Any

from crossturn import Content, Message, Text
from crossturn.adapter import Held, Json, inner, maybe, mismatch, need, objects
from crossturn_adapters._shared.buffers import string_or_buffer
from crossturn_adapters.sources._shared.content import cached, media, texts, uploaded
from crossturn_adapters.sources._shared.issuers import issuer_of
from crossturn_adapters.sources._shared.left_out import UNKNOWN_PARTS, LeftOut
from crossturn_adapters.sources._shared.records import first_string
from crossturn_adapters.sources._shared.replies import Reply, fullest_reasoning_details

# What only the author of a reply puts in a part's options.
_PROOFS = ("signature", "redactedData", "thoughtSignature", "itemId", "reasoningEncryptedContent", "reasoning_details")
_OPTIONS = ("providerOptions", "providerMetadata", "callProviderMetadata", "experimental_providerMetadata")
_MEDIA = ("image", "file", "media", "image-data", "image-url", "file-data", "file-url")
_FAILED = ("error-text", "error-json", "execution-denied")
DENIED = "The user denied this call."


def read_message(wire: Json, left_out: LeftOut) -> list[Message]:
    content = wire.get("content")
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else objects(wire, "content", required=True)
    if wire["role"] == "assistant":
        reply = PartReader(parts, left_out)
        for part in parts:
            reply.read(part)
        return reply.messages(wire)
    if wire["role"] == "tool":
        results = list(_results(parts, left_out))
        return [*results[:-1], *(_with_marker(last, wire) for last in results[-1:])]
    return [read_input(wire, parts, left_out)]


def read_input(wire: Json, parts: list[Json], left_out: LeftOut) -> Message:
    if wire["role"] not in ("system", "user"):
        raise mismatch(wire, "role", "one of system, user, assistant, tool")
    blocks: list[Any] = _blocks(parts, left_out)
    if blocks:
        blocks[-1] = _with_marker(blocks[-1], wire)
    return Message(wire["role"], tuple(blocks))


class PartReader(Reply):
    """Reads the parts of one reply. Its issuer is the provider under whose name they hold signatures or ids."""

    def __init__(self, parts: list[Json], left_out: LeftOut) -> None:
        signers = (name for part in parts for name, options in _options(part).items() if options.keys() & _PROOFS)
        self._name = next(signers, "")
        has_items = any("itemId" in _options(part).get(self._name, ()) for part in parts)
        super().__init__(issuer_of(self._name, api="responses" if has_items else None), left_out)
        details = fullest_reasoning_details(_options(part).get("openrouter", {}) for part in parts)
        self._has_details = bool(details)
        self.extend(details)

    def read(self, part: Json) -> None:
        own = _options(part).get(self._name, {})
        item_id = maybe(own, "itemId", str)
        match need(part, "type", str):
            case "text":
                text = self.text(need(part, "text", str), maybe(own, "thoughtSignature", str))
                self.add(text and _with_marker(text, part), item_id, maybe(own, "phase", str))
            case "reasoning" if self._has_details:
                pass
            case "reasoning":
                redacted = maybe(own, "redactedData", str)
                signature = redacted or first_string(own, "signature", "thoughtSignature", "reasoningEncryptedContent")
                # Version 4 has a signature on the part itself, and does not say whose it is.
                signature = signature or maybe(part, "signature", str)
                self.add(self.thinking(need(part, "text", str), signature, redacted=bool(redacted)), item_id)
            case "redacted-reasoning":
                self.add(self.thinking("", need(part, "data", str), redacted=True))
            case "tool-call":
                self.read_call(part, need(part, "toolName", str), part.get("input", part.get("args")))
            case "tool-result":
                output = inner(part, "output")
                call_id, failed = need(part, "toolCallId", str), output.get("type") in _FAILED
                self.add_server_result(call_id, maybe(part, "toolName", str), output.get("value"), failed)
            case _:
                self.add(_block(part, self._left_out))

    def read_call(self, part: Json, name: str, arguments: Any) -> None:
        call_id, own = need(part, "toolCallId", str), _options(part).get(self._name, {})
        if part.get("providerExecuted"):
            self.add_server_call(call_id, name, arguments)
        else:
            call = self.call(
                call_id, name, arguments, maybe(own, "thoughtSignature", str), maybe(own, "namespace", str)
            )
            self.add(call, maybe(own, "itemId", str))


def _options(part: Json) -> dict[str, Json]:
    """A part's options or metadata, by the provider that they are for."""
    by_provider = next(filter(None, (inner(part, key) for key in _OPTIONS)), {})
    return {name: options for name, options in by_provider.items() if isinstance(options, dict)}


def _with_marker(value: Held, wire: Json) -> Held:
    for options in _options(wire).values():
        if marker := inner(options, "cacheControl") or inner(options, "cachePoint"):
            return cached(value, marker.get("ttl"))
    return value


def _results(parts: list[Json], left_out: LeftOut) -> Iterator[Message]:
    for part in parts:
        if need(part, "type", str) != "tool-result":
            left_out.kind(part["type"], UNKNOWN_PARTS)
            continue
        if "output" not in part:  # version 4
            shown = objects(part, "experimental_content") or objects(part, "content")
            content, failed = _blocks(shown, left_out) or texts(part.get("result")), bool(part.get("isError"))
        else:
            output = need(part, "output", dict)
            content, failed = _output(output, left_out), output.get("type") in _FAILED
        call_id, name = need(part, "toolCallId", str), maybe(part, "toolName", str)
        yield _with_marker(Message("tool", tuple(content), call_id, name, failed), part)


def _output(output: Json, left_out: LeftOut) -> list[Content]:
    match need(output, "type", str):
        case "content":
            return _blocks(objects(output, "value"), left_out)
        case "execution-denied":
            return texts(output.get("reason") or DENIED)
    return texts(output.get("value"))


def _blocks(parts: list[Json], left_out: LeftOut) -> list[Content]:
    blocks: Iterator[tuple[Any, Json]] = ((_block(part, left_out), part) for part in parts)
    return [_with_marker(block, part) for block, part in blocks if block]


def _block(part: Json, left_out: LeftOut) -> Content | None:
    kind = need(part, "type", str)
    if kind == "text":
        return Text(text) if (text := need(part, "text", str)) else None
    mime_type, is_image = first_string(part, "mediaType", "mimeType"), kind.startswith("image")
    if kind in _MEDIA:
        key = next((key for key in ("image", "data", "url") if key in part), "data")
        return media(
            left_out, string_or_buffer(part, key), mime_type, is_image=is_image, filename=maybe(part, "filename", str)
        )
    if kind.endswith("file-id") and isinstance(ids := part.get("fileId"), dict) and ids:
        provider = next(iter(ids))
        return uploaded(need(ids, provider, str), issuer_of(provider), mime_type, is_image=is_image)
    left_out.kind(kind, UNKNOWN_PARTS)
    return None
