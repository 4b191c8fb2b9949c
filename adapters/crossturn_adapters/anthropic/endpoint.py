"""Where Claude's Messages API is served, and the SDK's clients for it."""

import re
from typing import Any, Literal
from urllib.parse import unquote

from crossturn.adapter import Framing, Json, Route, Transport, import_extra
from crossturn_adapters._shared.claude_betas import with_needed_betas
from crossturn_adapters._shared.failures import SdkEndpoint
from crossturn_adapters._shared.sdk import PostTransport, made_by, stand_in_key
from crossturn_adapters.anthropic.framing import InvokeFrames

_CLOUD_PATH = re.compile(
    r"/publishers/anthropic/models/([^/:]+):(stream)?rawPredict$|/model/([^/]+)/invoke(-with-response-stream)?$",
    re.IGNORECASE,
)
# InvokeModel serves every maker's models, each in a format of its own. An id starts with the maker; an ARN may not say.
_OTHER_MAKER = re.compile(r"(?!.*(anthropic|claude))([\w-]+\.)+[a-z]")
# The SDK expects an hour for 128,000 tokens, and by default waits for ten minutes.
_MOST_AWAITED_TOKENS = 128_000 // 6


class AnthropicEndpoint(SdkEndpoint, frozen=True):
    sdk_client: Literal["Anthropic", "AnthropicBedrock", "AnthropicVertex"] = "Anthropic"
    """The SDK's client class."""

    def route(self, path: str) -> Route | None:
        if cloud := _CLOUD_PATH.search(path):
            model = unquote(cloud[1] or cloud[3])
            return None if _OTHER_MAKER.match(model) else Route(model, stream=bool(cloud[2] or cloud[4]))
        return Route() if path.endswith("/v1/messages") else None

    def framing_at(self, path: str) -> Framing | None:
        return InvokeFrames() if path.endswith("/invoke-with-response-stream") else None

    def must_stream(self, transport: Transport, body: Json) -> bool:
        return isinstance(transport, MessagesTransport) and not transport.would_await(body)

    def transport(self, client: Any) -> Transport | None:
        return MessagesTransport(client, "anthropic", "/v1/messages") if made_by(client, "anthropic") else None

    def make_client(self, base_url: str | None, asynchronous: bool) -> Any:
        kind = getattr(
            import_extra("anthropic", "anthropic"), f"Async{self.sdk_client}" if asynchronous else self.sdk_client
        )
        if self.sdk_client != "Anthropic":
            return kind(base_url=base_url)
        key = stand_in_key(base_url, "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
        return kind(base_url=base_url, api_key=key) if key else kind(base_url=base_url)


class MessagesTransport(PostTransport):
    def would_await(self, body: Json) -> bool:
        """The SDK's own test: "Streaming is required for operations that may take longer than 10 minutes"."""
        has_own_timeout = self.settings.timeout is not None or self._client.timeout != self._sdk.DEFAULT_TIMEOUT
        if has_own_timeout or type(limit := body.get("max_tokens")) is not int:
            return True
        slow_models = getattr(self._sdk._constants, "MODEL_NONSTREAMING_TOKENS", {})
        return bool(limit <= slow_models.get(body.get("model"), _MOST_AWAITED_TOKENS))

    def _with_headers(self, body: Json) -> tuple[Json, dict[str, str]]:
        """The SDK's client for InvokeModel moves the header into the body, where Bedrock reads it."""
        given = self._listed_in("anthropic-beta")
        for key in ("betas", "anthropic_beta"):
            if type(body.get(key)) is list:
                given += map(str, body[key])
        # A body that was logged from the SDK's arguments has `betas`, which the API takes only as the header.
        body = {key: value for key, value in body.items() if key != "betas"}
        invokes = isinstance(self._client, self._sdk.AnthropicBedrock | self._sdk.AsyncAnthropicBedrock)
        betas = with_needed_betas(given, body, on_bedrock=invokes)
        return body, {"anthropic-beta": ",".join(betas)} if betas else {}
