"""Writes any provider's stream, from a whole message or from neutral events as they come."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

from crossturn._errors import InputError
from crossturn._json import Json, dump
from crossturn._mapping.steps import refuse_losses, write_reply
from crossturn._model.blocks import Content, Text, Thinking, ToolCall
from crossturn._model.changes import Change
from crossturn._model.errors import IncompleteStream
from crossturn._model.events import ArgumentsDelta, BlockEnd, BlockStart, Event, Finish, TextDelta, ThinkingDelta
from crossturn._model.message import Message
from crossturn._model.residue import Residue, marks_of
from crossturn._profile import rules
from crossturn._profile.report import Report
from crossturn._wire.framing import Framing
from crossturn._wire.provider import Provider
from crossturn._wire.registry import ProviderLike, get_provider

_DELTAS = (TextDelta, ThinkingDelta, ArgumentsDelta)


class StreamEncoder:
    """Makes wire events. Call `whole`, or else `begin` and then `feed` for each neutral event up to Finish.

    From events, each block is written as a reply of its own, whose parts go to the format's writer. At most one part
    is open. A block that cannot be written until it is whole opens none, and its deltas are passed over.
    """

    def __init__(self, provider: Provider, model: str | None, strict: bool = False) -> None:
        if provider.stream_writer_class is None:
            raise provider.cannot("write streams")
        self._provider, self._model, self._strict = provider, model, strict
        self._writer = provider.stream_writer_class()
        self._open_part: Json | None = None
        self._has_grown = False
        """The open part's text has gone out as deltas."""
        self._silent: Thinking | None = None
        """Reasoning has started that may never have any text, and then most formats have no part for it."""
        self._held: list[Content] = []
        """A call that makes an image waits for the next block: in its own format, the two are one part."""
        self._waiting: dict[int, deque[Event]] = {}
        """Blocks may overlap where they come from, but not in every format: later ones wait for the first to end."""
        self._growing: int | None = None
        """The index of the block whose deltas go straight to the open part."""
        self.ended: list[Content] = []
        self.changes: list[Change] = []

    def whole(self, message: Message) -> Iterator[Json]:
        reply = self._reply(message)
        return chain(self._writer.begin(reply), self._parts(self._writer.parts(reply)), self._writer.end(reply))

    def begin(self) -> Iterable[Json]:
        return self._writer.begin(self._draft())

    def feed(self, event: Event) -> Iterable[Json]:
        if isinstance(event, _DELTAS) and event.index == self._growing:
            return self._writer.delta(event.text)
        if not isinstance(event, Event):
            raise InputError(f"expected a Message or neutral events, got {type(event).__name__}")
        if isinstance(event, Finish):
            if self._waiting:
                raise InputError(f"block {next(iter(self._waiting))} has not ended at Finish")
            return self._finish(event.message)
        self._waiting.setdefault(event.index, deque()).append(event)
        return chain.from_iterable(map(self._step, _in_block_order(self._waiting)))

    def fail(self, error: Json) -> Iterable[Json]:
        return self._writer.fail(error)

    def _reply(self, message: Message) -> Json:
        report = Report()
        body = write_reply(message.replace(model=self._model or message.model), self._provider, report)
        self._account(report)
        return body

    def _account(self, report: Report) -> None:
        self.changes += report.changes
        if self._strict:
            refuse_losses(report.changes)

    def _parts(self, parts: list[Json]) -> Iterator[Json]:
        """Write whole parts. The first may be the open one."""
        for part in parts:
            if self._open_part is None:
                yield from self._writer.open(part)
            if not self._has_grown and (text := self._writer.text_of(part)):
                yield from self._writer.delta(text)
            yield from self._writer.close(part)
            self._open_part, self._has_grown = None, False

    def _finish(self, message: Message) -> Iterator[Json]:
        """The whole message may have more than its events told: what a provider reports last, and unknown blocks."""
        told = {block.id for block in self.ended if isinstance(block, ToolCall)}
        reported = (block for block in message.content if isinstance(block, ToolCall) and marks_of(block).report_only)
        # The target's own report is in its closing events.
        self._held += [call for call in reported if call.id not in told and call.issuer != self._provider.name]
        yield from self._ended()
        report = Report()
        if message.residue is not None:
            for unknown in message.residue.unknown:
                report.add_at(0, None, rules.NOT_STREAMED, unknown.kind)
            message = message.replace(residue=message.residue.replace(unknown=()))
        reply = self._reply(message)
        closing = list(self._writer.end(reply))
        if late := _cited_urls(message.content) - _cited_urls(self.ended):
            whole, said = dump(reply), dump(closing)  # some formats can still say them, and some not
            if any(dump(url) in whole and dump(url) not in said for url in late):
                report.add_at(0, None, rules.NOT_STREAMED, "citations")
        if message.residue is not None and message.residue.issuer == self._provider.name:
            _report_unsaid(message.residue, dump(closing), report)
        self._account(report)
        yield from closing

    def _step(self, event: Event) -> Iterator[Json]:
        if isinstance(event, BlockStart):
            if isinstance(event.block, Thinking):
                self._silent = event.block
            else:
                yield from self._start(event.block)
        elif isinstance(event, BlockEnd):
            self._silent = self._growing = None
            self._held.append(event.block)
            self.ended.append(event.block)
            if not (isinstance(event.block, ToolCall) and event.block.server_type == "image_generation"):
                yield from self._ended()
        elif isinstance(event, _DELTAS) and event.text:
            if self._silent is not None:
                yield from self._start(self._silent)
                self._silent = None
            if self._open_part is not None:
                self._has_grown, self._growing = True, event.index
                yield from self._writer.delta(event.text)

    def _ended(self) -> Iterator[Json]:
        blocks, self._held = self._held, []
        parts = self._writer.parts(self._draft(*blocks)) if blocks else []
        yield from self._parts(parts or ([] if self._open_part is None else [self._open_part]))

    def _start(self, block: Content) -> Iterator[Json]:
        if not self._can_grow(block):
            return
        if self._held:
            yield from self._ended()
        if isinstance(block, Text | Thinking):
            block = block.replace(text=" ")  # some formats have no part for an empty text
        if parts := self._writer.parts(self._draft(block)):
            self._open_part = parts[0]
            yield from self._writer.open(parts[0])

    def _can_grow(self, block: Content) -> bool:
        if not isinstance(block, ToolCall):
            return isinstance(block, Text) or (isinstance(block, Thinking) and not block.redacted)
        if marks_of(block).free_text or isinstance(block.arguments, str):  # elsewhere it has to be wrapped in JSON
            return block.residue is not None and block.residue.issuer == self._provider.name and bool(block.id)
        return bool(block.id) and not block.server and not marks_of(block).built_in

    def _draft(self, *blocks: Content) -> Json:
        """A reply of just these blocks. Its changes are counted later, from the whole message."""
        return write_reply(Message("assistant", blocks, model=self._model), self._provider, Report())


