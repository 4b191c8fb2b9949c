"""The rules for media that blocks and ContentPart share: base64, media types and the size limit."""

import binascii
import json
import re
from collections.abc import Callable

from crossturn._errors import ContentPartError

# Fixed, so that a transcript does not depend on the machine's MIME database.
MIME_TYPES = {
    "png": "image/png",
    "jpg": "image/jpeg",
    "jpeg": "image/jpeg",
    "gif": "image/gif",
    "webp": "image/webp",
    "pdf": "application/pdf",
    "mp3": "audio/mpeg",
    "wav": "audio/wav",
}
URL_TYPES = frozenset(each for each in MIME_TYPES.values() if not each.startswith("audio/"))
"""The types that usually travel as `data:` URLs."""

_STANDARD = re.compile(r"[A-Za-z0-9+/]*={0,2}")
_TEXT_TYPE = re.compile(r"^text/|[/+-](json|ndjson|xml|yaml|toml|sql|sh|javascript|rtf|rfc822)$")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_DATA_URL = re.compile(r"data:([^;,]{0,200})(;[^,]{0,200})?,", re.IGNORECASE)
_PLAIN_DATA_URL = re.compile(r"data:([^;,]{1,200});base64,")
_max_part_bytes: int | None = None


def set_max_part_bytes(limit: int | None) -> None:
    """Set the process-wide ceiling for one part, in decoded bytes. `None` lifts it."""
    global _max_part_bytes
    if limit is not None and limit < 0:
        raise ContentPartError(f"maxPartBytes cannot be negative, got {limit}")
    _max_part_bytes = limit


def size_limit(per_call: int | None = None) -> int | None:
    if per_call is None or _max_part_bytes is None:
        return _max_part_bytes if per_call is None else per_call
    return min(per_call, _max_part_bytes)


def refuse_oversize(size: int, per_call: int | None = None) -> None:
    if (limit := size_limit(per_call)) is not None and size > limit:
        raise ContentPartError(f"the part has at least {size} bytes, over the maxPartBytes limit of {limit}")


def decoded_size(data: str) -> int:
    return len(data) * 3 // 4 - data[-2:].count("=")


def to_base64(raw: bytes | bytearray | memoryview) -> str:
    return binascii.b2a_base64(raw, newline=False).decode()


def looks_standard(data: str, start: int = 0) -> bool:
    """A quick test: line breaks, a data URL and lost padding all show in the length or the first lines."""
    if (len(data) - start) % 4 or not data.isascii() or not _STANDARD.fullmatch(data, start, start + 256):
        return False
    return not is_url_safe(data, start)


def is_url_safe(data: str, start: int = 0) -> bool:
    """A `+` shows that the alphabet is the standard one, so what follows the first is not read."""
    end = plus if (plus := data.find("+", start)) >= 0 else len(data)
    return data.find("-", start, end) >= 0 or data.find("_", start, end) >= 0


def standard_base64(data: str) -> str:
    """`data` in the standard alphabet, padded and on one line; the same string where it already is."""
    if not len(data) % 4 and _STANDARD.fullmatch(data):
        return data
    bare = "".join(data.split()).replace("-", "+").replace("_", "/").rstrip("=")
    if len(bare) % 4 == 1 or not _STANDARD.fullmatch(bare):
        raise ContentPartError("data is not base64")
    return bare + "=" * (-len(bare) % 4)


def split_data_url(url: str) -> tuple[str | None, str] | None:
    """The media type and base64 of a `data:` URL, or `None` for any other."""
    if not (found := _DATA_URL.match(url)):
        return None
    data = url[found.end() :]
    if not (found[2] or "").lower().endswith(";base64"):
        from urllib.parse import unquote_to_bytes

        data = to_base64(unquote_to_bytes(data.encode(errors="replace")))
    return found[1] or None, data


def is_data_url(url: str) -> bool:
    return _DATA_URL.match(url) is not None


def plain_data_url(url: str) -> str | None:
    """The media type of a `data:` URL that is spelled as we would spell it, found without copying its base64."""
    found = _PLAIN_DATA_URL.match(url)
    return found[1] if found and looks_standard(url, found.end()) else None


def text_of_file(data: str, mime_type: str | None) -> tuple[str, str] | None:
    """The text in a file's base64, with the encoding that gives its bytes back. `None` for a binary file."""
    kind = (mime_type or "").lower()
    if kind.startswith(("image/", "audio/", "video/", "application/pdf")) and "svg" not in kind:
        return None
    try:
        raw = binascii.a2b_base64(data)
        encoding = json.detect_encoding(raw)
        return raw.decode(encoding, "surrogateescape" if _TEXT_TYPE.search(kind) else "strict"), encoding
    except ValueError:
        return None


def bare_type(mime_type: str) -> str:
    """A media type in lower case, without parameters such as its charset."""
    return mime_type.partition(";")[0].strip().lower()


def readable_text(data: str, mime_type: str) -> str | None:
    """The text of a file that is text by its type or, where the type says nothing, by being clean UTF-8."""
    text, encoding = text_of_file(data, mime_type) or ("\0", "")
    if _TEXT_TYPE.search(mime_type) and encoding:
        return text
    return text if encoding.startswith("utf-8") and not _CONTROL.search(text) else None


def with_text_changed(data: str, mime_type: str | None, change: Callable[[str], str]) -> str:
    """The base64 of a text file after `change`. It is the same string for a binary file, or if nothing changes."""
    if (found := text_of_file(data, mime_type)) is None:
        return data
    text, encoding = found
    changed = change(text)
    return data if changed == text else to_base64(changed.encode(encoding, "surrogateescape"))


def last_segment(url: str) -> str:
    """The file name in a URL, without its query or fragment."""
    return url.partition("#")[0].partition("?")[0].rpartition("://")[2].partition("/")[2].rpartition("/")[2]


def extension(name: str) -> str:
    _, dot, suffix = name.rpartition(".")
    return suffix.lower() if dot else ""
