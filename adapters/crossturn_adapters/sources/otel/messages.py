"""The conventions' messages, with the spellings of pydantic-ai, which came before some of them."""

from typing import Any

from crossturn import Content, Message, Text, Usage
from crossturn.adapter import Json, maybe, need, objects
from crossturn_adapters.sources._shared.content import media, texts
from crossturn_adapters.sources._shared.issuers import issuer_by_ids
from crossturn_adapters.sources._shared.left_out import ABSENT_MEDIA, UNKNOWN_PARTS, LeftOut
from crossturn_adapters.sources._shared.records import first_string
from crossturn_adapters.sources._shared.replies import Reply

REASONING = ("reasoning", "thinking")
_MEDIA = ("blob", "uri", "binary", "image-url", "audio-url", "video-url", "document-url")
_TOKENS = ("input", "output", "cache_read.input", "cache_creation.input", "reasoning.output")


def is_telling(wire: Json) -> bool:
    """Gemini's parts have no type, and the AI SDK's have their text under `text`."""
    if "role" not in wire or not isinstance(wire.get("parts"), list):
        return False
    return any(
        isinstance(part, dict)
        and (part.get("type") in ("tool_call", "tool_call_response", "uri") or part.keys() >= {"type", "content"})
        for part in wire["parts"]
    )


def read_message(wire: Json, left_out: LeftOut, span: Json | None = None) -> list[Message]:
    """`span` has the attributes of the call that this message answered. Results may be under any role."""
    role, parts = need(wire, "role", str).lower(), objects(wire, "parts", required=True)
    results = [_result(part, left_out) for part in parts if _is_result(part)]
    parts = [part for part in parts if not _is_result(part)]
    if not parts:
        return results
    # A role may be any word, and only a model makes calls.
    if role in ("assistant", "model", "ai") or any(part["type"] == "tool_call" for part in parts):
        return [*_read_reply(wire, parts, span or {}, left_out), *results]
    content = tuple(filter(None, (_block(part, left_out) for part in parts)))
    if role == "tool" and not results:
        return [Message("tool", content, maybe(wire, "tool_call_id", str), maybe(wire, "name", str))]
    return [*results, Message("system" if role in ("system", "developer") else "user", content)]


def _read_reply(wire: Json, parts: list[Json], span: Json, left_out: LeftOut) -> list[Message]:
    model = first_string(span, "gen_ai.response.model", "gen_ai.request.model")
    reply_id, provider = (
        first_string(span, "gen_ai.response.id"),
        first_string(span, "gen_ai.provider.name", "gen_ai.system"),
    )
    reply = Reply(issuer_by_ids(provider, [reply_id], model), left_out)
    for part in parts:
        kind, call_id = part["type"], maybe(part, "id", str) or ""
        if kind in REASONING:
            reply.add(reply.thinking(maybe(part, "content", str) or ""))
        elif kind == "tool_call" and not part.get("builtin"):
            reply.add(reply.call(call_id, need(part, "name", str), part.get("arguments")))
        elif kind in ("tool_call", "server_tool_call"):
            reply.add_server_call(call_id, need(part, "name", str), part.get("arguments", part.get(kind)))
        elif kind in ("tool_call_response", "server_tool_call_response"):
            reply.add_server_result(call_id, maybe(part, "name", str), part.get(kind, _response(part)))
        else:
            reply.add(_block(part, left_out))
    counts = [span.get(f"gen_ai.usage.{name}_tokens") for name in _TOKENS]
    usage = Usage(*(each if type(each) is int else 0 for each in counts)) if any(counts) else None  # type: ignore[arg-type]
    return reply.messages(wire, model=model, id=reply_id, usage=usage, stop_reason=maybe(wire, "finish_reason", str))


def _is_result(part: Json) -> bool:
    return need(part, "type", str) == "tool_call_response" and not part.get("builtin")


def _response(part: Json) -> Any:
    return part.get("response", part.get("result"))


def _result(part: Json, left_out: LeftOut) -> Message:
    response = _response(part)
    if isinstance(response, list) and response and all(map(_is_part, response)):
        content = list(filter(None, (_block(each, left_out) for each in response)))
    else:
        content = texts(response)
    return Message("tool", tuple(content), maybe(part, "id", str), maybe(part, "name", str))


def _is_part(value: Any) -> bool:
    """A response is any JSON value, which may be a list of parts."""
    match value:
        case {"type": "text", "content": str()} | {"type": "text", "text": str()}:
            return True
        case {"type": "blob", "content": str()} | {"type": "uri", "uri": str()}:
            return True
    return False


def _block(part: Json, left_out: LeftOut) -> Content | None:
    kind = part["type"]
    if kind in _MEDIA:
        source, mime_type = first_string(part, "content", "uri", "url"), first_string(part, "mime_type", "media_type")
        return media(left_out, source, mime_type, is_image=kind == "image-url" or part.get("modality") == "image")
    if kind == "file":
        left_out.count(ABSENT_MEDIA)
    elif kind not in ("text", "transcription", "compaction", "refusal"):
        left_out.kind(kind, UNKNOWN_PARTS)
    elif text := maybe(part, "content", str) or first_string(part, "text"):
        return Text(text)
    else:
        left_out.count("parts whose text was not recorded", part.get("content") is None)
    return None
