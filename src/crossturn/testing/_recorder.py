"""Takes down exchanges as they happen, and gives them back without their secrets."""

from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase

import httpx
from msgspec.structs import replace

from crossturn._bridge.model_request import ModelRequest
from crossturn._errors import InputError
from crossturn._files.cassettes import Exchange, events_in
from crossturn._files.repeats import Items
from crossturn._json import Json, convert, parse_object
from crossturn.testing._other_calls import OtherScrubber
from crossturn.testing._scrubbing import Scrubber
from crossturn.testing._traffic import Tap

# What SDKs show or act on. Any other header may name an account, or be a credential under a name of its own.
_HARMLESS_HEADERS = (
    "content-type content-disposition content-range etag last-modified link location www-authenticate x-total-count "
    "*request-id *requestid retry-after* x-should-retry *ratelimit* *rate-limit* *-processing-ms *-version *-errortype "
    "*-token-count *-latency *-upload-url *-upload-status"
).split()


class Recorder:
    def __init__(self, scrubber: Scrubber, keep_headers: Iterable[str]) -> None:
        self._scrubber, self._items = scrubber, Items()
        self._kept_headers = [*_HARMLESS_HEADERS, *(name.lower() for name in keep_headers)]
        self._begun: list[tuple[Exchange, ModelRequest | None, Tap]] = []
        self._watched: list[tuple[Exchange, ModelRequest | None, Tap]] = []

    def begin(self, exchange: Exchange, asked: ModelRequest | None, is_kept: bool = True) -> Tap:
        """Exchanges are kept in the order in which they begin. Of one that is not kept, only the secrets count."""
        tap, exchange = Tap(), exchange.with_body(self._items.shared(exchange.body))
        (self._begun if is_kept else self._watched).append((exchange, asked and asked._replace(body={}), tap))
        return tap

    def exchanges(self) -> list[Exchange]:
        # Twice, since a credential that is first seen late may be in an early exchange.
        for each in (*self._watched, *self._begun):
            self._finished(*each)
        self._scrubber.start_over()
        return [self._finished(*each) for each in self._begun]

    def _finished(self, exchange: Exchange, asked: ModelRequest | None, tap: Tap) -> Exchange:
        secrets = self._scrubber.secrets
        secrets.learn(tap.headers)
        others, content = OtherScrubber(secrets, is_answer=True), _unpacked(tap)
        headers = httpx.Headers(
            [(name.encode(), value.encode(errors="replace")) for name, value in tap.headers], "utf-8"
        )
        kept = {name: others.text(value) for name, value in headers.items() if self._keeps(name)}
        if exchange.method == "HEAD" and "content-length" in headers:  # there is no body to tell it
            kept["content-length"] = headers["content-length"]
        fault = tap.fault if tap.status else tap.fault or "cancelled"  # it was still waiting when the test ended
        exchange = replace(exchange, status=tap.status, headers=kept, fault=fault)
        if asked is None:
            exchange = others.answer(OtherScrubber(secrets).request(exchange), content)
        else:
            exchange = self._scrubber.exchange(_with_reply(exchange, asked, content), asked.provider)
        return exchange.with_body(self._items.shared(exchange.body))

    def _keeps(self, name: str) -> bool:
        return "cookie" not in name and any(fnmatchcase(name, pattern) for pattern in self._kept_headers)


def _unpacked(tap: Tap) -> bytes:
    content = b"".join(tap.chunks)
    encodings = [(name, value) for name, value in tap.headers if name == "content-encoding"]
    with suppress(httpx.DecodingError):  # aiohttp and a route have unpacked it already
        return httpx.Response(200, headers=encodings, content=content).content
    return content


def _with_reply(exchange: Exchange, asked: ModelRequest, content: bytes) -> Exchange:
    """The type of its body is left out where the format tells it."""
    plain = replace(exchange, headers={name: each for name, each in exchange.headers.items() if name != "content-type"})
    if asked.stream and exchange.status == 200:
        with suppress(InputError):
            marker = asked.framing().closing().strip()
            has_ended = marker and content.rstrip().endswith(marker)
            events = convert(events_in(content, asked.provider), list[Json])
            return replace(plain, events=events, fault=None if has_ended else plain.fault)
    text = content.decode(errors="replace")
    body = parse_object(text)
    return replace(exchange, response=text or None) if body is None else replace(plain, response=body)
