"""Media that a file refers to by one string. A path is never opened."""

from crossturn import ContentPartError, File, Image
from crossturn.adapter import Json, Malformed, need, split_data_url

PATHS = "media files that are only paths, and are never opened"


def linked(holder: Json, key: str, kind: type[Image | File], mime_type: str | None = None) -> Image | File | None:
    """The block for the `data:` or web URL at `holder[key]`, or `None` for a path."""
    link = need(holder, key, str)
    try:
        if inline := split_data_url(link):
            return kind(data=inline[1], mime_type=inline[0] or mime_type or "application/octet-stream")
    except ContentPartError as error:
        raise Malformed(error.reason, holder, key) from None
    if link[:8].lower().startswith(("http://", "https://")):
        return kind(url=link, mime_type=mime_type)
    return None
