"""HTTP answers as a client of any format reads them: JSON, a piece of a stream, or an error. There is no I/O here."""

from collections.abc import Iterable, Mapping
from math import ceil
from typing import NamedTuple

from crossturn._json import Json, encode
from crossturn._model.errors import ProviderError
from crossturn._wire.framing import Framing
from crossturn._wire.provider import Provider
from crossturn._wire.registry import formats


class Answer(NamedTuple):
    """An HTTP response, or one piece of it. Of several pieces, the first has the status and the headers."""

    status: int
    headers: dict[str, str]
    body: bytes
    is_last: bool = True


def as_json(status: int, body: object) -> Answer:
    return Answer(status, {"content-type": "application/json"}, encode(body))


def stream_piece(framing: Framing, events: Iterable[Json], *, closes: bool = False) -> Answer:
    frames = list(map(framing.frame, events))
    if closes:
        frames.append(framing.closing())
    return Answer(200, {"content-type": framing.media_type, "cache-control": "no-cache"}, b"".join(frames), closes)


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


def server_at(url: str, headers: Mapping[str, str], spoken: Provider | None = None) -> Provider:
    """Whose server a client takes this for, and so whose errors it reads. `spoken` is its body's format."""
    likeliest = max(formats(), key=lambda each: each.serving.claim(url, headers))
    return likeliest if spoken is None or likeliest.serving.carries_other_formats else spoken
