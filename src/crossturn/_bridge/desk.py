"""Takes any HTTP request, and gives it to a backend, answers it or refuses it."""

from collections.abc import AsyncGenerator, Callable, Generator, Mapping
from contextlib import aclosing
from dataclasses import dataclass

from crossturn._bridge.asked import Answer, Asked, as_json, likeliest_format, refusal, routed
from crossturn._bridge.backends import Backends
from crossturn._bridge.memory import Memory
from crossturn._bridge.relay import Relay, as_failure
from crossturn._errors import CrossturnError
from crossturn._mapping.steps import as_body, read_request
from crossturn._model.changes import Change
from crossturn._model.errors import ProviderError
from crossturn._model.tokens import estimate_tokens
from crossturn._wire.provider import Provider
from crossturn._wire.serving import SideCall


@dataclass(slots=True)
class Visit:
    """A request, and then what became of it."""

    method: str
    url: str
    """Without a query. A path is enough."""
    headers: Mapping[str, str]
    content: bytes = b""
    timeout: float | None = None
    relay: Relay | None = None
    status: int | None = None
    failure: ProviderError | None = None

    @property
    def client(self) -> Provider:
        found = routed(self.url)
        return found[0] if found else likeliest_format(self.url, self.headers)

    def refused(self, error: CrossturnError) -> Answer:
        self.failure = as_failure(error)
        return refusal(self.client, self.failure)


@dataclass(slots=True)
class Desk:
    backends: Backends
    memory: Memory
    strict: bool
    on_changes: Callable[[list[Change]], object] | None

    def pieces(self, visit: Visit) -> Generator[Answer, None, None]:
        try:
            if isinstance(taken := self._take(visit, is_async=False), Answer):
                yield taken
            else:
                yield from taken.pieces()
        finally:
            self._report(visit)

    async def async_pieces(self, visit: Visit) -> AsyncGenerator[Answer, None]:
        try:
            if isinstance(taken := self._take(visit, is_async=True), Answer):
                yield taken
            else:
                async with aclosing(taken.async_pieces()) as pieces:
                    async for piece in pieces:
                        yield piece
        finally:
            self._report(visit)

    def _take(self, visit: Visit, is_async: bool) -> Answer | Relay:
        try:
            if visit.method == "POST" and (found := routed(visit.url)):
                asked = Asked.read(visit.url, *found, visit.content)
                connection = self.backends.pick(asked.model)
                visit.relay = Relay(asked, visit.headers, connection, self.memory, visit.timeout, is_async)
                visit.relay.refuse_losses(self.strict)
                return visit.relay
            return as_json(200, self._on_the_side(visit))
        except CrossturnError as error:
            return visit.refused(error)

    def _on_the_side(self, visit: Visit) -> object:
        client = visit.client
        match client.serving.side_call(visit.method, visit.url):
            case SideCall("list_models"):
                return client.serving.write_models(self.backends.names)
            case SideCall("get_model", str(name)):
                self.backends.pick(name)
                return client.serving.write_model(name)
            case SideCall("count_tokens"):
                request = read_request(client.serving.counted(as_body(visit.content)), client, client.reader())
                return client.serving.write_count(estimate_tokens(request))
        reason = f"the bridge does not answer {visit.method} {visit.url!a:.200}"
        raise ProviderError(reason, kind="invalid_request", status=404)

    def _report(self, visit: Visit) -> None:
        if visit.relay is not None:
            visit.failure = visit.failure or visit.relay.failure
            if self.on_changes is not None and visit.relay.changes:
                self.on_changes(visit.relay.changes)
