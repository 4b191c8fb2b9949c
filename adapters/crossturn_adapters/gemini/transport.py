"""Sending through a google-genai client.

Its public call re-spells a request and drops the parts of a streamed reply that it does not know, so this goes
through the client's own request layer, which keeps its auth, retries, time-outs and errors.
"""

from collections.abc import AsyncGenerator, Generator
from typing import Any

from crossturn.adapter import Json, parse


class GeminiTransport:
    def __init__(self, client: Any, api: Any) -> None:
        self._client, self._api = client, api  # a client closes its connections once nothing refers to it
        self.url = str(api._http_options.base_url or "")

    def send(self, body: Json, model: str) -> Any:
        return self._api.request("post", self._path(model, "generateContent"), dict(body)).body

    async def asend(self, body: Json, model: str) -> Any:
        return (await self._api.async_request("post", self._path(model, "generateContent"), dict(body))).body

    def stream(self, body: Json, model: str) -> Generator[Any, None, None]:
        for chunk in self._api.request_streamed("post", self._path(model, "streamGenerateContent?alt=sse"), dict(body)):
            yield parse(chunk.body)

    async def astream(self, body: Json, model: str) -> AsyncGenerator[Any, None]:
        path = self._path(model, "streamGenerateContent?alt=sse")
        async for chunk in await self._api.async_request_streamed("post", path, dict(body)):
            yield parse(chunk.body)

    def _path(self, model: str, method: str) -> str:
        from google.genai._transformers import t_model

        return f"{t_model(self._api, model)}:{method}"
