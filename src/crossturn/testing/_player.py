"""Finds a cassette's answer to a request."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

from crossturn._files.cassettes import Exchange
from crossturn._json import Json, encode
from crossturn._secrets import REDACTED
from crossturn._wire.provider import Provider
from crossturn.testing import _matching as matching
from crossturn.testing._playback import decoded, provider_of

_LOOPBACK = re.compile(r"(?<=://)(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(?=/|$)")


class Call:
    """The request of an exchange, recorded or new, in the forms in which it is compared."""

    def __init__(self, exchange: Exchange, normalize: Callable[[str], str] | None) -> None:
        self.exchange, self._normalize = exchange, normalize
        self.provider: Provider | None = None
        self.format: str | None = None
        if not exchange.method:
            self.provider, self._model = provider_of(exchange)
            self.format = self.provider.format
        self.was_played = False

    def _as_sent(self) -> Json:
        each = self.exchange
        if self.provider is None:
            return {"method": each.method, "url": each.url, "query": each.query, "sent": each.sent}
        return {"model": self._model} | self.provider.serving.without_delivery(each.request)

    def comparable(self) -> Json:
        """What has to be equal in the same format."""
        body = self._as_sent()
        if self.provider:
            return self._normalized(matching.without_labels(body)) | {"model": body["model"]}
        if isinstance(body["sent"], dict) and "model" in body["sent"]:  # to another service, `user` may be the point
            body["sent"] = matching.without_labels(body["sent"])
        return self._normalized(body | {"url": loosely(body["url"])})

    def meaning(self) -> Json | None:
        """What has to be equal in another format."""
        request = self.provider and decoded(self.exchange.request, self.provider)
        return self._normalized(matching.meaning(request)) if request else None

    def _normalized(self, body: Any) -> Json:
        return matching.with_texts(body, self._normalize) if self._normalize else body  # type: ignore[no-any-return]

    @cached_property
    def exact_key(self) -> str:
        return matching.body_key(self._as_sent())

    @cached_property
    def key(self) -> str:
        return matching.body_key(self.comparable())

    @cached_property
    def meaning_key(self) -> str | None:
        meaning = self.meaning()
        return matching.meaning_key(meaning) if meaning else None

    @cached_property
    def has_redactions(self) -> bool:
        return REDACTED.encode() in encode(self._as_sent())

    def __str__(self) -> str:
        each = self.exchange
        request = self.provider and decoded(each.request, self.provider)
        said = request.messages[-1].text if request and request.messages else each.sent or each.query
        return f"{each.method or 'POST'} {each.url}" + (f" {said!r:.80}" if said else "")


class Player:
    """Matches a request by its body in the format that was recorded, and by its meaning in any other."""

    def __init__(self, exchanges: list[Exchange], normalize: Callable[[str], str] | None) -> None:
        self._normalize = normalize and cache(normalize)  # each request repeats the texts of the last
        self._recorded = list(map(self.call, exchanges))
        self._by_format: dict[str | None, dict[str | None, list[Call]]] = {}

    def call(self, exchange: Exchange) -> Call:
        return Call(exchange, self._normalize)

    def answer(self, asked: Call) -> Exchange | None:
        """The same request gets each of its answers in turn, and then the last one again.

        Of requests that only count as the same, one that is the same to the letter goes first.
        """
        if not (found := self._matches(asked)):
            return None
        waiting = [each for each in found if not each.was_played] or found[::-1]
        exact = (each for each in waiting if len(waiting) == 1 or each.exact_key == asked.exact_key)
        chosen = next(exact, waiting[0])
        chosen.was_played = True
        return chosen.exchange

    def _matches(self, asked: Call) -> list[Call]:
        index = self._index(asked.format)
        if asked.key in index:
            return index[asked.key]
        has_other_formats = any(each.format not in (None, asked.format) for each in self._recorded)
        if has_other_formats and asked.meaning_key and asked.meaning_key in index:
            return index[asked.meaning_key]
        # What was a secret while recording may be a dummy now, or no longer count as one.
        wanted = asked.comparable()
        for first, *rest in index.values():
            if first.format == asked.format and first.has_redactions:
                if matching.matches_redacted(first.comparable(), wanted):
                    return [first, *rest]
        return []

    def _index(self, format: str | None) -> dict[str | None, list[Call]]:
        if format not in self._by_format:
            index: dict[str | None, list[Call]] = {}
            for each in self._of_kind(format):
                index.setdefault(each.key if each.format == format else each.meaning_key, []).append(each)
            self._by_format[format] = index
        return self._by_format[format]

    def _of_kind(self, format: str | None) -> list[Call]:
        """The requests to a model, or the others."""
        return [each for each in self._recorded if (each.format is None) == (format is None)]

    def nearest(self, asked: Call) -> str:
        body, meaning = asked.comparable(), asked.meaning()

        def pair(recorded: Call) -> tuple[Json, Json]:
            if meaning and recorded.format != asked.format and (meant := recorded.meaning()):
                return meant, meaning
            return recorded.comparable(), body

        return matching.nearest_diff(map(pair, self._of_kind(asked.format)))

    def unused(self) -> dict[str, str]:
        """Descriptions, by a name that stays the same while other exchanges come and go."""
        seen: Counter[str] = Counter()
        unused = {}
        for each in self._recorded:
            seen[each.exact_key] += 1
            if not each.was_played:
                unused[f"{each.exact_key}-{seen[each.exact_key]}"] = str(each)
        return unused


def loosely(url: str) -> str:
    """A test's own server gets a new port each time."""
    return _LOOPBACK.sub("localhost", url)
