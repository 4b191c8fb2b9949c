"""The parts of a ModelRequest. Each is a message."""

from collections.abc import Iterator
from typing import Any

from crossturn import Content, Message
from crossturn.adapter import Json, inner, maybe, mismatch, need
from crossturn_adapters.sources._shared.content import cached, media, texts, uploaded
from crossturn_adapters.sources._shared.issuers import issuer_of
from crossturn_adapters.sources._shared.left_out import UNKNOWN_PARTS, LeftOut

FAILED = ("failed", "retried")
_URLS = ("image-url", "audio-url", "video-url", "document-url")


def read_request(parts: list[Json], left_out: LeftOut, *, is_last: bool) -> Iterator[Message]:
    for part in parts:
        kind, content = part["part_kind"], part.get("content")
        if part.get("scope") == "request" and not is_last:
            left_out.count("prompts that were for one earlier request")
        elif kind == "system-prompt":
            yield Message("system", tuple(texts(need(part, "content", str))))
        elif kind == "user-prompt":
            yield Message("user", _prompt(part, left_out))
        elif kind == "tool-return":
            left_out.count("results' metadata, which no model sees", bool(part.get("metadata")))
            yield _result(part, _returned(content, left_out), part.get("outcome") in FAILED)
        elif kind == "retry-prompt" and part.get("tool_name"):
            yield _result(part, texts(content), True)
        elif kind in ("retry-prompt", "retry-feedback", "compaction") and content:
            yield Message("user", tuple(texts(content)), injected=True)
        elif kind == "capability" and content:
            is_instruction = inner(part, "rendering").get("voice") == "instruction"
            yield Message("system" if is_instruction else "user", _prompt(part, left_out), injected=True)
        elif kind == "speech" and (said := spoken(part, left_out)):
            yield Message("user", (said,))
        else:
            left_out.kind(kind, UNKNOWN_PARTS)


def spoken(part: Json, left_out: LeftOut) -> Content | None:
    """Speech is sent to a text model as its transcript."""
    if transcript := texts(maybe(part, "transcript", str)):
        return transcript[0]
    return read_file(inner(part, "audio"), left_out)


def read_file(item: Json, left_out: LeftOut) -> Content | None:
    kind, mime_type = item.get("kind"), maybe(item, "media_type", str)
    if kind == "uploaded-file":
        return uploaded(need(item, "file_id", str), issuer_of(maybe(item, "provider_name", str)), mime_type)
    source = maybe(item, "url" if kind in _URLS else "data", str)
    return media(left_out, source, mime_type, is_image=kind == "image-url")


def _result(part: Json, content: list[Content], failed: bool) -> Message:
    return Message("tool", tuple(content), maybe(part, "tool_call_id", str), need(part, "tool_name", str), failed)


def _prompt(part: Json, left_out: LeftOut) -> tuple[Content, ...]:
    content = part.get("content")
    if not isinstance(content, str | list | dict):
        raise mismatch(part, "content", "a string or a list")
    blocks: list[Any] = []
    for item in content if isinstance(content, list) else [content]:
        if not isinstance(item, dict):
            blocks += texts(item)
        elif _is_file(item):
            blocks += filter(None, [read_file(item, left_out)])
        elif item.get("kind") in ("text-content", "structured-content"):
            blocks += texts(item.get("content") or item.get("value"))
        elif item.get("kind") == "cache-point" and blocks:
            blocks[-1] = cached(blocks[-1], item.get("ttl"))
        else:
            left_out.kind(item.get("kind"), UNKNOWN_PARTS)
    return tuple(blocks)


def _returned(value: Any, left_out: LeftOut) -> list[Content]:
    """A tool may return files, alone or in a list with other values."""
    items = value if isinstance(value, list) else [value]
    if not any(map(_is_file, items)):
        return texts(value)
    blocks: list[Content] = []
    for item in items:
        blocks += filter(None, [read_file(item, left_out)]) if _is_file(item) else texts(item)
    return blocks


def _is_file(item: Any) -> bool:
    """A tool's own data may have a `kind` too."""
    match item:
        case {"kind": "binary", "media_type": str()} | {"kind": "uploaded-file", "file_id": str()}:
            return True
        case {"kind": kind, "url": str()}:
            return kind in _URLS
    return False
