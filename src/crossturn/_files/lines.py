"""A file as numbered lines of text, read lazily."""

import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, NamedTuple, TypeAlias

from crossturn._errors import CrossturnError, InputError
from crossturn._json import MAX_DOCUMENT_BYTES, can_encode_utf8, parse, refuse_oversize

FileLike: TypeAlias = str | os.PathLike[str] | IO[bytes]

_HALF_A_TOKEN = re.compile(r"|-|\.|[eE][+-]?|tr?u?|fa?l?s?|nu?l?|\\?u[0-9a-fA-F]{0,4}")


class Line(NamedTuple):
    number: int
    text: str
    skipped: tuple[str, ...] = ()
    """What was left out after it."""

    def value(self) -> Any:
        return parse(self.checked())

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Name this line in any of our errors."""
        try:
            yield
        except CrossturnError as error:
            raise InputError(str(error), f"line {self.number}") from None

    def checked(self) -> str:
        if not can_encode_utf8(self.text):
            raise InputError(f"line {self.number} is not UTF-8; save the file as UTF-8")
        return self.text


@contextmanager
def open_bytes(source: FileLike) -> Iterator[io.BufferedReader]:
    with ExitStack() as stack:
        try:
            handle: Any = stack.enter_context(open(source, "rb")) if isinstance(source, str | os.PathLike) else source
        except OSError as error:
            raise InputError(f"cannot read {os.fspath(source)!r:.200}: {error.strerror}") from error  # type: ignore[arg-type]
        if not isinstance(handle, io.BufferedIOBase | io.RawIOBase):
            raise InputError(f"expected a path, a binary file, a list or a dict, got {type(source).__name__}")
        if not hasattr(handle, "peek"):
            handle = io.BufferedReader(handle)
            stack.callback(handle.detach)
        yield handle


@contextmanager
def open_lines(handle: io.BufferedReader) -> Iterator[Iterator[Line]]:
    with ExitStack() as stack:
        # A live transcript can end in half a character, so bad bytes are only an error once their line is used.
        text = io.TextIOWrapper(handle, json.detect_encoding(handle.peek(4)[:4]), "surrogateescape")
        stack.callback(text.detach)  # the caller's file stays open
        yield _numbered(text)


def _numbered(text: IO[str]) -> Iterator[Line]:
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_DOCUMENT_BYTES + 1), ""), 1):
            refuse_oversize(len(line))
            yield Line(number, line)
    except UnicodeError as error:
        raise InputError(f"the file is not text: {error}") from None


def within_limit(lines: Iterator[Line]) -> Iterator[Line]:
    """For lines that are held together, as one document."""
    size = 0
    for line in lines:
        refuse_oversize(size := size + len(line.text))
        yield line


def whole_text(lines: Iterator[Line]) -> str:
    return "".join([line.checked() for line in within_limit(lines)])


def without_half_line(lines: Iterator[Line]) -> Iterator[Line]:
    """JSON lines, less a last one that its writer had not finished. The line before it tells of that."""
    previous = next(lines)
    for line in lines:
        if not line.text.endswith("\n") and is_half_written(line.text):
            previous = previous._replace(skipped=(f"line {line.number} is half written",))
        else:
            yield previous
            previous = line
    yield previous


def is_half_written(text: str) -> bool:
    """Whether a text is JSON as far as it goes, and stops too soon."""
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        return error.msg.startswith("Unterminated string") or _HALF_A_TOKEN.fullmatch(text, error.pos) is not None
    except (ValueError, RecursionError):
        pass
    return False
