"""The body of a Responses reply."""

from msgspec.structs import replace

from crossturn import Message, Text
from crossturn.adapter import Json, Provider, Reader, digest, hint, inner, maybe, objects, restore_envelope
from crossturn_adapters._shared import openai
from crossturn_adapters._shared.replies import (
    as_reply,
    assistant_of,
    provider_error,
    raise_if_error,
    reply_id,
    write_stop,
    write_usage,
)
from crossturn_adapters.openai_responses.items import ItemReader, ItemWriter

# A reply repeats these from its request. Keeping them would store the tool list again with every turn.
_ECHOED = ("tools", "instructions")
_UNFINISHED = ("queued", "in_progress", "cancelled")
_USAGE = openai.UsageKeys("input_tokens", "output_tokens")


def read_reply(provider: Provider, body: Json, reader: Reader) -> Message:
    raise_if_error(body)
    if body.get("status") == "failed":
        raise provider_error("the response failed", body)
    items, read = objects(body, "output", required=True), ItemReader(reader).read
    for item in items:  # the SDK's additions
        item.pop("parsed_arguments", None)
        for part in (
            objects(item, "content") if item.get("type") == "message" and type(item.get("content")) is list else ()
        ):
            part.pop("parsed", None)
    message = as_reply(
        assistant_of(reader, items, read),
        provider,
        id=maybe(body, "id", str),
        model=maybe(body, "model", str),
        stop=maybe(inner(body, "incomplete_details"), "reason", str) or maybe(body, "status", str),
        usage=_USAGE.read(usage) if (usage := inner(body, "usage")) else None,
    )
    if any(type(block) is Text and hint(block, "refusal") for block in message.content):
        message = replace(message, stop_reason="refusal")
    ours = _envelope(provider, message, items)
    return reader.keep_envelope(message, body | {key: ours[key] for key in _ECHOED}, ours)


def write_reply(provider: Provider, message: Message) -> Json:
    items = ItemWriter(is_reply=True).write([message])
    if message.provider != provider.name:
        items = [_identified(item, position) for position, item in enumerate(items)]
    return restore_envelope(_envelope(provider, message, items), message.residue)


def _identified(item: Json, position: int) -> Json:
    """The SDK's types demand an id of an output message. A call's is optional, and so is not made up."""
    ids = {"id": "msg_" + digest([position, item])[:24]} if item["type"] == "message" else {}
    return item if "id" in item or item["type"] == "reasoning" else ids | {"status": "completed"} | item


def _envelope(provider: Provider, message: Message, items: list[Json]) -> Json:
    finished = message.stop_reason in ("stop", "tool_calls", "refusal")
    status = "completed" if finished else message.stop_reason if message.stop_reason in _UNFINISHED else "incomplete"
    return {
        "id": reply_id("resp_", message),
        "object": "response",
        "created_at": 0,
        "model": message.model or "",
        "status": status,
        "incomplete_details": {"reason": write_stop(provider, message)} if status == "incomplete" else None,
        "error": None,
        "output": items,
        "instructions": None,
        "tools": [],
        "tool_choice": "auto",
        "parallel_tool_calls": True,
        "usage": write_usage(message, _USAGE.read, _USAGE.write),
    }
