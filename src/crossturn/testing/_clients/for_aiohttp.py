"""aiohttp, which litellm and google-genai use for async calls, and the other SDKs on request.

A played answer gets a connection that leads nowhere, on which only its head arrives, so aiohttp builds the response
itself. PlayedAnswer or real, the body is then read through a `_Body`.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from http.client import responses
from typing import Any
from unittest.mock import Mock, patch

import aiohttp
import httpx
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection

from crossturn.testing._clients.encodings import ask_for_gzip
from crossturn.testing._traffic import Dispatch, PlayedAnswer, Tap


@contextmanager
def hooked(dispatch: Dispatch) -> Iterator[None]:
    real_connect, real_start = aiohttp.BaseConnector.connect, aiohttp.ClientResponse.start
    # One task connects and then starts the response. A proxy's own response starts in the middle of connecting.
    pending: ContextVar[Tap | AsyncIterator[bytes] | None] = ContextVar("pending", default=None)

    async def connect(connector: Any, request: Any, traces: Any, timeout: aiohttp.ClientTimeout) -> Connection:
        pending.set(None)
        content = await request.body.as_bytes() if request.body else b""
        headers = [(name.encode(), value.encode()) for name, value in request.headers.items()]
        verdict = dispatch(httpx.Request(request.method, str(request.url), headers=headers, content=content))
        if isinstance(verdict, Tap):
            ask_for_gzip(request.headers)
            with verdict.watching():
                connection = await real_connect(connector, request, traces, timeout)
            pending.set(verdict)
            return connection
        chunks = verdict.async_chunks(min(filter(None, (timeout.sock_read, timeout.total)), default=None))
        if not verdict.status:
            await anext(_with_its_errors(chunks, aiohttp.ClientConnectionError))
        pending.set(chunks)
        return _connection_to_nowhere(connector, request, verdict)

    async def start(response: aiohttp.ClientResponse, connection: Connection) -> aiohttp.ClientResponse:
        source = pending.get()
        if isinstance(source, Tap):
            with source.watching():
                await real_start(response, connection)
            source.begin(response.status, response.headers.items())
            response.content = _Body(response.content, source)
        else:
            await real_start(response, connection)
            if source is not None:
                response.content.feed_eof()
                response.content = _Body(_with_its_errors(source, aiohttp.ClientPayloadError), Tap())
        return response

    with patch.object(aiohttp.BaseConnector, "connect", connect), patch.object(aiohttp.ClientResponse, "start", start):
        yield


class _Body(aiohttp.StreamReader):
    """Takes a chunk only when its reader has run dry, so a failure never overtakes what came before it."""

    def __init__(self, source: aiohttp.StreamReader | AsyncIterator[bytes], tap: Tap) -> None:
        super().__init__(_Unthrottled(), 2**18, loop=asyncio.get_running_loop())  # type: ignore[arg-type]
        self._source = source.iter_any() if isinstance(source, aiohttp.StreamReader) else source
        self._tap = tap

    async def _wait(self, func_name: str) -> None:
        with self._tap.watching():
            chunk = await anext(self._source, None)
        self._tap.fault = None  # the reader may have given up on an earlier wait, and come back
        if chunk is None:
            self.feed_eof()
        else:
            self._tap.chunks.append(chunk)
            self.feed_data(chunk)


class _Unthrottled:
    _reading_paused = False  # aiohttp 3.13 reads it

    def pause_reading(self) -> None:
        pass

    def resume_reading(self, **_: bool) -> None:
        pass


def _connection_to_nowhere(connector: Any, request: Any, played: PlayedAnswer) -> Connection:
    loop = asyncio.get_running_loop()
    protocol = ResponseHandler(loop)
    protocol.connection_made(Mock(asyncio.Transport, is_closing=lambda: False, get_extra_info=lambda *_: None))
    protocol.force_close()  # or it would join the connector's pool
    lines = [f"HTTP/1.1 {played.status} {responses.get(played.status, '')}", *map(": ".join, played.headers), "", ""]
    protocol.data_received("\r\n".join(lines).encode(errors="replace"))
    return Connection(connector, request.connection_key, protocol, loop)


async def _with_its_errors(chunks: AsyncIterator[bytes], broken: type[Exception]) -> AsyncIterator[bytes]:
    try:
        async for chunk in chunks:
            yield chunk
    except TimeoutError as error:
        raise aiohttp.SocketTimeoutError(str(error)) from None
    except ConnectionError as error:
        raise broken(str(error)) from None
