"""Takes any HTTP request, and gives it to a backend, answers it or refuses it."""

import logging
from collections.abc import AsyncGenerator, Callable, Generator, Mapping
from contextlib import aclosing
from dataclasses import dataclass

from crossturn._bridge.answers import Answer, as_json, refusal, server_at
from crossturn._bridge.backends import Backends
from crossturn._bridge.memory import Memory, missing_history
from crossturn._bridge.model_request import ModelRequest, routed
from crossturn._bridge.relay import Relay, as_failure
from crossturn._errors import CrossturnError
from crossturn._mapping.steps import as_body
from crossturn._model.changes import Change
from crossturn._model.errors import ProviderError
from crossturn._model.residue import marks_of
from crossturn._model.tokens import estimate_tokens
from crossturn._wire.provider import Provider
from crossturn._wire.serving import SideCall


@dataclass(slots=True)
class Incoming:
    """An HTTP request, and then what became of it."""

    method: str
    url: str
    """Without its query. A path is enough."""
    query: bytes
    headers: Mapping[str, str]
    content: bytes = b""
    timeout: float | None = None
    relay: Relay | None = None
    status: int | None = None
    failure: ProviderError | None = None

    @property
    def client(self) -> Provider:
        found = routed(self.url)
        return found[0] if found else server_at(self.url, self.headers)

    def refused(self, error: CrossturnError) -> Answer:
        self.failure = as_failure(error)
        return refusal(server_at(self.url, self.headers, self.client), self.failure)


@dataclass(slots=True)
class Handler:
    backends: Backends
    memory: Memory
    strict: bool
    on_changes: Callable[[list[Change]], object] | None

    def pieces(self, incoming: Incoming) -> Generator[Answer, None, None]:
        try:
            if isinstance(accepted := self._accept(incoming, is_async=False), Answer):
                yield accepted
            else:
                yield from accepted.pieces()
        finally:
            self._report(incoming)

    async def async_pieces(self, incoming: Incoming) -> AsyncGenerator[Answer, None]:
        try:
            if isinstance(accepted := self._accept(incoming, is_async=True), Answer):
                yield accepted
            else:
                async with aclosing(accepted.async_pieces()) as pieces:
                    async for piece in pieces:
                        yield piece
        finally:
            self._report(incoming)

    def _accept(self, incoming: Incoming, is_async: bool) -> Answer | Relay:
        try:
            if incoming.method == "POST" and (found := routed(incoming.url)):
                asked = ModelRequest.read(incoming.url, *found, incoming.content, incoming.query)
                connection = self.backends.pick(asked.model)
                incoming.relay = Relay(asked, incoming.headers, connection, self.memory, incoming.timeout, is_async)
                incoming.relay.refuse_losses(self.strict)
                return incoming.relay
            return as_json(200, self._side_call(incoming))
        except CrossturnError as error:
            return incoming.refused(error)

    def _side_call(self, incoming: Incoming) -> object:
        client = incoming.client
        match client.serving.side_call(incoming.method, incoming.url):
            case SideCall("list_models"):
                return client.serving.write_models(self.backends.names)
            case SideCall("get_model", str(name)):
                self.backends.pick(name)
                return client.serving.write_model(name)
            case SideCall("count_tokens"):
                body = client.serving.counted(as_body(incoming.content))
                recalled = self.memory.recall(ModelRequest(incoming.url, client, None, False, body), client)
                if marks_of(recalled.request).history:
                    raise missing_history(client, recalled)
                return client.serving.write_count(estimate_tokens(recalled.request))
        reason = f"the bridge does not answer {incoming.method} {incoming.url!a:.200}"
        raise ProviderError(reason, kind="invalid_request", status=404)

    def _report(self, incoming: Incoming) -> None:
        if (relay := incoming.relay) is None:
            return
        incoming.failure = incoming.failure or relay.failure
        if self.on_changes is not None and relay.changes:
            try:
                self.on_changes(relay.changes)
            except Exception:  # an SDK would take it for a broken connection, and pay for the reply again
                logging.getLogger("crossturn").exception("the bridge's on_changes failed")
