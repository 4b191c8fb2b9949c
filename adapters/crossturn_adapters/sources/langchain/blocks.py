"""Text and media. LangChain takes its own blocks, of this version or the last, and those of any provider."""

from functools import partial
from typing import Any

from crossturn import Content, File, Text
from crossturn.adapter import Json, inner, mismatch, need, to_base64
from crossturn_adapters._shared.arguments import as_text
from crossturn_adapters.sources._shared.content import cached, media, uploaded
from crossturn_adapters.sources._shared.left_out import UNKNOWN_PARTS, LeftOut
from crossturn_adapters.sources._shared.records import first_string

MEDIA = (
    "image",
    "image_url",
    "input_image",
    "file",
    "input_file",
    "document",
    "audio",
    "input_audio",
    "video",
    "media",
)
_SOURCES = ("base64", "data", "url", "file_data", "file_url", "image_url", "file_uri", "fileUri")
_AUDIO = {"mp3": "audio/mpeg", "wav": "audio/wav"}


def blocks_in(fields: Json) -> list[Json]:
    """A message's content, which is a string, or a list of strings and blocks."""
    content = fields.get("content")
    if not isinstance(content, str | list):
        raise mismatch(fields, "content", "a string or a list")
    blocks = []
    for each in content if isinstance(content, list) else [content]:
        if not isinstance(each, dict):
            blocks.append({"type": "text", "text": as_text(each)})
        elif each.get("type") == "non_standard":
            blocks.append(need(each, "value", dict))
        else:
            blocks.append(each)
    return blocks


def read_content(fields: Json, holder: str | None, left_out: LeftOut) -> tuple[Content, ...]:
    """The content of any message but a reply. `holder` is the provider that has its uploaded files."""
    content: list[Any] = []
    for wire in blocks_in(fields):
        if "cachePoint" in wire and content:
            content[-1] = cached(content[-1], inner(wire, "cachePoint").get("ttl"))
            continue
        block: Any = read_block(wire, holder, left_out)
        if block:
            marker = inner(wire, "cache_control") or inner(inner(wire, "extras"), "cache_control")
            content.append(cached(block, marker.get("ttl")) if marker else block)
    return tuple(content)


def read_block(wire: Json, holder: str | None, left_out: LeftOut) -> Content | None:
    kind = wire.get("type")
    if kind in ("text", "input_text", "output_text"):
        return Text(text) if (text := need(wire, "text", str)) else None
    if kind in MEDIA or kind == "text-plain":
        return _read_media(wire, holder, left_out)
    if kind in (None, "json", "search_result"):  # a tool's rows, which the model reads as they are
        return Text(as_text(wire.get("json", wire)))
    left_out.kind(kind, UNKNOWN_PARTS)
    return None


def _read_media(wire: Json, holder: str | None, left_out: LeftOut) -> Content | None:
    kind = wire["type"]
    # Anthropic nests the fields under `source`, and OpenAI's chat under the block's type.
    nested: Json = next((wire[key] for key in ("source", kind) if isinstance(wire.get(key), dict)), {})
    fields = inner(wire, "metadata") | inner(wire, "extras") | wire | nested
    first = partial(first_string, fields)
    mime_type = first("mime_type", "mimeType", "media_type") or _AUDIO.get(first("format") or "")
    filename, is_image = first("filename", "title"), "image" in kind
    form = first("source_type") or nested.get("type")
    text = first("text", "data", "url") if form == "text" else first("text")
    if text:
        return File(to_base64(text.encode(errors="replace")), mime_type or "text/plain", filename=filename)
    file_id = first("id") if form == "id" else first("file_id", "fileId")
    if file_id:
        return uploaded(file_id, holder, mime_type, is_image=is_image)
    if kind == "document":
        mime_type = mime_type or "application/pdf"
    return media(left_out, first(*_SOURCES), mime_type, is_image=is_image, filename=filename)
