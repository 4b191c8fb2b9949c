"""What users and tools give a model, as files keep it: text, any JSON value, media and cache markers."""

import re
from collections.abc import Callable
from typing import Any

from crossturn import Content, File, Image, Text
from crossturn.adapter import Held, Json, Keys, Malformed, Reader, Residue, marks_of, maybe, need
from crossturn_adapters._shared.arguments import as_text
from crossturn_adapters.sources._shared.left_out import ABSENT_MEDIA, UNKNOWN_PARTS, LeftOut
from crossturn_adapters.sources._shared.records import text_or_parts

_REMOTE = re.compile(r"(data:|(https?|gs|s3)://)", re.IGNORECASE)
_BASE64 = re.compile(r"[\w+/\r\n-]+=*\s*", re.ASCII)
# How each kind of file starts, in base64.
_SIGNATURES = {
    "iVBORw0K": "image/png",
    "/9j/": "image/jpeg",
    "_9j_": "image/jpeg",
    "R0lGOD": "image/gif",
    "JVBERi": "application/pdf",
}
_NOBODY = Reader("", Keys())


def texts(value: Any) -> list[Content]:
    """A string as it is, and any other value as JSON."""
    return [] if value is None or value == "" else [Text(as_text(value))]


def text_and_media(
    holder: Json, key: str, left_out: LeftOut, **readers: Callable[[Json, LeftOut], Content | None]
) -> tuple[Content, ...]:
    """Content that is a string or typed parts. Each type besides "text" has its reader, or is left out."""
    blocks: list[Content | None] = []
    for part in text_or_parts(holder, key):
        kind = maybe(part, "type", str)
        if kind == "text":
            blocks.append(Text(need(part, "text", str)))
        elif kind in readers:
            blocks.append(readers[kind](part, left_out))
        else:
            left_out.kind(kind, UNKNOWN_PARTS)
    return tuple(filter(None, blocks))


def media(
    left_out: LeftOut,
    source: str | None,
    mime_type: str | None = None,
    *,
    is_image: bool = False,
    filename: str | None = None,
) -> Image | File | None:
    """The media in base64 or at a URL, which is not fetched. A path, or data that was cut short, is left out."""
    kind = _kind(mime_type, is_image)
    if mime_type and "*" in mime_type:
        mime_type = None
    fields: Json = {"mime_type": mime_type, "filename": filename}
    if source and _REMOTE.match(source):
        fields["url"] = source
        if source[:11].lower() == "data:image/":
            kind = Image
    elif source and _BASE64.fullmatch(source):
        mime_type = mime_type or _sniffed(source, kind is Image)
        kind = _kind(mime_type, kind is Image)
        fields |= {"data": source, "mime_type": mime_type}
    try:
        return _NOBODY.media(kind, {}, **fields).replace(residue=None)
    except Malformed:
        left_out.count(ABSENT_MEDIA)
        return None


def linked_media(
    left_out: LeftOut, link: str, mime_type: str | None, filename: str | None = None
) -> Image | File | None:
    """For a field that has a URL or a path. A path may look like base64."""
    return media(left_out, link if _REMOTE.match(link) else None, mime_type, filename=filename)


def uploaded(file_id: str, issuer: str | None, mime_type: str | None = None, *, is_image: bool = False) -> Image | File:
    """A file that only `issuer` has."""
    return _kind(mime_type, is_image)(file_id=file_id, mime_type=mime_type, issuer=issuer)


def cached(value: Held, ttl: object) -> Held:
    """`value` as the end of a prefix that is cached, at any provider that can be told so."""
    marks = marks_of(value).replace(cache="1h" if ttl == "1h" else "5m")
    return value.replace(residue=(value.residue or Residue("")).replace(marks=marks))


def _kind(mime_type: str | None, is_image: bool) -> type[Image | File]:
    return Image if is_image or (mime_type or "").startswith("image/") else File


def _sniffed(data: str, is_image: bool) -> str:
    """The media type that the start of some base64 shows."""
    if is_image and data.startswith("UklGR"):  # a RIFF file
        return "image/webp"
    known = (mime_type for start, mime_type in _SIGNATURES.items() if data.startswith(start))
    return next(known, "application/octet-stream")
