"""Where Converse is served, and sending through a boto3 client, which takes bytes where the wire has base64."""

import re
from base64 import b64decode
from collections.abc import AsyncGenerator, Generator, Iterable
from contextlib import closing
from contextvars import ContextVar
from typing import Any
from urllib.parse import unquote

from crossturn.adapter import CallSettings, Json, Route, Transport, detach, import_extra
from crossturn_adapters._shared.claude_betas import with_needed_betas
from crossturn_adapters._shared.failures import SdkEndpoint
from crossturn_adapters._shared.sdk import made_by
from crossturn_adapters._shared.threads import each_in_thread, in_thread

_PATH = re.compile(r"/model/(.+)/converse(-stream)?$")
# A tool's input and a JSON result are the user's own data, in which a key named `bytes` means nothing.
_USER_DATA = ("input", "json", "additionalModelRequestFields", "requestMetadata")

_SETTINGS: ContextVar[CallSettings | None] = ContextVar("settings", default=None)


class BedrockEndpoint(SdkEndpoint, frozen=True):
    def route(self, path: str) -> Route | None:
        return Route(unquote(found[1]), stream=bool(found[2])) if (found := _PATH.search(path)) else None

    def transport(self, client: Any) -> Transport | None:
        return Boto3Transport(client) if made_by(client, "botocore") and hasattr(client, "converse") else None

    def make_client(self, base_url: str | None, asynchronous: bool) -> Any:
        return import_extra("boto3", "bedrock").client("bedrock-runtime", endpoint_url=base_url)


def boto3_arguments(body: Json) -> Json:
    """A request body as the keyword arguments of `converse` and `converse_stream`."""
    return dict(_with_bytes(body))


def _arguments(body: Json, model: str) -> Json:
    """Claude's own keys go beside Converse's, and so do the betas that they need."""
    arguments = boto3_arguments(body) | {"modelId": model}
    fields = body.get("additionalModelRequestFields")
    if type(fields) is dict and "claude" in model and type(given := fields.get("anthropic_beta", [])) is list:
        if betas := with_needed_betas(map(str, given), fields, on_bedrock=True):
            arguments["additionalModelRequestFields"] = fields | {"anthropic_beta": betas}
    return arguments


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

    settings = CallSettings()

    def __init__(self, client: Any) -> None:
        self._client = client
        self.url = str(client.meta.endpoint_url)
        client.meta.events.register("before-call.bedrock-runtime", _apply_settings, unique_id="crossturn-settings")

    def credentials(self) -> Iterable[tuple[str, object]]:
        """Only what the client already holds: asking it for its credentials could make it fetch them."""
        signer = self._client._request_signer
        held = (signer._credentials, getattr(signer, "_auth_token", None))
        return [pair for each in held for pair in getattr(each, "__dict__", {}).items()]

    def send(self, body: Json, model: str) -> Any:
        return self._call(self._client.converse, body, model)

    def stream(self, body: Json, model: str) -> Generator[Any, None, None]:
        with closing(self._call(self._client.converse_stream, body, model)["stream"]) as events:
            yield from map(detach, events)

    async def asend(self, body: Json, model: str) -> Any:
        return await in_thread(self.send, body, model)

    def astream(self, body: Json, model: str) -> AsyncGenerator[Any, None]:
        return each_in_thread(self.stream(body, model))

    def _call(self, method: Any, body: Json, model: str) -> Any:
        token = _SETTINGS.set(self.settings)
        try:
            return method(**_arguments(body, model))
        finally:
            _SETTINGS.reset(token)


def _apply_settings(params: Json, **_: Any) -> None:
    """boto3's methods take neither headers nor a time-out, but a request can be given both before it is signed."""
    if settings := _SETTINGS.get():
        params["headers"].update(settings.headers)
        if settings.timeout is not None:
            params["context"]["read_timeout"] = settings.timeout
