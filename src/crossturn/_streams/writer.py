"""Writes any provider's stream, from a whole message or from neutral events as they come."""

from collections import deque
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from crossturn._errors import IncompleteStream, InputError
from crossturn._json import Json
from crossturn._mapping import finish, write_reply
from crossturn._model.blocks import Content, Text, Thinking, ToolCall
from crossturn._model.changes import Change
from crossturn._model.events import BlockEnd, BlockStart, Event, Finish
from crossturn._model.message import Message
from crossturn._wire.registry import ProviderLike, get_provider
from crossturn._wire.report import Report


class StreamWriter:
    """A format's events for a reply, part by part. Each method returns wire events; one part is open at a time."""

    def parts(self, reply: Json) -> list[Json]:
        """A reply's wire blocks."""
        raise NotImplementedError

    def begin(self, reply: Json) -> Iterable[Json]:
        raise NotImplementedError

    def open(self, part: Json) -> Iterable[Json]:
        """Announce a part, without the text that deltas will carry."""
        raise NotImplementedError

    def text_of(self, part: Json) -> str:
        """The text that deltas carry for a part."""
        raise NotImplementedError

    def delta(self, text: str) -> Iterable[Json]:
        raise NotImplementedError

    def close(self, part: Json) -> Iterable[Json]:
        """Send the rest of a part that is now whole, such as its signature."""
        raise NotImplementedError

    def end(self, reply: Json) -> Iterable[Json]:
        raise NotImplementedError


class EncodedStream:
    """The bytes of a stream, one event at a time. `changes` is complete once they have all been read."""

    def __init__(
        self, source: Message | Iterable[Event], provider: ProviderLike, model: str | None, strict: bool
    ) -> None:
        self._provider, self._model, self._strict = get_provider(provider), model, strict
        self._writer, self._framing, self._report = self._provider.stream_writer(), self._provider.framing(), Report()
        self._opened: list[Json] = []
        self._grown = False
        self.changes: list[Change] = self._report.changes
        self.media_type = self._framing.media_type
        self.events = self._whole(self._reply(source)) if isinstance(source, Message) else self._live(source)
        """The same stream as event dicts. Read either these or the bytes."""
        self._frames = self._framed()

    def __iter__(self) -> Iterator[bytes]:
        return self

    def __next__(self) -> bytes:
        return next(self._frames)

    def _framed(self) -> Iterator[bytes]:
        yield from map(self._framing.frame, self.events)
        if closing := self._framing.closing():
            yield closing

    def _reply(self, message: Message) -> Json:
        body = write_reply(replace(message, model=self._model or message.model), self._provider, self._report)
        return finish(body, self._report, self._strict).body

    def _whole(self, reply: Json) -> Iterator[Json]:
        yield from self._writer.begin(reply)
        yield from self._parts(self._writer.parts(reply))
        yield from self._writer.end(reply)

    def _parts(self, parts: list[Json]) -> Iterator[Json]:
        for part in parts:
            if not self._opened:
                yield from self._writer.open(part)
            if not self._grown and (text := self._writer.text_of(part)):
                yield from self._writer.delta(text)
            yield from self._writer.close(part)
            self._opened, self._grown = [], False

    def _live(self, events: Iterable[Event]) -> Iterator[Json]:
        yield from self._writer.begin(self._draft())
        # Blocks may overlap where they come from, but not in every format: later ones wait for the first to end.
        waiting: dict[int, deque[Event]] = {}
        ended: list[Content] = []
        for event in events:
            if not isinstance(event, Event):
                raise InputError(f"expected a Message or neutral events, got {type(event).__name__}")
            if isinstance(event, Finish):
                if waiting:
                    raise InputError(f"block {next(iter(waiting))} has not ended at Finish")
                yield from self._writer.end(self._reply(event.message))
                return
            waiting.setdefault(event.index, deque()).append(event)
            while waiting and (queue := waiting[index := next(iter(waiting))]):
                yield from self._step(step := queue.popleft())
                if isinstance(step, BlockEnd):
                    ended.append(step.block)
                    del waiting[index]
        raise IncompleteStream("the events ended without Finish", Message("assistant", tuple(ended)))

    def _step(self, event: Event) -> Iterator[Json]:
        if isinstance(event, BlockEnd):
            yield from self._parts(self._writer.parts(self._draft(event.block)) or self._opened)
        elif isinstance(event, BlockStart):
            block = event.block
            if isinstance(block, Text | Thinking) and not getattr(block, "redacted", False):
                block = replace(block, text=" ")  # some formats have no part for an empty text
            elif not isinstance(block, ToolCall) or block.server:
                return  # sent whole when it ends
            self._opened = self._writer.parts(self._draft(block))[:1]
            for part in self._opened:
                yield from self._writer.open(part)
        elif self._opened and not isinstance(event, Finish):
            self._grown = True
            yield from self._writer.delta(event.text)

    def _draft(self, *blocks: Content) -> Json:
        """A reply of just these blocks. Its changes are counted later, from the whole message."""
        return write_reply(Message("assistant", blocks, model=self._model), self._provider, Report())


def encode_stream(
    source: Message | Iterable[Event], provider: ProviderLike, *, model: str | None = None, strict: bool = False
) -> EncodedStream:
    """A reply as the stream that `provider` would send: iterate over the result for its bytes."""
    return EncodedStream(source, provider, model, strict)
