"""Gzipped files and zips. What they unpack to obeys the limits of a plain file, and nothing is written to disk."""

import io
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from crossturn._errors import InputError, import_extra
from crossturn._json import MAX_DOCUMENT_BYTES, refuse_oversize

_TRIAL_BYTES = 2**21
_GZIP_OR_ZLIB = 47
_STORED, _DEFLATE, _ZSTANDARD = 0, 8, 93
_ZIPFILE_WITH_ZSTANDARD = "zipfile" if sys.version_info >= (3, 14) else "backports.zstd.zipfile"


@contextmanager
def gunzipped(handle: io.BufferedReader) -> Iterator[Any]:
    """The file itself or, if it is gzipped, its contents as a stream: a data set may be far larger than memory."""
    if not handle.peek(2).startswith(b"\x1f\x8b"):
        yield handle
        return
    import gzip

    packed = io.BufferedReader(handle, _TRIAL_BYTES)
    try:
        # A bomb shows in its first bytes, long before reading it a line at a time would reach the limit.
        with gzip.open(io.BytesIO(packed.peek())) as trial, suppress(EOFError):
            refuse_oversize(trial.seek(MAX_DOCUMENT_BYTES + 1))
        with gzip.open(packed) as contents:
            yield contents
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"the gzipped file is damaged: {error}") from None
    finally:
        packed.detach()


def unpacked_body(body: bytes) -> bytes:
    """An HTTP body that was recorded in gzip or deflate. A damaged one is left for its reader to refuse."""
    if body.startswith((b"\x1f\x8b", b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda")):
        with suppress(zlib.error):
            return zlib.decompressobj(wbits=_GZIP_OR_ZLIB).decompress(body, MAX_DOCUMENT_BYTES + 1)
    return body


def is_zip(handle: io.BufferedReader) -> bool:
    return handle.peek(4).startswith((b"PK\x03\x04", b"PK\x05\x06"))


def files_in_zip(handle: io.BufferedReader) -> dict[str, bytes]:
    """By name. Of two with one name, the later counts."""
    import zipfile

    packed = io.BytesIO()  # a zip is read from its end, and a pipe cannot seek
    while piece := handle.read(2**20):
        refuse_oversize(packed.tell() + packed.write(piece))
    with _blaming_the_zip():
        archive = zipfile.ZipFile(packed)
    members = [each for each in archive.infolist() if not each.filename.endswith("/")]
    refuse_oversize(sum(each.file_size for each in members))
    methods = {each.compress_type for each in members}
    if methods - {_STORED, _DEFLATE, _ZSTANDARD}:  # zipfile puts no bound on what the others unpack to
        raise InputError("the zip is packed with neither Deflate nor Zstandard; unpack it first")
    reader = import_extra(_ZIPFILE_WITH_ZSTANDARD, "zstd") if _ZSTANDARD in methods else zipfile
    with _blaming_the_zip(), reader.ZipFile(packed) as archive:
        names = dict.fromkeys(each.filename for each in members if not each.filename.startswith("__MACOSX/"))
        return {name: _unpacked(archive, name) for name in names}


def _unpacked(archive: Any, name: str) -> bytes:
    # zipfile stops at the size that a member declares, but only between reads, so they have to be small.
    with archive.open(name) as member:
        shutil.copyfileobj(member, contents := io.BytesIO(), 4096)
    return contents.getvalue()


@contextmanager
def _blaming_the_zip() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # zipfile and each of its codecs have their own, and a password is a RuntimeError
        raise InputError(f"the zip cannot be read: {str(error) or 'it ends too soon':.200}") from None
