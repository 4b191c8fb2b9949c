"""Where generateContent is served, and sending through a google-genai client.

Its public call re-spells a request and drops the parts of a streamed reply that it does not know, so this goes
through the client's own request layer, which keeps its auth, retries and time-outs.
"""

import json
import re
from collections.abc import AsyncGenerator, Generator, Iterable
from contextlib import aclosing, closing
from math import ceil
from typing import Any

from crossturn import Message
from crossturn.adapter import CallSettings, Json, Route, Transport, detach, encode, objects, restore_envelope
from crossturn_adapters._shared import google
from crossturn_adapters._shared.failures import SdkEndpoint

_PATH = re.compile(r"/([^/:]+):(generate|streamGenerate)Content$")
_STREAM = "streamGenerateContent?alt=sse"


class GeminiEndpoint(SdkEndpoint, frozen=True):
    vertex: bool = False
    """It is Vertex AI, and not the Gemini API."""

    def route(self, path: str) -> Route | None:
        return Route(found[1], stream=found[2] != "generate") if (found := _PATH.search(path)) else None

    def transport(self, client: Any) -> Transport | None:
        api = google.api_client(client)
        return GeminiTransport(client, api) if api and bool(api.vertexai) == self.vertex else None

    def make_client(self, base_url: str | None, asynchronous: bool) -> Any:
        return google.make_client(base_url, self.vertex)

    def continuation(self, body: Json, reply: Message) -> Json | None:
        for candidate in objects(restore_envelope({"candidates": [{}]}, reply.residue), "candidates"):
            if token := candidate.get("continuationToken"):
                return body | {"continuationToken": token}
        return None


class GeminiTransport:
    settings = CallSettings()

    def __init__(self, client: Any, api: Any) -> None:
        self._client, self._api = client, api  # a client closes its connections once nothing refers to it
        self.url = str(api._http_options.base_url or "")

    def credentials(self) -> Iterable[tuple[str, object]]:
        return google.credentials(self._api)

    def send(self, body: Json, model: str) -> Any:
        return self._api._request(*self._request(body, model, "generateContent")).response_stream[0]

    async def asend(self, body: Json, model: str) -> Any:
        return (await self._api._async_request(*self._request(body, model, "generateContent"))).response_stream[0]

    def stream(self, body: Json, model: str) -> Generator[Any, None, None]:
        with closing(self._api.request_streamed(*self._arguments(body, model, _STREAM))) as chunks:
            for chunk in chunks:
                yield json.loads(chunk.body)

    async def astream(self, body: Json, model: str) -> AsyncGenerator[Any, None]:
        # `async_request_streamed` does this too, but closing it leaves the request open until the next collection.
        response = await self._api._async_request(*self._request(body, model, _STREAM), stream=True)
        async with aclosing(response.async_segments()) as events:
            async for event in events:
                yield event

    def _request(self, body: Json, model: str, method: str) -> tuple[Any, Json | None]:
        request = self._api._build_request(*(arguments := self._arguments(body, model, method)))
        if not self._api.vertexai:  # there it takes no bytes
            request.data = encode(request.data)
        return request, arguments[-1]

    def _arguments(self, body: Json, model: str, method: str) -> tuple[str, str, Json, Json | None]:
        from google.genai._transformers import t_model

        # The Gemini API's `-latest` aliases are not found in v1, the SDK's default. A caller's own choice stands.
        is_default = not self._api.vertexai and getattr(self._api, "is_default_api_version", False)
        options: Json = {"api_version": "v1beta"} if is_default and model.endswith("-latest") else {}
        if self.settings.timeout is not None:
            options["timeout"] = ceil(self.settings.timeout * 1000)
        if self.settings.headers:
            options["headers"] = dict(self.settings.headers)
        given = detach(body) if self._api._http_options.extra_body else dict(body)  # it merges that into the body
        return "post", f"{t_model(self._api, model)}:{method}", given, options or None
