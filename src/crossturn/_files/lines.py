"""A file as numbered lines of text, read lazily."""

import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, Any, NamedTuple, TypeAlias

from crossturn._errors import CrossturnError, InputError
from crossturn._json import MAX_DOCUMENT_BYTES, can_encode_utf8, parse, refuse_oversize

FileLike: TypeAlias = str | os.PathLike[str] | IO[bytes]

_HALF_A_TOKEN = re.compile(r"|-|\.|[eE][+-]?|tr?u?|fa?l?s?|nu?l?|\\?u[0-9a-fA-F]{0,4}")
_SURROGATE = re.compile("[\ud800-\udfff]")
_NOT_UTF_8 = "not UTF-8; save the file as UTF-8"


class Line(NamedTuple):
    number: int
    text: str
    skipped: tuple[str, ...] = ()
    """What was left out after it."""

    def value(self) -> Any:
        if not can_encode_utf8(self.text):
            raise InputError(f"this is {_NOT_UTF_8}")
        return parse(self.text)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Name this line in any of our errors."""
        try:
            yield
        except CrossturnError as error:
            raise InputError(str(error), f"line {self.number}") from None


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


class Lines:
    """A text's lines that are not blank."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._numbered = enumerate(iter(partial(text.readline, MAX_DOCUMENT_BYTES + 1), ""), 1)

    def __iter__(self) -> Iterator[Line]:
        with _as_text():
            for number, text in self._numbered:
                refuse_oversize(len(text))
                if not text.isspace():
                    yield Line(number, text)

    def whole_text(self, head: list[Line]) -> str:
        """All of it as one document, after `head` has been read. Many short lines cost no more than a long one."""
        pieces: list[str] = []
        previous = 0
        for line in head:
            refuse_oversize(line.number)
            pieces += "\n" * (line.number - previous - 1), line.text
            previous = line.number
        size = sum(map(len, pieces))
        with _as_text():
            while size <= MAX_DOCUMENT_BYTES and (piece := self._text.read(2**20)):
                pieces.append(piece)
                size += len(piece)
        refuse_oversize(size)
        return "".join(pieces)


@contextmanager
def open_lines(handle: io.BufferedReader) -> Iterator[Lines]:
    with ExitStack() as stack:
        # A live transcript can end in half a character, so bad bytes are only an error once their line is used.
        text = io.TextIOWrapper(handle, json.detect_encoding(handle.peek(4)[:4]), "surrogateescape")
        stack.callback(text.detach)  # the caller's file stays open
        yield Lines(text)


@contextmanager
def _as_text() -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"the file is not text: {error}") from None


def lines_in(text: str) -> Iterator[Line]:
    """Those that are not blank."""
    lines = (Line(number, found[0]) for number, found in enumerate(re.finditer(".+\n?|\n", text), 1))
    return (line for line in lines if not line.text.isspace())


def checked(text: str) -> str:
    """The text, unless some of its bytes could not be decoded."""
    if not text.isascii() and (bad := _SURROGATE.search(text)):
        number = text.count("\n", 0, bad.start()) + 1
        raise InputError(f"line {number} is {_NOT_UTF_8}")
    return text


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
