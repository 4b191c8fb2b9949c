"""Sending through a boto3 client, which takes bytes where the wire has base64."""

from base64 import b64decode
from collections.abc import AsyncGenerator, Generator
from contextlib import closing
from typing import Any

from crossturn.adapter import Json, detach

# A tool's input and a JSON result are the user's own data, in which a key named `bytes` means nothing.
_USER_DATA = ("input", "json", "additionalModelRequestFields", "requestMetadata")


def boto3_arguments(body: Json) -> Json:
    """A request body as the keyword arguments of `converse` and `converse_stream`."""
    return dict(_with_bytes(body))


def _with_bytes(value: Any, key: str = "") -> Any:
    if key in _USER_DATA:
        return value
    if isinstance(value, dict):
        return {name: _with_bytes(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_bytes(item) for item in value]
    return b64decode(value) if key in ("bytes", "redactedContent") and isinstance(value, str) else value


class Boto3Transport:
    """boto3 has no async form, so the async calls run it in a thread."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self.url = str(client.meta.endpoint_url)

    def send(self, body: Json, model: str) -> Any:
        return self._client.converse(**boto3_arguments(body) | {"modelId": model})

    def stream(self, body: Json, model: str) -> Generator[Any, None, None]:
        with closing(self._client.converse_stream(**boto3_arguments(body) | {"modelId": model})["stream"]) as events:
            yield from map(detach, events)

    async def asend(self, body: Json, model: str) -> Any:
        from asyncio import to_thread

        return await to_thread(self.send, body, model)

    async def astream(self, body: Json, model: str) -> AsyncGenerator[Any, None]:
        from asyncio import to_thread

        events = self.stream(body, model)
        while (event := await to_thread(next, events, None)) is not None:
            yield event
