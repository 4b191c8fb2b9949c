"""httpx, and httpx2 on which the SDKs run. A transport that needs no network, such as a bridge's, is left alone."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import httpx

from crossturn.testing._clients.encodings import ask_for_gzip
from crossturn.testing._traffic import Dispatch, PlayedAnswer, Tap


@contextmanager
def hooked(library: Any, dispatch: Dispatch) -> Iterator[None]:
    with _hooked_sync(library, dispatch), _hooked_async(library, dispatch):
        yield


def _hooked_sync(library: Any, dispatch: Dispatch) -> Any:
    send = library.HTTPTransport.handle_request

    class Body(library.SyncByteStream):  # type: ignore[misc]
        def __init__(self, chunks: Iterator[bytes], real: Any = None) -> None:
            self._chunks, self._real = chunks, real

        def __iter__(self) -> Iterator[bytes]:
            with _as_errors_of(library):
                yield from self._chunks

        def close(self) -> None:
            if self._real is not None:
                self._real.close()

    def handle_request(transport: Any, request: Any) -> Any:
        verdict = dispatch(_copy(request, request.read()))
        if isinstance(verdict, Tap):
            ask_for_gzip(request.headers)
            with verdict.watching():
                response = send(transport, request)
            verdict.begin(response.status_code, response.headers.multi_items())
            response.stream = Body(verdict.through(response.stream), response.stream)
            return response
        chunks = verdict.chunks(_read_timeout(request))
        if not verdict.status:
            with _as_errors_of(library, library.ConnectError):
                next(chunks)
        return _response(library, verdict, Body(chunks))

    return patch.object(library.HTTPTransport, "handle_request", handle_request)


def _hooked_async(library: Any, dispatch: Dispatch) -> Any:
    send = library.AsyncHTTPTransport.handle_async_request

    class Body(library.AsyncByteStream):  # type: ignore[misc]
        def __init__(self, chunks: AsyncIterator[bytes], real: Any = None) -> None:
            self._chunks, self._real = chunks, real

        async def __aiter__(self) -> AsyncIterator[bytes]:
            with _as_errors_of(library):
                async for chunk in self._chunks:
                    yield chunk

        async def aclose(self) -> None:
            if self._real is not None:
                await self._real.aclose()

    async def handle_async_request(transport: Any, request: Any) -> Any:
        verdict = dispatch(_copy(request, await request.aread()))
        if isinstance(verdict, Tap):
            ask_for_gzip(request.headers)
            with verdict.watching():
                response = await send(transport, request)
            verdict.begin(response.status_code, response.headers.multi_items())
            response.stream = Body(verdict.async_through(response.stream), response.stream)
            return response
        chunks = verdict.async_chunks(_read_timeout(request))
        if not verdict.status:
            with _as_errors_of(library, library.ConnectError):
                await anext(chunks)
        return _response(library, verdict, Body(chunks))

    return patch.object(library.AsyncHTTPTransport, "handle_async_request", handle_async_request)


def _copy(request: Any, content: bytes) -> httpx.Request:
    url, headers = str(request.url), request.headers.raw
    return httpx.Request(request.method, url, headers=headers, content=content, extensions=request.extensions)


def _response(library: Any, played: PlayedAnswer, body: Any) -> Any:
    headers = [(name.encode(errors="replace"), value.encode(errors="replace")) for name, value in played.headers]
    return library.Response(played.status, headers=headers, stream=body)


def _read_timeout(request: Any) -> float | None:
    return request.extensions.get("timeout", {}).get("read")  # type: ignore[no-any-return]


@contextmanager
def _as_errors_of(library: Any, broken: type[Exception] | None = None) -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise library.ReadTimeout(str(error)) from None
    except ConnectionError as error:
        raise (broken or library.RemoteProtocolError)(str(error)) from None
