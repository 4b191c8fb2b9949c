"""Sending through the anthropic and openai SDKs, whose clients have the same shape."""

import inspect
import os
import sys
from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from contextlib import asynccontextmanager
from copy import copy
from typing import TYPE_CHECKING, Any, Self

from crossturn import InputError
from crossturn.adapter import CallSettings, Json, detach, encode
from crossturn_adapters._shared.threads import each_in_thread, in_thread

if TYPE_CHECKING:
    from crossturn_adapters._shared.direct import DirectLine


def made_by(client: object, package: str) -> bool:
    return any(kind.__module__.startswith(f"{package}.") for kind in type(client).__mro__)


def stand_in_key(base_url: str | None, *variables: str) -> str | None:
    """An SDK will not start without a key, though a server of one's own seldom wants one."""
    return "unused" if base_url and not any(map(os.environ.get, variables)) else None


class PostTransport:
    """Posts a body as it is. The client's auth, retries, time-outs and cloud URL rewriting all still apply."""

    settings = CallSettings()
    _direct: "DirectLine | None" = None

    def __init__(self, client: Any, package: str, path: str, streaming: Json | None = None) -> None:
        self._client, self._sdk, self._path = client, sys.modules[package], path
        self._streaming = {"stream": True, **(streaming or {})}
        self._asynchronous = inspect.iscoroutinefunction(client.post)
        self.url = str(client.base_url)

    def credentials(self) -> Iterator[tuple[str, object]]:
        yield from vars(self._client).items()
        yield from self._client.default_headers.items()
        yield from self._client.default_query.items()
        yield "password", self._client.base_url.password

    def send(self, body: Json, model: str) -> Any:
        self._refuse_async_client()
        return self._post(body)

    async def asend(self, body: Json, model: str) -> Any:
        if self._direct is not None:
            return await self._direct.send(*self._with_all_headers(body, streams=False))
        return await (self._post(body) if self._asynchronous else in_thread(self._post, body))

    def stream(self, body: Json, model: str) -> Generator[Any, None, None]:
        self._refuse_async_client()
        with self._post(body, stream=True, stream_cls=self._sdk.Stream[object]) as events:
            yield from events.response.iter_bytes() if self.settings.relayed else events

    def astream(self, body: Json, model: str) -> AsyncGenerator[Any, None]:
        if self._direct is not None:
            return self._direct.stream(*self._with_all_headers(body, streams=True))
        return self._astream(body) if self._asynchronous else each_in_thread(self.stream(body, model))

    async def _astream(self, body: Json) -> AsyncGenerator[Any, None]:
        async with await self._post(body, stream=True, stream_cls=self._sdk.AsyncStream[object]) as events:
            async for chunk in events.response.aiter_bytes() if self.settings.relayed else events:
                yield chunk

    @asynccontextmanager
    async def for_server(self) -> AsyncIterator[Self]:
        from crossturn_adapters._shared.direct import direct_line

        if self._reads_bodies():
            yield self
            return
        async with direct_line(self._client, self._path) as line:
            served = copy(self)
            served._direct = line
            yield served

    def _refuse_async_client(self) -> None:
        if self._asynchronous:
            raise InputError(f"{type(self._client).__name__} is an async client; use asend and astream")

    def _post(self, body: Json, **streaming: Any) -> Any:
        body, headers = self._with_all_headers(body, streams=bool(streaming))
        options: Json = {"headers": headers}
        if self.settings.timeout is not None:
            options["timeout"] = self.settings.timeout
        if self.settings.relayed:
            options["max_retries"] = 0
        if self._reads_bodies():
            return self._client.post(self._path, cast_to=object, body=detach(body), options=options, **streaming)
        kind = object if streaming else bytes
        return self._client.post(self._path, cast_to=kind, content=encode(body), options=options, **streaming)

    def _reads_bodies(self) -> bool:
        """A cloud's client, middleware and tracing do. Any other gets bytes, which we make many times faster."""
        tracer = getattr(self._client, "_tracer", None)
        is_traced = tracer is not None and type(getattr(tracer, "_tracer", tracer)).__name__ != "NoOpTracer"
        is_plain = type(self._client).__name__.removeprefix("Async") in ("Anthropic", "OpenAI")
        return is_traced or not is_plain or bool(getattr(self._client, "middleware", None))

    def _with_all_headers(self, body: Json, streams: bool) -> tuple[Json, dict[str, str]]:
        if streams:
            body = self._streaming | body
        elif "stream_options" in body:  # left over from a recorded stream, and refused without one
            body = {key: value for key, value in body.items() if key != "stream_options"}
        body, headers = self._with_headers(body)
        asked = {name: value for name, value in self.settings.headers.items() if name.lower() not in headers}
        return body, asked | headers

    def _with_headers(self, body: Json) -> tuple[Json, dict[str, str]]:
        """The body as it is posted, and the headers that it needs beyond the client's."""
        return body, {}

    def _listed_in(self, header: str) -> list[str]:
        """The entries of a header of the client's or the caller's, which ours of that name would replace."""
        given = (*self._client.default_headers.items(), *self.settings.headers.items())
        values = (value for name, value in given if name.lower() == header)
        return [entry.strip() for value in values if type(value) is str for entry in value.split(",") if entry.strip()]
