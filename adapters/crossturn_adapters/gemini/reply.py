"""The body of a generateContent reply. The message is its first candidate; any others ride along in the residue."""

from msgspec.structs import replace

from crossturn import Message, Usage
from crossturn.adapter import (
    Json,
    Provider,
    Reader,
    Unknown,
    count,
    hint,
    inner,
    maybe,
    mismatch,
    objects,
    restore_envelope,
)
from crossturn_adapters._shared.replies import as_reply, raise_if_error, reply_id, write_stop, write_usage
from crossturn_adapters._shared.turns import message_of
from crossturn_adapters.gemini.grounding import grounded, metadata_of
from crossturn_adapters.gemini.parts import PartReader, PartWriter
from crossturn_adapters.gemini.spelling import camel

SDK_FIELDS = ("sdkHttpResponse", "automaticFunctionCallingHistory", "parsed")


def read_reply(provider: Provider, body: Json, reader: Reader) -> Message:
    raise_if_error(body)
    for key in SDK_FIELDS:
        body.pop(key, None)
    wire = camel(body)
    candidates, blocked = objects(wire, "candidates"), camel(inner(wire, "promptFeedback")).get("blockReason")
    if not candidates and not blocked:
        raise mismatch(wire, "candidates", "at least one candidate")
    first = camel(candidates[0]) if candidates else {}
    parts, own_id = objects(inner(first, "content"), "parts"), maybe(wire, "responseId", str)
    read = PartReader(reader, own_id).read
    pieces = [Unknown("functionResponse", part) if type(piece := read(part)) is Message else piece for part in parts]
    message = message_of(reader, "assistant", pieces)
    message = as_reply(
        replace(message, content=grounded(reader, message.content, first)),
        provider,
        id=own_id,
        model=maybe(wire, "modelVersion", str),
        stop=maybe(first, "finishReason", str) if candidates else "SAFETY",
        usage=_read_usage(usage) if (usage := inner(wire, "usageMetadata")) else None,
    )
    if candidates[1:]:
        message, body = reader.hinted(message, candidates=candidates[1:]), body | {"candidates": candidates[:1]}
    return reader.keep_envelope(message, body, _envelope(provider, message, parts))


def write_reply(provider: Provider, message: Message) -> Json:
    body = restore_envelope(_envelope(provider, message, PartWriter().write_all(message)), message.residue)
    others = hint(message, "candidates")
    return body | {"candidates": [*body["candidates"], *others]} if others else body


def _envelope(provider: Provider, message: Message, parts: list[Json]) -> Json:
    reason = "STOP" if message.stop_reason == "tool_calls" else write_stop(provider, message)
    return {
        "candidates": [
            {"content": {"role": "model", "parts": parts}, "finishReason": reason, "index": 0, **metadata_of(message)}
        ],
        "usageMetadata": write_usage(message, _read_usage, _usage_wire),
        "modelVersion": message.model or "",
        "responseId": reply_id("", message),
    }


def _read_usage(wire: Json) -> Usage:
    thoughts = count(wire, "thoughtsTokenCount")
    given = count(wire, "promptTokenCount") + count(wire, "toolUsePromptTokenCount")
    return Usage(
        given, count(wire, "candidatesTokenCount") + thoughts, count(wire, "cachedContentTokenCount"), 0, thoughts, wire
    )


def _usage_wire(usage: Usage) -> Json:
    return {
        "promptTokenCount": usage.input_tokens,
        "cachedContentTokenCount": usage.cache_read_tokens,
        "candidatesTokenCount": usage.output_tokens - usage.reasoning_tokens,
        "thoughtsTokenCount": usage.reasoning_tokens,
        "totalTokenCount": usage.input_tokens + usage.output_tokens,
    }
