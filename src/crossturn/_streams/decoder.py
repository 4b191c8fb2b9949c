"""Reads any provider's stream."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from crossturn._errors import CrossturnError, IncompleteStream, InputError, ProviderError
from crossturn._json import detach
from crossturn._mapping import read_reply
from crossturn._model.events import BlockEnd, BlockStart, Event, Finish
from crossturn._model.message import Message
from crossturn._model.request import ServerTool, Tool
from crossturn._prepare.names import OriginalNames
from crossturn._wire.registry import ProviderLike, get_provider
from crossturn._wire.shape import SHAPE_ERRORS, explain


class StreamDecoder:
    """Turns chunks into neutral events. A chunk is bytes or text cut anywhere, an event dict, or an SDK's event."""

    def __init__(self, provider: ProviderLike, *, tools: Iterable[Tool | ServerTool] = ()) -> None:
        self._provider = get_provider(provider)
        self._framing, self._assembler = self._provider.framing(), self._provider.assembler()
        self._names = OriginalNames(tools, self._provider)
        self._seen = 0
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
        try:
            self._assembler.close()
            body = self._assembler.reply()
        except SHAPE_ERRORS as error:
            raise (explained := explain(error, None)) from explained.__cause__
        self.message = self._names.message(read_reply(detach(body), self._provider))
        return [*self._drain(), Finish(self.message)]

    @property
    def partial(self) -> Message:
        """What has arrived so far, with no stop reason."""
        try:
            message = read_reply(detach(self._assembler.reply()), self._provider)
        except (CrossturnError, *SHAPE_ERRORS):
            return Message("assistant", provider=self._provider.name)
        return replace(self._names.message(message), stop_reason=None)

    def _events_in(self, chunk: Any) -> Iterable[Any]:
        if type(chunk) is dict:
            return (chunk,)
        if isinstance(chunk, str | bytes | bytearray | memoryview):
            return self._framing.feed(chunk if isinstance(chunk, str) else bytes(chunk))
        return (detach(chunk),)

    def _take(self, events: Iterable[Any]) -> None:
        if self._failure:  # a caller who swallows the error must not be handed a success afterwards
            raise self._failure
        feed, event, seen = self._assembler.feed, None, self._seen
        try:
            for seen, event in enumerate(events, self._seen):
                if type(event) is not dict:
                    raise InputError(f"expected an object, got {type(event).__name__}", f"$[{seen}]")
                feed(event)
        except ProviderError as error:
            error.partial, self._failure = self.partial, error
            raise
        except SHAPE_ERRORS as error:
            self._failure = explain(error, event, f"$[{seen}]")
            raise self._failure from self._failure.__cause__
        self._seen = seen + (event is not None)

    def _drain(self) -> list[Event]:
        events, self._assembler.events = self._assembler.events, []
        for position, event in enumerate(events):
            if isinstance(event, BlockStart | BlockEnd):
                events[position] = replace(event, block=self._names.block(event.block))
        return events


def decode_stream(chunks: Any, provider: ProviderLike, *, tools: Iterable[Tool | ServerTool] = ()) -> Message:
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
