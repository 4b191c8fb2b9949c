"""An interaction, as a reply."""

from crossturn import Message, Usage
from crossturn.adapter import Json, Provider, Reader, Unknown, count, inner, maybe, need, objects, restore_envelope
from crossturn_adapters._shared.replies import (
    as_reply,
    provider_error,
    raise_if_error,
    reply_id,
    write_stop,
    write_usage,
)
from crossturn_adapters._shared.turns import message_of
from crossturn_adapters.gemini_interactions.steps import StepWriter, read_step

_SDK_FIELDS = ("output_text", "output_image", "output_audio", "output_video", "sdk_http_response")


def read_reply(provider: Provider, body: Json, reader: Reader) -> Message:
    raise_if_error(body)
    if (status := need(body, "status", str)) == "failed":
        raise provider_error(next(iter(objects(body, "errors")), "the interaction failed"), body)
    for key in _SDK_FIELDS:
        body.pop(key, None)
    steps = objects(body, "steps", required=status == "completed")
    pieces = [
        Unknown(step["type"], step) if type(piece := read_step(reader, step)) is Message else piece for step in steps
    ]
    message = as_reply(
        message_of(reader, "assistant", pieces),
        provider,
        id=maybe(body, "id", str),
        model=maybe(body, "model", str),
        stop=status,
        usage=_read_usage(usage) if (usage := inner(body, "usage")) else None,
    )
    return reader.keep_envelope(message, body, _envelope(provider, message, steps))


def write_reply(provider: Provider, message: Message) -> Json:
    return restore_envelope(_envelope(provider, message, StepWriter().write(message)), message.residue)


def _envelope(provider: Provider, message: Message, steps: list[Json]) -> Json:
    return {
        "id": reply_id("v1_", message),
        "object": "interaction",
        "model": message.model or "",
        "status": write_stop(provider, message),
        "steps": steps,
        "usage": write_usage(message, _read_usage, _usage_wire),
    }


def _read_usage(wire: Json) -> Usage:
    thoughts = count(wire, "total_thought_tokens")
    given = count(wire, "total_input_tokens") + count(wire, "total_tool_use_tokens")
    return Usage(
        given, count(wire, "total_output_tokens") + thoughts, count(wire, "total_cached_tokens"), 0, thoughts, wire
    )


def _usage_wire(usage: Usage) -> Json:
    return {
        "total_input_tokens": usage.input_tokens,
        "total_cached_tokens": usage.cache_read_tokens,
        "total_output_tokens": usage.output_tokens - usage.reasoning_tokens,
        "total_thought_tokens": usage.reasoning_tokens,
        "total_tokens": usage.input_tokens + usage.output_tokens,
    }
