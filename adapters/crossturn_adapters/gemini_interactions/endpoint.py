"""Sending through google-genai's raw `interactions` calls: the typed ones drop what they do not know."""

from collections.abc import AsyncGenerator, Generator, Iterable
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from crossturn import InputError, Message
from crossturn.adapter import CallSettings, Json, Route, Transport, restore_envelope
from crossturn_adapters._shared import google
from crossturn_adapters._shared.failures import SdkEndpoint


class InteractionsEndpoint(SdkEndpoint, frozen=True):
    def route(self, path: str) -> Route | None:
        return Route() if path.endswith("/interactions") else None

    def transport(self, client: Any) -> Transport | None:
        return InteractionsTransport(client, api) if (api := google.api_client(client)) else None

    def make_client(self, base_url: str | None, asynchronous: bool) -> Any:
        return google.make_client(base_url)

    def for_server(self, transport: Transport) -> AbstractAsyncContextManager[Transport]:
        client = google.make_client(transport.url, retry_options={"attempts": 1})  # no single call can be told so
        return nullcontext(InteractionsTransport(client, google.api_client(client)))

    def continuation(self, body: Json, reply: Message) -> Json | None:
        if not (token := restore_envelope({}, reply.residue).get("continuation_token")):
            return None
        if body.get("store") is False:
            return body | {"continuation_token": token}
        return body | {"continuation_token": token, "previous_interaction_id": reply.id, "input": []}


class InteractionsTransport:
    settings = CallSettings()

    def __init__(self, client: Any, api: Any) -> None:
        self._client, self._api = client, api
        self.url = str(api._http_options.base_url or "")

    def credentials(self) -> Iterable[tuple[str, object]]:
        return google.credentials(self._api)

    def send(self, body: Json, model: str) -> Any:
        return self._sync().with_raw_response.create(**self._arguments(body, model)).http_response.content

    async def asend(self, body: Json, model: str) -> Any:
        return (await self._async().with_raw_response.create(**self._arguments(body, model))).http_response.content

    def stream(self, body: Json, model: str) -> Generator[Any, None, None]:
        with self._sync().with_streaming_response.create(**self._arguments(body, model), stream=True) as response:
            yield from response.iter_bytes()

    async def astream(self, body: Json, model: str) -> AsyncGenerator[Any, None]:
        async with self._async().with_streaming_response.create(
            **self._arguments(body, model), stream=True
        ) as response:
            async for chunk in response.iter_bytes():
                yield chunk

    def _sync(self) -> Any:
        if not hasattr(self._client, "aio"):
            raise InputError("this is a client's async half; use asend and astream")
        return self._client.interactions

    def _async(self) -> Any:
        return getattr(self._client, "aio", self._client).interactions

    def _arguments(self, body: Json, model: str) -> Json:
        arguments = {"model": model, "input": "-", "extra_body": body, "automatic_continuation": False}
        settings = {"timeout": self.settings.timeout, "extra_headers": self.settings.headers}
        return arguments | {name: value for name, value in settings.items() if value}
