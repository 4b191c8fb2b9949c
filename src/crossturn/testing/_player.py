"""Finds and plays a cassette's answer to a request."""

from collections import deque
from typing import Any

from crossturn._bridge.asked import Answer, Asked, as_json
from crossturn._errors import CrossturnError, InputError
from crossturn._files.cassettes import Exchange
from crossturn._json import Json
from crossturn._mapping.calls import decode_request
from crossturn._model.request import Request
from crossturn._prepare.declared_forms import DeclaredForms
from crossturn._wire.provider import Provider
from crossturn._wire.registry import route
from crossturn.testing._intercept import with_names_of
from crossturn.testing._matching import body_key, matches_redacted, meaning, meaning_key, nearest_diff

_DELIVERY_KEYS = ("stream", "stream_options", "store", "include")


class _Take:
    """A recorded exchange, and the request that it answers."""

    def __init__(self, exchange: Exchange) -> None:
        if not (routed := route(exchange.url)):
            raise InputError(f"no provider serves {exchange.url!r:.200}")
        self.exchange, self.provider, self.model = exchange, routed[0], routed[1].model

    def play(self, asked: Asked, request: Request | None) -> Answer:
        exchange = self.exchange
        if asked.provider.format == self.provider.format:
            if exchange.status != 200 or (exchange.events is None and not asked.stream):
                return as_json(exchange.status, exchange.response)
            if exchange.events is not None and asked.stream:
                return asked.streamed(exchange.events)
            return asked.reply(with_names_of(request, exchange.reply(asked.provider)))
        try:
            reply = exchange.reply(self.provider)
        except CrossturnError as error:
            return asked.error(exchange.status if exchange.status != 200 else 500, getattr(error, "reason", str(error)))
        reply = DeclaredForms(request.tools if request else (), self.provider.profile).message(reply)
        return asked.reply(with_names_of(request, reply))


class Player:
    """Finds the answer to a request: by its body in the format that was recorded, and by its meaning in any other."""

    def __init__(self, exchanges: list[Exchange]) -> None:
        self._takes = list(map(_Take, exchanges))
        self._by_format: dict[str, dict[str, deque[_Take]]] = {}

    def answer(self, asked: Asked) -> Answer | None:
        index = self._index(asked.provider.format)
        request = _decoded(asked.body, asked.provider)
        takes = index.get(body_key(_comparable(asked.body, asked.model)))
        if not takes and request:
            takes = index.get(meaning_key(meaning(request)))
        if not takes:
            takes = self._redacted_match(asked, index)
        if not takes:
            return None
        # The same request gets each of its answers in turn, and then the last one again.
        return (takes.popleft() if len(takes) > 1 else takes[0]).play(asked, request)

    def _redacted_match(self, asked: Asked, index: dict[str, deque[_Take]]) -> deque[_Take] | None:
        """What was a secret while recording may be a dummy now, or no longer count as one."""
        wanted = _comparable(asked.body, asked.model)
        for takes in index.values():
            if matches_redacted(_comparable(takes[0].exchange.request, takes[0].model), wanted):
                return takes
        return None

    def _index(self, format: str) -> dict[str, deque[_Take]]:
        if format not in self._by_format:
            index = self._by_format[format] = {}
            for take in self._takes:
                if take.provider.format == format:
                    index.setdefault(body_key(_comparable(take.exchange.request, take.model)), deque()).append(take)
                elif request := _decoded(take.exchange.request, take.provider):
                    index.setdefault(meaning_key(meaning(request)), deque()).append(take)
        return self._by_format[format]

    def nearest(self, asked: Asked) -> str:
        def pair(take: _Take) -> tuple[Json, Json]:
            requests = _decoded(take.exchange.request, take.provider), _decoded(asked.body, asked.provider)
            if take.provider.format != asked.provider.format and requests[0] and requests[1]:
                return meaning(requests[0]), meaning(requests[1])
            return _comparable(take.exchange.request, take.model), _comparable(asked.body, asked.model)

        return nearest_diff(map(pair, self._takes))


def _comparable(body: Json, model: str | None) -> Json:
    """A body without the keys that do not change the answer, and with the model even where that is in the URL."""
    comparable = {"model": model} | {key: value for key, value in body.items() if key not in _DELIVERY_KEYS}
    if isinstance(items := comparable.get("input"), list):
        comparable["input"] = list(map(_without_item_id, items))
    return comparable


def _without_item_id(item: Any) -> Any:
    """An item that was recorded with no id gets a new one each time that it is played as a stream."""
    if isinstance(item, dict) and item.get("type") in ("function_call", "custom_tool_call", "reasoning"):
        return {key: value for key, value in item.items() if key != "id"}
    return item


def _decoded(body: Json, provider: Provider) -> Request | None:
    try:
        return decode_request(body, provider)
    except InputError:
        return None