def _report_unsaid(own: Residue, closing: str, report: Report) -> None:
    """Further answers, and what goes with each token, would be in the format's whole reply but are in no event."""
    if own.marks.other_answers:
        report.add_at(0, None, rules.OTHER_ANSWERS)
    for edit in own.envelope:
        if edit.echo and edit.theirs and dump(edit.theirs) not in closing:
            report.add_at(0, None, rules.NOT_STREAMED, str(edit.path[-1]))


def _cited_urls(blocks: Iterable[Content]) -> set[str]:
    return {each.url for block in blocks if isinstance(block, Text) for each in block.citations if each.url}


def _in_block_order(waiting: dict[int, deque[Event]]) -> Iterator[Event]:
    """Take the events that can go out: those of the earliest block and, once that has ended, of the next."""
    while waiting:
        index, queue = next(iter(waiting.items()))
        if not queue:
            return
        event = queue.popleft()
        if isinstance(event, BlockEnd):
            del waiting[index]
        yield event


class EncodedStream:
    """The bytes of a stream, one event at a time. `changes` is complete once they have all been read."""

    def __init__(self, source: Message | Iterable[Event], encoder: StreamEncoder, framing: Framing) -> None:
        self.changes, self.media_type = encoder.changes, framing.media_type
        self.events = encoder.whole(source) if isinstance(source, Message) else _live(source, encoder)
        """The same stream as event dicts. Read either these or the bytes."""
        self._frames = chain(map(framing.frame, self.events), filter(None, [framing.closing()]))

    def __iter__(self) -> Iterator[bytes]:
        return self

    def __next__(self) -> bytes:
        return next(self._frames)


def _live(events: Iterable[Event], encoder: StreamEncoder) -> Iterator[Json]:
    yield from encoder.begin()
    for event in events:
        yield from encoder.feed(event)
        if isinstance(event, Finish):
            return
    raise IncompleteStream("the events ended without Finish", Message("assistant", tuple(encoder.ended)))


def encode_stream(
    source: Message | Iterable[Event], provider: ProviderLike, *, model: str | None = None, strict: bool = False
) -> EncodedStream:
    """A reply as the stream that `provider` would send: iterate over the result for its bytes."""
    target = get_provider(provider)
    return EncodedStream(source, StreamEncoder(target, model, strict), target.framing())
