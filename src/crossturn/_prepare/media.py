"""Whether, and where, a target takes an image or a file."""

from base64 import b64decode

from msgspec.structs import asdict, replace

from crossturn._json import is_whole, sendable
from crossturn._model import media
from crossturn._model.blocks import File, Image
from crossturn._prepare import rules
from crossturn._wire.edits import hint
from crossturn._wire.profile import Profile, Support
from crossturn._wire.report import Report

_ALIASES = {
    "image/jpg": "image/jpeg",
    "image/pjpeg": "image/jpeg",
    "image/x-png": "image/png",
    "application/x-pdf": "application/pdf",
    "audio/mp3": "audio/mpeg",
    "audio/x-wav": "audio/wav",
    "audio/wave": "audio/wav",
}


def admit(block: Image | File, own: bool, profile: Profile, report: Report) -> tuple[Image | File, set[str]]:
    """The block as the target would take it, and the roles whose messages may hold it: none if it must be skipped."""
    size = _base64_size(block)
    if block.url is not None and size is not None and not _stays_a_url(block, profile):
        mime_type, data = media.split_data_url(block.url) or (None, None)
        block = replace(
            block, url=None, data=data, mime_type=mime_type or block.mime_type or "application/octet-stream"
        )
    if size is not None and media.size_limit() is not None:
        media.refuse_oversize(size * 3 // 4 - (block.data or block.url or "")[-2:].count("="))
    for name in ("url", "file_id", "filename", "mime_type"):
        if (label := getattr(block, name)) and not is_whole(label):
            report.add(rules.UNSENDABLE)
            block = replace(block, **{name: sendable(label)})
    if own and hint(block, "generated"):
        return block, {"assistant", "user"}
    if own and profile.trusts_own_media:
        return block, {place for row in profile.media for place in row.places}

    given = block.mime_type or _guessed_type(block)
    bare = given.partition(";")[0].strip().lower()
    mime_type = _ALIASES.get(bare, bare)
    row = profile.support(mime_type)
    if row is None or not (("data" in row.sources) if size is not None else _takes_reference(block, row, profile)):
        source = "data" if size is not None else "url" if block.url is not None else "file_id"
        report.add(rules.MEDIA, f"{mime_type} as {source}")
        return block, set()
    if mime_type.startswith("image/") and (size or 0) > (profile.max_image_base64 or float("inf")):
        report.add(rules.MEDIA_SIZE)
        return block, set()
    if mime_type != given and (not own or any(mime_type in each.types for each in profile.media)):
        report.add(rules.MEDIA_TYPE, mime_type)
        block = replace(block, mime_type=mime_type)
    elif block.mime_type is None and not own and "*" not in mime_type:
        block = replace(block, mime_type=mime_type)
    if profile.decodes_text and mime_type == "text/plain" and not _is_utf8(block.data or ""):
        report.add(rules.NOT_UTF8)
    if isinstance(block, File) and mime_type.startswith("image/") and not own:
        block = Image(**asdict(block))
    return block, set(row.places)


def _base64_size(block: Image | File) -> int | None:
    """The length of a block's inline data, also where that is a `data:` URL."""
    if block.data is not None:
        return len(block.data)
    return len(block.url) - block.url.index(",") - 1 if block.url and media.is_data_url(block.url) else None


def _is_utf8(data: str) -> bool:
    return is_whole(b64decode(data).decode(errors="surrogateescape"))


def _stays_a_url(block: Image | File, profile: Profile) -> bool:
    """Cutting the base64 out of a URL copies it, and so would putting it back in."""
    return (
        profile.data_urls
        and block.mime_type in media.URL_TYPES
        and media.plain_data_url(block.url or "") == block.mime_type
    )


def _guessed_type(block: Image | File) -> str:
    name = block.filename or media.last_segment(block.url or "")
    guess = media.MIME_TYPES.get(media.extension(name), "application/*")
    return guess if isinstance(block, File) or guess.startswith("image/") else "image/*"


def _takes_reference(block: Image | File, row: Support, profile: Profile) -> bool:
    if block.url is not None:
        return "url" in row.sources and block.url[:8].lower().startswith(profile.url_schemes)
    if block.issuer is None:
        return "file_id" in row.sources
    ours = block.issuer == profile.name or block.issuer in profile.shares_files_with
    return ours and ("file_id" in row.sources or "own_file_id" in row.sources)
