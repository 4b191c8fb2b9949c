"""A bridge as an ASGI application. It spends its owner's key, so it reads no body until it has seen its own."""

import asyncio
import re
from collections.abc import Awaitable, Callable, MutableMapping
from contextlib import aclosing
from hmac import compare_digest
from typing import Any, TypeAlias
from urllib.parse import parse_qs

from crossturn._bridge.answers import Answer
from crossturn._bridge.handler import Handler, Incoming
from crossturn._errors import InputError
from crossturn._model.errors import ProviderError
from crossturn._wire.registry import formats

Scope: TypeAlias = MutableMapping[str, Any]
Receive: TypeAlias = Callable[[], Awaitable[Scope]]
Send: TypeAlias = Callable[[Scope], Awaitable[None]]

_NO_KEY = "this bridge has no key, so it serves nobody; make it with Bridge(..., key=...)"


class App:
    def __init__(self, handler: Handler, key: str | None, max_body_bytes: int) -> None:
        if key is not None and not (isinstance(key, str) and re.fullmatch("[!-~]+", key)):
            raise InputError("a bridge's key is ASCII text with no spaces, and is not empty")
        self._handler, self._key, self._max_body_bytes = handler, key, max_body_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
        else:
            await self.answer(incoming_of(scope), scope, receive, send)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        if self._key is None:
            await send({"type": "lifespan.startup.failed", "message": _NO_KEY})
            return
        await send({"type": "lifespan.startup.complete"})
        await receive()
        await send({"type": "lifespan.shutdown.complete"})

    async def answer(self, incoming: Incoming, scope: Scope, receive: Receive, send: Send) -> None:
        response = _Response(incoming, scope, send)
        try:
            self._admit(incoming, scope)
            content = await self._read(receive)
        except ProviderError as error:
            await response.send(incoming.refused(error))
            return
        if content is not None:
            incoming.content = content
            await _until_it_leaves(receive, self._relay(incoming, response))

    def _admit(self, incoming: Incoming, scope: Scope) -> None:
        headers = incoming.headers
        if scope["type"] == "websocket" or headers.get("upgrade", "").lower() == "websocket":
            raise _bad("the bridge answers over HTTP, and not over a websocket", 426)  # Codex then falls back at once
        if self._key is None:
            raise ProviderError(_NO_KEY, kind="auth")
        if not any(compare_digest(given.encode(), self._key.encode()) for given in _keys_given(incoming)):
            raise ProviderError("the bridge's key is missing or wrong", kind="auth")
        if headers.get("content-encoding", "identity") != "identity":
            raise _bad("the bridge takes no compressed body", 415)
        if (length := headers.get("content-length", "")).isdecimal():
            self._refuse_oversize(int(length[:20]))

    def _refuse_oversize(self, size: int) -> None:
        if size > self._max_body_bytes:
            raise _bad(f"the request is over the limit of {self._max_body_bytes:,} bytes", 413)

    async def _read(self, receive: Receive) -> bytes | None:
        """The body, unless the client leaves first."""
        chunks, size = [], 0
        while (message := await receive())["type"] == "http.request":
            chunks.append(message.get("body", b""))
            self._refuse_oversize(size := size + len(chunks[-1]))
            if not message.get("more_body"):
                return b"".join(chunks)
        return None

    async def _relay(self, incoming: Incoming, response: "_Response") -> None:
        try:
            async with aclosing(self._handler.async_pieces(incoming)) as pieces:
                async for piece in pieces:
                    await response.send(piece)
        except Exception:
            if incoming.status is None:
                await response.send(incoming.refused(ProviderError("the bridge failed; its log has the cause")))
            raise


def incoming_of(scope: Scope) -> Incoming:
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    path = (scope.get("raw_path") or scope["path"].encode()).decode("latin-1").partition("?")[0]
    return Incoming(scope.get("method", "GET"), path, scope.get("query_string", b""), headers)


def _bad(reason: str, status: int) -> ProviderError:
    return ProviderError(reason, kind="invalid_request", status=status)


def _keys_given(incoming: Incoming) -> list[str]:
    """In any format's place for one: not every client keeps to its own."""
    servings = [each.serving for each in formats()]
    names = {name for serving in servings for name in serving.key_headers}
    # A key stands after any "Bearer".
    given = [incoming.headers[name].rpartition(" ")[2] for name in names & incoming.headers.keys()]
    if incoming.query:
        parameters = parse_qs(incoming.query.decode("latin-1"))
        given += [key for serving in servings for key in parameters.get(serving.key_parameter or "", ())]
    return given


class _Response:
    def __init__(self, incoming: Incoming, scope: Scope, send: Send) -> None:
        self._incoming, self._send = incoming, send
        self._kind = "websocket.http.response" if scope["type"] == "websocket" else "http.response"

    async def send(self, piece: Answer) -> None:
        if self._incoming.status is None:
            self._incoming.status = piece.status
            length = {"content-length": str(len(piece.body))} if piece.is_last else {}
            headers = [(name.encode(), value.encode()) for name, value in (piece.headers | length).items()]
            await self._send({"type": f"{self._kind}.start", "status": piece.status, "headers": headers})
        await self._send({"type": f"{self._kind}.body", "body": piece.body, "more_body": not piece.is_last})


async def _until_it_leaves(receive: Receive, work: Awaitable[None]) -> None:
    """Do the work, and cancel it if the client goes away first."""

    async def wait_for_leaving() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        patience.reschedule(0)  # a deadline in the past cancels the work

    try:
        async with asyncio.timeout(None) as patience:
            watch = asyncio.create_task(wait_for_leaving())
            try:
                await work
            finally:
                watch.cancel()
    except TimeoutError:
        if not patience.expired():
            raise
