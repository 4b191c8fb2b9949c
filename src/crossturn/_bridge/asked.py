"""An HTTP request to a model, and the answers that its client can read. There is no I/O here."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from crossturn._json import Json, encode
from crossturn._mapping.steps import as_body, write_reply
from crossturn._mapping.stream_encoder import StreamEncoder
from crossturn._model.errors import ProviderError
from crossturn._model.message import Message
from crossturn._profile.report import Report
from crossturn._wire.endpoint import Route
from crossturn._wire.framing import Framing
from crossturn._wire.provider import Provider
from crossturn._wire.registry import formats, get_provider, host_of, route


class Answer(NamedTuple):
    """An HTTP response, or one piece of it. Of several pieces, the first has the status and the headers."""

    status: int
    headers: dict[str, str]
    body: bytes
    is_last: bool = True


def as_json(status: int, body: object) -> Answer:
    return Answer(status, {"content-type": "application/json"}, encode(body))


def error_body(provider: Provider, error: ProviderError) -> Json:
    return provider.serving.explained(provider.write_error(provider.serving.status_of(error), error.reason), error)


def refusal(provider: Provider, error: ProviderError) -> Answer:
    """An error as `provider` would send it."""
    answer = as_json(provider.serving.status_of(error), error_body(provider, error))
    answer.headers["x-should-retry"] = "true" if error.retryable else "false"
    if error.retry_after is not None:
        answer.headers["retry-after"] = str(ceil(error.retry_after))
        answer.headers["retry-after-ms"] = str(ceil(error.retry_after * 1000))
    return answer


def likeliest_format(path: str, headers: Mapping[str, str]) -> Provider:
    """The format of a client whose request is not one to a model."""
    return max(formats(), key=lambda each: each.serving.claim(path, headers))


@lru_cache(maxsize=256)
def routed(url: str) -> tuple[Provider, Route] | None:
    """Whose client posts to this URL. A bare path says only which format it speaks."""
    found = route(url)
    return found if found is None or host_of(url) else (get_provider(found[0].format), found[1])


class Asked(NamedTuple):
    """A request to a model."""

    url: str
    """Without credentials or a query."""
    provider: Provider
    model: str | None
    stream: bool
    body: Json

    @classmethod
    def read(cls, url: str, provider: Provider, said: Route, content: bytes) -> "Asked":
        body = as_body(content)
        model = said.model or body.get("model")
        stream = said.stream or body.get("stream") is True
        return cls(url, provider, model if type(model) is str else None, stream, body)

    def framing(self) -> Framing:
        return self.provider.endpoint.framing_at(self.url) or self.provider.framing()

    def wanted(self, events: Iterable[Json]) -> list[Json]:
        serving, endpoint = self.provider.serving, self.provider.endpoint
        return [event for event in events if serving.is_wanted(event, self.body, endpoint)]

    def reply(self, message: Message) -> Answer:
        """A whole message, streamed or not, as was asked."""
        if self.stream:
            return self.streamed(self.wanted(StreamEncoder(self.provider, message.model or self.model).whole(message)))
        return as_json(200, write_reply(message, self.provider, Report()))

    def streamed(self, events: Iterable[Json]) -> Answer:
        framing = self.framing()
        return piece(framing, events, framing.closing())

    def error(self, status: int, reason: str) -> Answer:
        return as_json(status, self.provider.write_error(status, reason))


def piece(framing: Framing, events: Iterable[Json], ending: bytes | None = None) -> Answer:
    """Some of a stream. With an `ending`, even an empty one, it is the last."""
    headers = {"content-type": framing.media_type, "cache-control": "no-cache"}
    return Answer(200, headers, b"".join([*map(framing.frame, events), ending or b""]), is_last=ending is not None)
