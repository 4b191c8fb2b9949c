"""Converse's images, documents, video and audio, both ways."""

from base64 import b64decode

from crossturn import File, Image, InputError
from crossturn.adapter import Json, Notes, Reader, can_encode_utf8, inner, maybe, need, objects, to_base64
from crossturn_adapters._shared.buffers import string_or_buffer
from crossturn_adapters._shared.turns import paragraphs

_OFFICE = "application/vnd.openxmlformats-officedocument."
FORMATS = {
    "image": {name: f"image/{name}" for name in ("png", "jpeg", "gif", "webp")},
    "document": {
        "pdf": "application/pdf",
        "txt": "text/plain",
        "md": "text/markdown",
        "csv": "text/csv",
        "html": "text/html",
        "doc": "application/msword",
        "xls": "application/vnd.ms-excel",
        "docx": _OFFICE + "wordprocessingml.document",
        "xlsx": _OFFICE + "spreadsheetml.sheet",
    },
    "video": {
        "mp4": "video/mp4",
        "webm": "video/webm",
        "mpeg": "video/mpeg",
        "mov": "video/quicktime",
        "mkv": "video/x-matroska",
    },
    "audio": {"mp3": "audio/mpeg", "wav": "audio/wav", "flac": "audio/flac", "ogg": "audio/ogg", "aac": "audio/aac"},
}
_KINDS = {mime_type: (kind, name) for kind, formats in FORMATS.items() for name, mime_type in formats.items()}
UNNAMED = "document"


class _Notes(Notes, frozen=True):
    as_text: bool = False
    """A document's source was text, and not bytes."""
    chunks: list[int] = []
    """The lengths of that text's pieces, if it came in pieces."""


def read_media(reader: Reader, wire: Json) -> Image | File | None:
    kind = next((kind for kind in FORMATS if kind in wire), None)
    if kind is None:
        return None
    fields = need(wire, kind, dict)
    source, mime_type = need(fields, "source", dict), FORMATS[kind].get(maybe(fields, "format", str) or "")
    data, url = string_or_buffer(source, "bytes"), maybe(inner(source, "s3Location"), "uri", str)
    if kind == "document" and data is None and url is None:
        return _read_text_document(reader, fields, source, mime_type)
    if mime_type is None or (data is None and url is None):
        return None
    found = {"data": data, "url": url, "mime_type": mime_type, "filename": maybe(fields, "name", str)}
    return reader.media(Image, source, **found) if kind == "image" else reader.media(File, source, **found)


def _read_text_document(reader: Reader, fields: Json, source: Json, mime_type: str | None) -> File | None:
    chunks = [need(each, "text", str) for each in objects(source, "content")]
    text = "\n\n".join(chunks) if chunks else maybe(source, "text", str)
    if text is None or not can_encode_utf8(text):
        return None
    is_text_type = (mime_type or "").startswith("text/")
    found = {"data": to_base64(text.encode()), "mime_type": mime_type if is_text_type else "text/plain"}
    block = reader.media(File, source, filename=maybe(fields, "name", str), **found)
    return reader.noted(block, _Notes(as_text=True, chunks=[len(chunk) for chunk in chunks]))


def _text_source(block: Image | File, notes: _Notes) -> Json:
    text = b64decode(block.data or "").decode(errors="replace")
    if not notes.chunks:
        return {"text": text}
    return {"content": [{"text": chunk} for chunk in paragraphs(text, notes.chunks)]}


def write_media(block: Image | File) -> Json:
    if block.mime_type not in _KINDS:  # its own block, whose type has been edited
        raise InputError(f"Bedrock has no format for the media type {block.mime_type!r:.80}")
    kind, name = _KINDS[block.mime_type]
    source = {"s3Location": {"uri": block.url}} if block.data is None else {"bytes": block.data}
    if block.data is not None and (notes := _Notes.of(block)).as_text:
        source = _text_source(block, notes)
    named = {"name": block.filename or UNNAMED} if kind == "document" else {}
    return {kind: {"format": name, **named, "source": source}}
