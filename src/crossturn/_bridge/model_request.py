"""An HTTP request to a model, and a reply in the form that it asks for. There is no I/O here."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from crossturn._bridge.answers import Answer, as_json, stream_piece
from crossturn._json import Json
from crossturn._mapping.steps import as_body, write_reply
from crossturn._mapping.stream_encoder import StreamEncoder
from crossturn._model.message import Message
from crossturn._profile.report import Report
from crossturn._wire.endpoint import Route
from crossturn._wire.framing import Framing
from crossturn._wire.provider import Provider
from crossturn._wire.registry import get_provider, host_of, route


def bare(url: Any) -> str:
    """A URL of httpx or httpx2, without credentials or a query."""
    return f"{url.scheme}://{url.netloc.decode()}{url.raw_path.decode().partition('?')[0]}"


@lru_cache(maxsize=256)
def routed(url: str) -> tuple[Provider, Route] | None:
    """Whose client posts to this URL. A bare path says only which format it speaks."""
    found = route(url)
    return found if found is None or host_of(url) else (get_provider(found[0].format), found[1])


class ModelRequest(NamedTuple):
    url: str
    """Without credentials or a query."""
    provider: Provider
    model: str | None
    stream: bool
    body: Json
    query: bytes = b""
    """It may hold the client's key."""

    @classmethod
    def read(cls, url: str, provider: Provider, said: Route, content: bytes, query: bytes = b"") -> "ModelRequest":
        body = as_body(content)
        model = said.model or body.get("model")
        stream = said.stream or body.get("stream") is True
        return cls(url, provider, model if type(model) is str else None, stream, body, query)

    def framing(self) -> Framing:
        provider = self.provider
        return provider.endpoint.framing_at(self.url) or provider.serving.framing_for(self.query) or provider.framing()

    def wanted(self, events: Iterable[Json]) -> list[Json]:
        serving, endpoint = self.provider.serving, self.provider.endpoint
        return [event for event in events if serving.is_wanted(event, self.body, endpoint)]

    def reply(self, message: Message) -> Answer:
        """A whole message, streamed or not, as was asked."""
        if not self.stream:
            return as_json(200, write_reply(message, self.provider, Report()))
        events = StreamEncoder(self.provider, message.model or self.model).whole(message)
        return stream_piece(self.framing(), self.wanted(events), closes=True)
