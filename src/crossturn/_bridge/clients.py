"""A bridge as the transport of an HTTP client. Every SDK that takes one brings httpx2 along."""

from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator

import httpx2

from crossturn._bridge.answers import Answer
from crossturn._bridge.handler import Handler, Incoming
from crossturn._bridge.model_request import bare

# What the SDKs wait for unless they are told otherwise. It must not replace a time-out of the backend's own client.
_USUAL_TIMEOUT = 600


class Transport(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    def __init__(self, handler: Handler) -> None:
        self._handler = handler

    def client(self) -> httpx2.Client:
        # With `trust_env`, a proxy from the environment could take a request past this transport.
        return httpx2.Client(transport=self, timeout=_USUAL_TIMEOUT, trust_env=False)

    def async_client(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(transport=self, timeout=_USUAL_TIMEOUT, trust_env=False)

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        pieces = self._handler.pieces(incoming := _incoming(request, request.read()))
        first = next(pieces)
        if first.is_last:
            pieces.close()
            return _whole(first, incoming)
        return httpx2.Response(first.status, headers=first.headers, stream=_Body(first, pieces))

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        pieces = self._handler.async_pieces(incoming := _incoming(request, await request.aread()))
        first = await anext(pieces)
        if first.is_last:
            await pieces.aclose()
            return _whole(first, incoming)
        return httpx2.Response(first.status, headers=first.headers, stream=_AsyncBody(first, pieces))


def _incoming(request: httpx2.Request, content: bytes) -> Incoming:
    asked = request.extensions.get("timeout", {}).get("read")
    timeout = asked if asked and asked < _USUAL_TIMEOUT else None
    return Incoming(request.method, bare(request.url), request.url.query, request.headers, content, timeout)


def _whole(answer: Answer, incoming: Incoming) -> httpx2.Response:
    if incoming.timeout and incoming.failure and incoming.failure.kind == "timeout" and incoming.failure.status is None:
        raise httpx2.ReadTimeout(incoming.failure.reason) from incoming.failure
    return httpx2.Response(answer.status, headers=answer.headers, content=answer.body)


class _Body(httpx2.SyncByteStream):
    def __init__(self, first: Answer, rest: Generator[Answer, None, None]) -> None:
        self._first, self._rest = first, rest

    def __iter__(self) -> Iterator[bytes]:
        yield self._first.body
        for piece in self._rest:
            yield piece.body

    def close(self) -> None:
        self._rest.close()


class _AsyncBody(httpx2.AsyncByteStream):
    def __init__(self, first: Answer, rest: AsyncGenerator[Answer, None]) -> None:
        self._first, self._rest = first, rest

    async def __aiter__(self) -> AsyncIterator[bytes]:
        yield self._first.body
        async for piece in self._rest:
            yield piece.body

    async def aclose(self) -> None:
        await self._rest.aclose()
