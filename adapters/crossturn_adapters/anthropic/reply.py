"""The body of a Messages reply."""

from crossturn import Message, Usage
from crossturn.adapter import Json, Provider, Reader, count, inner, maybe, mismatch, objects, restore_envelope
from crossturn_adapters._shared.replies import as_reply, fill_nulls, raise_if_error, write_stop, write_usage
from crossturn_adapters._shared.turns import message_of
from crossturn_adapters.anthropic.blocks import read_block, write_blocks

STOP_REASONS = {
    "end_turn": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "stop_sequence": "stop_sequence",
    "pause_turn": "pause_turn",
    "refusal": "refusal",
}
_EMPTY_FIELDS: dict[str, Json] = {"text": {"text": ""}, "thinking": {"thinking": ""}, "tool_use": {"input": {}}}
_ERRORS = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


def read_reply(provider: Provider, body: Json, reader: Reader) -> Message:
    raise_if_error(body)
    if body.get("role", "assistant") != "assistant":
        raise mismatch(body, "role", "one of assistant")
    # Compatible servers write null, or nothing, for a turn in which the model said nothing.
    blocks = objects(body, "content", required=not body.get("stop_reason"))
    fill_nulls(blocks, _EMPTY_FIELDS)
    for block in blocks:
        block.pop("parsed_output", None)  # the SDK's addition, which the API would refuse
    message = as_reply(
        message_of(reader, "assistant", [read_block(reader, each) for each in blocks]),
        provider,
        id=maybe(body, "id", str),
        model=maybe(body, "model", str),
        stop=maybe(body, "stop_reason", str),
        usage=_read_usage(usage) if (usage := inner(body, "usage")) else None,
    )
    return reader.keep_envelope(message, body, _envelope(provider, message, blocks))


def write_reply(provider: Provider, message: Message) -> Json:
    return restore_envelope(_envelope(provider, message, write_blocks(message)), message.residue)


def write_error(provider: Provider, status: int, reason: str) -> Json:
    kind = _ERRORS.get(status, "invalid_request_error" if status < 500 else "api_error")
    return {"type": "error", "error": {"type": kind, "message": reason}}


def _envelope(provider: Provider, message: Message, blocks: list[Json]) -> Json:
    return {
        "id": message.id,
        "type": "message",
        "role": "assistant",
        "model": message.model or "",
        "content": blocks,
        "stop_reason": write_stop(provider, message),
        "stop_sequence": None,
        "usage": write_usage(message, _read_usage, _usage_wire),
    }


def _read_usage(wire: Json) -> Usage:
    read, written = count(wire, "cache_read_input_tokens"), count(wire, "cache_creation_input_tokens")
    thinking = count(inner(wire, "output_tokens_details"), "thinking_tokens")
    return Usage(
        input_tokens=count(wire, "input_tokens") + read + written,
        output_tokens=count(wire, "output_tokens"),
        cache_read_tokens=read,
        cache_write_tokens=written,
        reasoning_tokens=thinking,
        raw=wire,
    )


def _usage_wire(usage: Usage) -> Json:
    return {
        "input_tokens": usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens,
        "output_tokens": usage.output_tokens,
        "cache_read_input_tokens": usage.cache_read_tokens,
        "cache_creation_input_tokens": usage.cache_write_tokens,
        "output_tokens_details": {"thinking_tokens": usage.reasoning_tokens},
    }
