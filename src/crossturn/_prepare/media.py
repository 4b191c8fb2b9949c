"""Whether, and where, a target takes an image or a file."""

from msgspec.structs import asdict, replace

from crossturn._json import is_sendable, sendable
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
    if block.data is not None:
        media.refuse_oversize(media.decoded_size(block.data))
    if not is_sendable(labels := (block.url, block.file_id, block.filename, block.mime_type)):
        report.add(rules.UNSENDABLE)
        block = replace(block, **dict(zip(("url", "file_id", "filename", "mime_type"), sendable(labels), strict=True)))
    if own and hint(block, "generated"):
        return block, {"assistant", "user"}
    if own and profile.trusts_own_media:
        return block, {place for row in profile.media for place in row.places}

    given = block.mime_type or _guessed_type(block)
    bare = given.partition(";")[0].strip().lower()
    mime_type = _ALIASES.get(bare, bare)
    row = profile.support(mime_type)
    if row is None or not _takes_source(block, row, profile):
        source = "data" if block.data is not None else "url" if block.url is not None else "file_id"
        report.add(rules.MEDIA, f"{mime_type} as {source}")
        return block, set()
    if mime_type.startswith("image/") and len(block.data or "") > (profile.max_image_base64 or float("inf")):
        report.add(rules.MEDIA_SIZE)
        return block, set()
    if mime_type != given and (not own or any(mime_type in each.types for each in profile.media)):
        report.add(rules.MEDIA_TYPE, mime_type)
        block = replace(block, mime_type=mime_type)
    elif block.mime_type is None and not own and "*" not in mime_type:
        block = replace(block, mime_type=mime_type)
    if isinstance(block, File) and mime_type.startswith("image/") and not own:
        block = Image(**asdict(block))
    return block, set(row.places)


def _guessed_type(block: Image | File) -> str:
    name = block.filename or media.last_segment(block.url or "")
    guess = media.MIME_TYPES.get(media.extension(name), "application/*")
    return guess if isinstance(block, File) or guess.startswith("image/") else "image/*"


def _takes_source(block: Image | File, row: Support, profile: Profile) -> bool:
    if block.data is not None:
        return "data" in row.sources
    if block.url is not None:
        return "url" in row.sources and block.url[:8].lower().startswith(profile.url_schemes)
    if block.issuer is None:
        return "file_id" in row.sources
    ours = block.issuer == profile.name or block.issuer in profile.shares_files_with
    return ours and ("file_id" in row.sources or "own_file_id" in row.sources)
