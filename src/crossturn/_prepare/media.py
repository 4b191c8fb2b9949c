"""Whether, and where, a target takes an image or a file."""

from base64 import b64decode
from collections.abc import Collection

from msgspec.structs import asdict

from crossturn._json import can_encode_utf8
from crossturn._model import media
from crossturn._model.blocks import File, Image
from crossturn._model.residue import marks_of
from crossturn._prepare.context import Context
from crossturn._profile import rules
from crossturn._profile.groups.media import MediaRules, MediaSource, Support

_STANDARD_NAMES = {
    "image/jpg": "image/jpeg",
    "image/pjpeg": "image/jpeg",
    "image/x-png": "image/png",
    "application/x-pdf": "application/pdf",
    "audio/mp3": "audio/mpeg",
    "audio/x-wav": "audio/wav",
    "audio/wave": "audio/wav",
}


def admit(context: Context, block: Image | File) -> tuple[Image | File, Collection[str]]:
    """The block as the target would take it, and the roles whose messages may hold it: none if it must be skipped."""
    accepted, is_own = context.profile.media, context.is_own(block)
    block = _without_data_url(block, accepted)
    size = _base64_size(block)
    if size is not None and media.size_limit() is not None:
        media.refuse_oversize(size * 3 // 4 - (block.data or block.url or "")[-2:].count("="))
    if is_own and marks_of(block).generated:
        return block, ("assistant", "user")

    bare_type = media.bare_type(block.mime_type or _guessed_type(block))
    mime_type, source = _STANDARD_NAMES.get(bare_type, bare_type), _source(block, size)
    if is_own and accepted.trusts_own_media:
        if not (places := _own_places(accepted, mime_type, source)):
            context.report.add(rules.MEDIA, f"{mime_type} as {source}")
        elif _fits(context, mime_type, size):
            return context.repairs.media(block), places
        return block, ()

    row = accepted.support(mime_type)
    if row is None or not _takes_source(context, block, source, row):
        context.report.add(rules.MEDIA, f"{mime_type} as {source}")
        return block, ()
    if not _fits(context, mime_type, size):
        return block, ()
    block = _with_type(context, block, mime_type)
    if block.filename and not is_own and source not in row.named:
        context.report.add(rules.IMAGE_NAME if type(block) is Image else rules.FILE_NAME, ascii(block.filename))
    if accepted.text_files_as_utf8 and mime_type == "text/plain" and not _is_utf8(block.data or ""):
        context.report.add(rules.NOT_UTF8)
    return context.repairs.media(block), row.places


def _own_places(accepted: MediaRules, mime_type: str, source: MediaSource) -> Collection[str]:
    places = {"user", *accepted.own_media_places}.union(*(row.places for row in accepted.media_types))
    for row in accepted.refused_media:
        if source in row.sources and row.covers(mime_type):
            places.difference_update(row.places)  # Bedrock: "This model doesn't support the s3Uri field"
    return places


def _fits(context: Context, mime_type: str, size: int | None) -> bool:
    most = context.profile.media.max_image_base64
    if most and size and size > most and mime_type.startswith("image/"):
        context.report.add(rules.MEDIA_SIZE)  # Anthropic: "image exceeds 5 MB maximum"
        return False
    return True


def _without_data_url(block: Image | File, accepted: MediaRules) -> Image | File:
    """A `data:` URL as data, unless the target would only put it together again."""
    if block.url is None:
        return block
    if accepted.supports_data_urls and block.mime_type in media.URL_TYPES:
        if media.plain_data_url(block.url) == block.mime_type:
            return block
    if (inline := media.split_data_url(block.url)) is None:
        return block
    mime_type, data = inline
    return block.replace(url=None, data=data, mime_type=mime_type or block.mime_type or "application/octet-stream")


def _base64_size(block: Image | File) -> int | None:
    """The length of a block's inline data, also where that is a `data:` URL."""
    if block.url is not None and media.is_data_url(block.url):
        return len(block.url) - block.url.index(",") - 1
    return None if block.data is None else len(block.data)


def _source(block: Image | File, size: int | None) -> MediaSource:
    if size is not None:
        return "data"
    return "file_id" if block.url is None else "url"


def _takes_source(context: Context, block: Image | File, source: MediaSource, row: Support) -> bool:
    accepted = context.profile.media
    if source == "url":
        return "url" in row.sources and (block.url or "")[:16].lower().startswith(accepted.url_schemes)
    if source == "data" or block.issuer is None:
        return source in row.sources
    can_read = block.issuer == context.name or block.issuer in accepted.shares_files_with
    return can_read and ("file_id" in row.sources or "own_file_id" in row.sources)


def _guessed_type(block: Image | File) -> str:
    name = block.filename or media.last_segment(block.url or "")
    guess = media.MIME_TYPES.get(media.extension(name), "application/*")
    return guess if isinstance(block, File) or guess.startswith("image/") else "image/*"


def _with_type(context: Context, block: Image | File, mime_type: str) -> Image | File:
    """Anthropic: "media_type: Input should be 'image/jpeg', 'image/png', 'image/gif' or 'image/webp'"."""
    is_own = context.is_own(block)
    if block.mime_type is None:
        if not is_own and "*" not in mime_type:
            block = block.replace(mime_type=mime_type)
    elif block.mime_type != mime_type:
        # Its own spelling stands where it takes a whole family of types, and so may well know that one too.
        if not is_own or any(mime_type in row.types for row in context.profile.media.media_types):
            context.report.add(rules.MEDIA_TYPE, mime_type)
            block = block.replace(mime_type=mime_type)
    if isinstance(block, File) and mime_type.startswith("image/") and not is_own:
        return Image(**asdict(block))
    return block


def _is_utf8(data: str) -> bool:
    return can_encode_utf8(b64decode(media.standard_base64(data)).decode(errors="surrogateescape"))
