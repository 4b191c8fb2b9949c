"""An HTTP answer, apart from any client library: one that the kit plays, and one that it watches go by."""

import threading
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import anyio.to_thread
import httpx

from crossturn._bridge.answers import Answer
from crossturn._files.cassettes import Fault

Headers: TypeAlias = list[tuple[str, str]]


@dataclass
class Tap:
    """Takes down an answer as its client reads it."""

    status: int = 0
    headers: Headers = field(default_factory=list)
    chunks: list[bytes] = field(default_factory=list)
    fault: Fault | None = None

    def begin(self, status: int, headers: Iterable[tuple[str, str]]) -> None:
        self.status, self.headers = status, [(name.lower(), value) for name, value in headers]

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Note how a wait for the server fails."""
        try:
            yield
        except Exception as error:  # each library has its own classes, but all of them have this word
            self.fault = "timeout" if "Timeout" in type(error).__name__ else "disconnect"
            raise
        except GeneratorExit:  # the client has read all that it wants
            raise
        except BaseException:
            self.fault = "cancelled"
            raise

    def through(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        with self.watching():
            for chunk in chunks:
                self.chunks.append(chunk)
                yield chunk

    async def async_through(self, chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
        with self.watching():
            async for chunk in chunks:
                self.chunks.append(chunk)
                yield chunk


class Pause:
    """A silence in an answer. It lasts until `end`, or until the client's time-out."""

    def __init__(self, longest: float | None = None) -> None:
        self._over, self._goes_on, self._longest = threading.Event(), False, longest

    def end(self, goes_on: bool) -> None:
        self._goes_on = self._goes_on or goes_on
        self._over.set()

    def wait(self, timeout: float | None) -> None:
        if not self._over.wait(min(filter(None, (timeout, self._longest)), default=None)):
            raise TimeoutError("timed out")
        if not self._goes_on:
            raise ConnectionResetError("the test is over")


BodyPart: TypeAlias = bytes | Pause | Fault
"""What a client meets next, as it reads an answer."""


class PlayedAnswer(NamedTuple):
    """An answer of the kit's own. With a status of 0, its body fails before any header has come.

    Reading it raises TimeoutError or ConnectionError, which each client's hook turns into that library's exception.
    """

    status: int
    headers: Headers
    body: Sequence[BodyPart]
    tap: Tap | None = None

    @classmethod
    def of(cls, answer: "Answer | httpx.Response | PlayedAnswer") -> "PlayedAnswer":
        if isinstance(answer, Answer):
            return cls(answer.status, list(answer.headers.items()), [answer.body])
        if isinstance(answer, httpx.Response):
            return cls(answer.status_code, without_transfer(answer.headers.multi_items()), [answer.read()])
        return answer

    def chunks(self, timeout: float | None) -> Iterator[bytes]:
        def each() -> Iterator[bytes]:
            for part in self.body:
                if isinstance(part, Pause):
                    part.wait(timeout)
                elif part:
                    yield _bytes_of(part)

        return self.tap.through(each()) if self.tap else each()

    def async_chunks(self, timeout: float | None) -> AsyncIterator[bytes]:
        async def each() -> AsyncIterator[bytes]:
            for part in self.body:
                if isinstance(part, Pause):
                    await anyio.to_thread.run_sync(part.wait, timeout, abandon_on_cancel=True)
                elif part:
                    yield _bytes_of(part)

        return self.tap.async_through(each()) if self.tap else each()


Verdict: TypeAlias = PlayedAnswer | Tap
"""An answer, or leave to send the request for real and show the answer to the tap."""
Dispatch: TypeAlias = Callable[[httpx.Request], Verdict]


def _bytes_of(part: bytes | Fault) -> bytes:
    if isinstance(part, bytes):
        return part
    raise ConnectionResetError("the connection broke") if part == "disconnect" else TimeoutError("timed out")


def without_transfer(headers: Iterable[tuple[str, str]]) -> Headers:
    """Without those that describe the bytes of a body before it was unpacked."""
    return [(name, value) for name, value in headers if not name.lower().endswith(("-encoding", "content-length"))]
