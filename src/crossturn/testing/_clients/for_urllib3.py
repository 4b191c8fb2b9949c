"""boto3 and requests, both of which read an answer from a urllib3 response."""

import io
from collections.abc import Generator, Iterator
from functools import partial
from typing import Any
from unittest.mock import patch

import httpx
import urllib3

from crossturn.testing._clients.encodings import ask_for_gzip
from crossturn.testing._traffic import Dispatch, PlayedAnswer, Tap

_CHUNK_BYTES = 2**16


def hooked_botocore(dispatch: Dispatch) -> Any:
    from botocore.awsrequest import AWSResponse
    from botocore.exceptions import ConnectionClosedError, ReadTimeoutError
    from botocore.httpsession import URLLib3Session

    real_send = URLLib3Session.send

    def send(session: Any, request: Any) -> Any:
        verdict = dispatch(_copy(request))
        if isinstance(verdict, Tap):
            with verdict.watching():
                response = real_send(session, request)
            verdict.begin(response.status_code, response.headers.items())
            if request.stream_output:
                response.raw = _tapped(response.raw, verdict)
            else:
                verdict.chunks.append(response.content)
            return response
        timeout = request.context.get("read_timeout") or session._timeout
        try:
            raw = _played(verdict, request, getattr(timeout, "read_timeout", timeout))
            response = AWSResponse(request.url, raw.status, raw.headers, raw)
            if not request.stream_output:
                _ = response.content  # here, where a failure is retried
        except (TimeoutError, urllib3.exceptions.ReadTimeoutError) as error:
            raise ReadTimeoutError(endpoint_url=request.url, error=error) from None
        except (ConnectionError, urllib3.exceptions.ProtocolError) as error:
            raise ConnectionClosedError(endpoint_url=request.url, error=error, request=request) from None
        return response

    return patch.object(URLLib3Session, "send", send)


def hooked_requests(dispatch: Dispatch) -> Any:
    import requests

    real_send = requests.adapters.HTTPAdapter.send

    def send(adapter: Any, request: Any, stream: bool = False, timeout: Any = None, *rest: Any, **named: Any) -> Any:
        if not request.url.startswith(("http://", "https://")):  # such as Docker's socket
            return real_send(adapter, request, stream, timeout, *rest, **named)
        verdict = dispatch(_copy(request))
        if isinstance(verdict, Tap):
            ask_for_gzip(request.headers)
            with verdict.watching():
                response = real_send(adapter, request, stream, timeout, *rest, **named)
            verdict.begin(response.status_code, response.raw.headers.items())
            response.raw = _tapped(response.raw, verdict)
            return response
        try:
            raw = _played(verdict, request, timeout[-1] if isinstance(timeout, tuple) else timeout)
        except TimeoutError as error:
            raise requests.ReadTimeout(error, request=request) from None
        except ConnectionError as error:
            raise requests.ConnectionError(error, request=request) from None
        return adapter.build_response(request, raw)

    return patch.object(requests.adapters.HTTPAdapter, "send", send)


def _copy(request: Any) -> httpx.Request:
    """A file or an iterator can be read only once, so the request gets its bytes in its place."""
    body = request.body.read() if hasattr(request.body, "read") else request.body or b""
    parts = [body] if isinstance(body, str | bytes | bytearray) else body
    content = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    if not isinstance(request.body, str | bytes | bytearray | None):
        request.body = content
    headers = httpx.Headers(dict(request.headers), encoding="utf-8")
    return httpx.Request(request.method, request.url, headers=headers, content=content)


def _played(played: PlayedAnswer, request: Any, timeout: float | None) -> "_Response":
    chunks = played.chunks(timeout)
    if not played.status:
        next(chunks)
    body = io.BufferedReader(_Chunks(chunks))
    return _Response(body, played.headers, played.status, preload_content=False, request_method=request.method)


def _tapped(real: Any, tap: Tap) -> "_Response":
    chunks = tap.through(iter(partial(real.read1, _CHUNK_BYTES, decode_content=False), b""))
    response = _Response(
        io.BufferedReader(_Chunks(chunks, real)),
        real.headers,
        real.status,
        reason=real.reason,
        preload_content=False,
        decode_content=False,
        enforce_content_length=False,  # the real one does
    )
    response._original_response = real._original_response  # requests reads cookies from it
    return response


class _Response(urllib3.HTTPResponse):
    def __init__(self, body: Any, headers: Any, status: int, **settings: Any) -> None:
        super().__init__(body, headers, status, auto_close=False, **settings)

    def stream(self, amt: int | None = _CHUNK_BYTES, decode_content: bool | None = None) -> Generator[bytes]:
        """urllib3's own would wait until it has `amt` bytes."""
        yield from iter(partial(self.read1, amt, decode_content), b"")


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes], real: Any = None) -> None:
        self._chunks, self._real, self._rest = chunks, real, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size

    def close(self) -> None:
        super().close()
        if self._real is not None:
            self._real.close()
            self._real.release_conn()
