"""Reads any provider's stream."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from crossturn._errors import CrossturnError, InputError
from crossturn._json import TOO_DEEP, Json, detach
from crossturn._mapping.steps import read_reply, read_reply_unlocated
from crossturn._model.errors import IncompleteStream, ProviderError
from crossturn._model.events import Event, Finish
from crossturn._model.message import Message
from crossturn._model.tool_definitions import Tools, as_tools
from crossturn._paths import render, walk
from crossturn._prepare.declared_forms import DeclaredForms
from crossturn._wire.assembler import Assembler
from crossturn._wire.provider import Provider
from crossturn._wire.registry import ProviderLike, get_provider
from crossturn._wire.shape import Malformed, kind_of

# Some damage only shows once the reply is put together. So many events are remembered, to say which one had it.
_EVENTS_KEPT = 1024


def assembler_for(provider: Provider, live: bool) -> Assembler:
    if provider.assembler_class is None:
        raise provider.cannot("read streams")
    return provider.assembler_class(lambda body: read_reply(detach(body), provider), live)


class StreamDecoder:
    """Turns chunks into neutral events. A chunk is bytes or text cut anywhere, an event dict, or an SDK's event."""

    def __init__(self, provider: ProviderLike, *, tools: Tools = ()) -> None:
        self._provider = get_provider(provider)
        self._framing, self._assembler = self._provider.framing(), assembler_for(self._provider, live=True)
        self._forms = DeclaredForms(as_tools(tools), self._provider.profile)
        self._taken = 0
        self._latest: deque[Json] = deque(maxlen=_EVENTS_KEPT)
        self._failure: CrossturnError | None = None
        self.message: Message | None = None
        """The whole reply, once `finish` has returned."""

    def feed(self, chunk: Any) -> list[Event]:
        """The events that this chunk completes. An error from the provider raises ProviderError."""
        self._take(self._events_in(chunk))
        return self._drain()

    def finish(self) -> list[Event]:
        """Call when the input ends: the last events, up to Finish. A stream cut short raises IncompleteStream."""
        self._take(self._framing.flush())
        if not self._assembler.done:
            raise IncompleteStream("the stream ended before the reply was complete", self.partial)
        body: Json = {}
        try:
            self._assembler.close()
            body = detach(self._assembler.reply())
            self.message = self._forms.message(read_reply_unlocated(body, self._provider))
        except Malformed as error:
            raise self._traced(error, body) from None
        return [*self._drain(), Finish(self.message)]

    @property
    def partial(self) -> Message:
        """What has arrived so far, with no stop reason."""
        try:
            message = read_reply(detach(self._assembler.reply()), self._provider)
        except CrossturnError:
            return Message("assistant", provider=self._provider.name)
        return self._forms.message(message).replace(stop_reason=None)

    def _events_in(self, chunk: Any) -> list[Any]:
        if type(chunk) is dict:
            return [chunk]
        if isinstance(chunk, str | bytes | bytearray | memoryview):
            return self._framing.feed(chunk if isinstance(chunk, str) else bytes(chunk))
        return [detach(chunk)]

    def _take(self, events: list[Any]) -> None:
        if self._failure:  # a caller who swallows the error must not be handed a success afterwards
            raise self._failure
        feed, remember = self._assembler.feed, self._latest.append
        try:
            for event in events:
                self._taken += 1
                if type(event) is not dict:
                    raise InputError(f"expected an object, got {kind_of(event)}", f"$[{self._taken - 1}]")
                remember(event)
                feed(event)
        except ProviderError as error:
            error.partial, self._failure = self.partial, error
            raise
        except Malformed as error:
            self._failure = self._traced(error, None)
            raise self._failure from None
        except InputError as error:
            self._failure = error
            raise
        except RecursionError:
            self._failure = InputError(TOO_DEEP)
            raise self._failure from None

    def _traced(self, error: Malformed, body: Json | None) -> InputError:
        """The error at its place in the stream. The object at fault is in an event, or is a copy of one that is."""
        best, path = 0, None
        for number, event in enumerate(self._latest, self._taken - len(self._latest)):
            for steps, value in walk(event):
                if value is error.holder:
                    return error.located(event, f"$[{number}]")
                if (shared := _shared_values(value, error)) > best:
                    best, path = shared, (number, *steps, *([] if error.key is None else [error.key]))
        if path is not None:
            return InputError(error.reason, render(path))
        if body is None:
            return InputError(error.reason, f"$[{self._taken - 1}]")
        return InputError(f"{error.reason} (in the reply that the events add up to)", error.located(body).path)

    def _drain(self) -> list[Event]:
        events, self._assembler.events = self._assembler.events, []
        return self._forms.events(events)


def _shared_values(original: Any, error: Malformed) -> int:
    """How much of the object at fault was copied from `original`: nothing, unless the damage was."""
    copy = error.holder
    if isinstance(copy, list):
        return len(copy) if copy == original else 0
    if not isinstance(copy, dict) or not isinstance(original, dict):
        return 0
    if repr(original.get(error.key, ...)) != repr(copy.get(error.key, ...)):
        return 0
    return sum(key in original and (original[key] is value or original[key] == value) for key, value in copy.items())


def decode_stream(chunks: Any, provider: ProviderLike, *, tools: Tools = ()) -> Message:
    """The message that a whole stream adds up to: the same as the unstreamed reply gives."""
    decoder = StreamDecoder(provider, tools=tools)
    decoder._assembler.live = False
    if isinstance(chunks, str | bytes | bytearray | dict):
        chunks = (chunks,)
    elif not isinstance(chunks, Iterable):
        raise InputError(f"expected a stream's chunks or events, got {type(chunks).__name__}")
    if type(chunks) is list and set(map(type, chunks)) == {dict}:
        decoder._take(chunks)
    else:
        for chunk in chunks:
            if events := decoder._events_in(chunk):
                decoder._take(events)
    decoder.finish()
    assert decoder.message is not None
    return decoder.message
