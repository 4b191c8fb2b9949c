"""Sending through google-genai's raw `interactions` calls: the typed ones drop what they do not know."""

from collections.abc import AsyncGenerator, Generator
from typing import Any

from crossturn import InputError
from crossturn.adapter import Json


class InteractionsTransport:
    def __init__(self, client: Any, api: Any) -> None:
        self._client = client
        self.url = str(api._http_options.base_url or "")

    def send(self, body: Json, model: str) -> Any:
        return self._sync().with_raw_response.create(**_arguments(body, model)).http_response.content

    async def asend(self, body: Json, model: str) -> Any:
        return (await self._async().with_raw_response.create(**_arguments(body, model))).http_response.content

    def stream(self, body: Json, model: str) -> Generator[Any, None, None]:
        with self._sync().with_streaming_response.create(**_arguments(body, model), stream=True) as response:
            yield from response.iter_bytes()

    async def astream(self, body: Json, model: str) -> AsyncGenerator[Any, None]:
        async with self._async().with_streaming_response.create(**_arguments(body, model), stream=True) as response:
            async for chunk in response.iter_bytes():
                yield chunk

    def _sync(self) -> Any:
        if not hasattr(self._client, "aio"):
            raise InputError("this is a client's async half; use asend and astream")
        return self._client.interactions

    def _async(self) -> Any:
        return getattr(self._client, "aio", self._client).interactions


def _arguments(body: Json, model: str) -> Json:
    return {"model": model, "input": "-", "extra_body": body, "automatic_continuation": False}
