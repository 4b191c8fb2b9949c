"""A streamed reply through a connection."""

from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from contextlib import aclosing, closing
from typing import Self

from crossturn._errors import CrossturnError, InputError
from crossturn._model.changes import Change
from crossturn._model.events import Event
from crossturn._model.message import Message
from crossturn._sending.call import Call


class _Reply:
    """Nothing is sent until the first event is asked for. A second loop goes on where the first one stopped."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._is_closed = False

    @property
    def changes(self) -> tuple[Change, ...]:
        """What encoding the request changed."""
        return self._call.changes

    @property
    def partial(self) -> Message:
        """The reply so far, also after `close` or a failure. Until it is whole, it has no stop reason."""
        return self._call.partial()

    @property
    def message(self) -> Message:
        """The whole reply, once the events have all been read."""
        if self._call.body is not None:
            raise InputError("the stream has not been read to its end; `partial` has what has arrived")
        return self._call.result()


class Stream(_Reply, Iterator[Event]):
    """A reply's events. Leaving a `with` block closes the request."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self._events = _read_events(call)

    def __next__(self) -> Event:
        try:
            if not self._is_closed:
                return next(self._events)
        except CrossturnError:
            if not self._is_closed:  # once it is stopped, how the rest ends is of no interest
                raise
        self._events.close()
        raise StopIteration

    def close(self) -> None:
        """Stop the reply. If another thread is waiting for an event, that event is its last."""
        self._is_closed = True
        if not self._events.gi_running:  # type: ignore[attr-defined]
            self._events.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncStream(_Reply, AsyncIterator[Event]):
    """A reply's events. Leaving an `async with` block closes the request."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self._events = _read_async_events(call)

    async def __anext__(self) -> Event:
        try:
            if not self._is_closed:
                return await anext(self._events)
        except CrossturnError:
            if not self._is_closed:
                raise
        await self._events.aclose()
        raise StopAsyncIteration

    async def close(self) -> None:
        """Stop the reply. If another task is waiting for an event, that event is its last."""
        self._is_closed = True
        if not self._events.ag_running:  # type: ignore[attr-defined]
            await self._events.aclose()

    aclose = close

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


# These do not refer to their stream, so that dropping a stream closes its request at once.


def read_batches(call: Call) -> Generator[list[Event], None, None]:
    """The events, in lists of those that arrived together."""
    with call.failing_as_one():
        while call.body is not None:
            call.begin_stream()
            with closing(call.transport.stream(call.body, call.model)) as chunks:
                for chunk in chunks:
                    yield from call.feed(chunk)
            yield call.end_stream()


async def read_async_batches(call: Call) -> AsyncGenerator[list[Event], None]:
    with call.failing_as_one():
        while call.body is not None:
            call.begin_stream()
            async with aclosing(call.transport.astream(call.body, call.model)) as chunks:
                async for chunk in chunks:
                    for events in call.feed(chunk):
                        yield events
            yield call.end_stream()


def _read_events(call: Call) -> Generator[Event, None, None]:
    with closing(read_batches(call)) as batches:
        for events in batches:
            yield from events


async def _read_async_events(call: Call) -> AsyncGenerator[Event, None]:
    async with aclosing(read_async_batches(call)) as batches:
        async for events in batches:
            for event in events:
                yield event
