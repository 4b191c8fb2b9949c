"""The rules for images and files."""

from fnmatch import fnmatchcase
from typing import Literal, TypeAlias

from crossturn._model.message import Role
from crossturn._model.value import Value
from crossturn._profile.groups.checks import Positive

MediaSource: TypeAlias = Literal["data", "url", "file_id", "own_file_id"]


class Support(Value, frozen=True):
    """One row of a media matrix."""

    types: tuple[str, ...]
    """Media types, with `*` as a wildcard."""
    sources: tuple[MediaSource, ...]
    """`own_file_id` is an id that the provider issued; `file_id` adds those with no issuer."""
    places: tuple[Role, ...] = ("user",)
    """The roles whose messages may hold it."""
    named: tuple[MediaSource, ...] = ()
    """The sources with which it takes a file's name."""

    def covers(self, mime_type: str) -> bool:
        return mime_type in self.types or any(fnmatchcase(mime_type, pattern) for pattern in self.types)


class MediaRules(Value, frozen=True):
    """Images and files."""

    media_types: tuple[Support, ...] = ()
    """What it takes. The first row that matches a media type decides."""
    trusts_own_media: bool = False
    """Its own media goes back whatever the rows say."""
    own_media_places: tuple[Role, ...] = ()
    """Where that may stand, beyond the places of the rows."""
    refused_media: tuple[Support, ...] = ()
    """The exceptions to that trust: types that it refuses from these sources, in these places."""
    files_need_text: bool = False
    """A user's turn with a file must also have text."""
    supports_data_urls: bool = False
    """It takes inline images and documents as `data:` URLs."""
    text_files_as_utf8: bool = False
    """It takes a plain text file as text, and so only as UTF-8."""
    url_schemes: tuple[str, ...] = ("https://", "http://")
    """How the URLs that it fetches begin."""
    shares_files_with: tuple[str, ...] = ()
    """The other providers whose file ids it can read."""
    max_image_base64: Positive | None = None
    """The most characters of base64 in one image."""

    def support(self, mime_type: str) -> Support | None:
        for row in self.media_types:
            if row.covers(mime_type):
                return row
        return None
