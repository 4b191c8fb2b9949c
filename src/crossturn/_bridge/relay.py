"""One client's request on its way through a connection, and the reply on its way back."""

import time
from collections.abc import AsyncGenerator, Generator, Iterable, Mapping
from contextlib import aclosing, closing
from functools import lru_cache

from crossturn._bridge.answers import Answer, as_json, error_body, refusal, server_at, stream_piece
from crossturn._bridge.memory import Memory, missing_history
from crossturn._bridge.model_request import ModelRequest
from crossturn._errors import CrossturnError
from crossturn._json import Json
from crossturn._mapping.steps import refuse_losses, write_reply
from crossturn._mapping.stream_decoder import assembler_for
from crossturn._mapping.stream_encoder import StreamEncoder
from crossturn._model.changes import Change
from crossturn._model.errors import IncompleteStream, ProviderError
from crossturn._model.events import Event, Finish
from crossturn._model.message import Message
from crossturn._model.request import Request
from crossturn._profile import rules
from crossturn._profile.report import Report
from crossturn._sending.connection import Connection, complete, complete_async, relayed_call
from crossturn._sending.streams import read_async_batches, read_batches
from crossturn._wire.provider import Provider

# Changes to what stays between the bridge and the backend that made it.
_BACKENDS_OWN = (rules.SIGNATURE.code, rules.THINKING.code, rules.UNMAPPED.code, rules.REFUSED_FIELD.code)


class Relay:
    """Read `pieces` or `async_pieces`. Closing either one ends the request to the backend."""

    def __init__(
        self,
        asked: ModelRequest,
        headers: Mapping[str, str],
        connection: Connection,
        memory: Memory,
        timeout: float | None,
        is_async: bool,
    ) -> None:
        self._asked, self._headers, self._memory = asked, headers, memory
        self._client, self._backend = _showing_thinking(asked.provider), connection.provider
        self._recalled = memory.recall(asked, self._backend)
        request = _with_caching(self._recalled.request, asked.provider, self._backend.for_model(connection.model))
        self._call = relayed_call(connection, request, timeout, is_async)
        self._stream: _Stream | None = None
        self.changes = list(self._call.changes)
        self.reply: Message | None = None
        self.failure: ProviderError | None = None

    def refuse_losses(self, strict: bool) -> None:
        """The loss of the history is always refused, and with `strict` any other."""
        if any(change.code == rules.HISTORY.code for change in self.changes):
            raise missing_history(self._client, self._recalled)
        if strict:
            refuse_losses(change for change in self.changes if not self._was_restored(change))

    def _was_restored(self, change: Change) -> bool:
        """Whether the bridge itself put back what is lost. The client could do nothing about that."""
        if change.message is None or change.code not in _BACKENDS_OWN:
            return False
        return self._recalled.request.messages[change.message].stop_reason is not None  # no client's copy has one

    def pieces(self) -> Generator[Answer, None, None]:
        try:
            if self._asked.stream:
                with closing(read_batches(self._call)) as batches:
                    yield from filter(None, map(self._relayed, batches))
            else:
                yield self._whole(complete(self._call))
        except CrossturnError as error:
            yield self._failed(error)

    async def async_pieces(self) -> AsyncGenerator[Answer, None]:
        try:
            if self._asked.stream:
                async with aclosing(read_async_batches(self._call)) as batches:
                    async for events in batches:
                        if answer := self._relayed(events):
                            yield answer
            else:
                yield self._whole(await complete_async(self._call))
        except CrossturnError as error:
            yield self._failed(error)

    def _whole(self, reply: Message) -> Answer:
        report = Report()
        written = write_reply(reply.replace(model=reply.model or self._call.model), self._client, report)
        if self._backend.name != self._client.name:  # or it has the backend's own time
            self._client.serving.set_time([written], int(time.time()))
        self._finished(reply, written, report.changes)
        return as_json(200, written)

    def _relayed(self, events: list[Event]) -> Answer | None:
        """The stream begins with the backend's first event, so that an error before that has its own status."""
        if not events:
            return None
        stream = self._stream = self._stream or _Stream(self._asked, self._client, self._call.model)
        answer = stream.write(events)
        if isinstance(events[-1], Finish):
            self._finished(events[-1].message, stream.written(), stream.encoder.changes)
        return answer

    def _finished(self, reply: Message, written: Json, changes: list[Change]) -> None:
        """Before the client has the end of the reply, since its next request may follow at once."""
        self._memory.keep(self._asked.provider, self._recalled, written, reply)
        place = len(self._recalled.request.messages)
        self.changes += [each.replace(message=place) for each in changes if each.code not in _BACKENDS_OWN]
        self.reply = reply

    def _failed(self, error: CrossturnError) -> Answer:
        failure = self.failure = as_failure(error)
        if self._backend.format != self._client.format:
            failure.code = None
        if self._asked.stream and self._client.serving.fails_in_stream(failure, self._headers):
            self._stream = self._stream or _Stream(self._asked, self._client, self._call.model)
        if self._stream:
            return self._stream.fail(failure)
        return refusal(server_at(self._asked.url, self._headers, self._client), failure)


class _Stream:
    """Writes the client's stream, and folds it as the client will."""

    def __init__(self, asked: ModelRequest, client: Provider, model: str) -> None:
        self._asked, self._framing = asked, asked.framing()
        self.encoder, self._assembler = StreamEncoder(client, model), assembler_for(client, live=False)
        self._unsent, self._started = list(self.encoder.begin()), int(time.time())

    def write(self, events: Iterable[Event]) -> Answer:
        wires, self._unsent, is_over = self._unsent, [], False
        for event in events:
            if type(event) is Finish:
                wires += self._asked.wanted(self.encoder.feed(event))
                is_over = True
            else:
                wires += self.encoder.feed(event)
        answer = self._piece(wires, closes=is_over)
        for wire in wires:
            self._assembler.feed(wire)
        return answer

    def written(self) -> Json:
        self._assembler.close()
        return self._assembler.reply()

    def fail(self, error: ProviderError) -> Answer:
        wires = [*self._unsent, *self.encoder.fail(error_body(self._asked.provider, error))]
        return self._piece(wires, closes=False)._replace(is_last=True)

    def _piece(self, wires: list[Json], closes: bool) -> Answer:
        self._asked.provider.serving.set_time(wires, self._started)
        return stream_piece(self._framing, wires, closes=closes)


def as_failure(error: CrossturnError) -> ProviderError:
    if isinstance(error, ProviderError):
        return error
    return ProviderError(str(error), kind="connection" if isinstance(error, IncompleteStream) else "invalid_request")


@lru_cache(maxsize=64)
def _showing_thinking(client: Provider) -> Provider:
    """The real provider would refuse reasoning that it did not sign, but this client's next request comes here."""
    return client.derive(replies_show_foreign_thinking=True)


def _with_caching(request: Request, client: Provider, backend: Provider) -> Request:
    """A client whose own provider caches unasked never asks."""
    accepted = backend.profile
    must_ask = not accepted.options.caches_unasked and "cache" not in accepted.options.unsupported_options
    if must_ask and accepted.content.max_cache_markers and client.profile.options.caches_unasked:
        return request.replace(options=request.options.replace(cache=request.options.cache or "5m"))
    return request
