"""Between bytes and a stream's JSON events."""

import codecs
import io
import re
from typing import Any, Protocol

from crossturn._errors import InputError
from crossturn._json import Json, encode, parse, parse_object

MAX_EVENT_BYTES = 64 * 2**20

# A word in brackets is not JSON. Many servers end a stream with one, also where the format has no need of it.
_END_MARKER = re.compile(r"\[[A-Z]+\]")


class Framing(Protocol):
    media_type: str

    def feed(self, chunk: bytes | str) -> list[Any]:
        """The events that this chunk completes."""

    def flush(self) -> list[Any]:
        """The events that the end of input completes. One that was cut short is not among them."""

    def frame(self, event: Json) -> bytes:
        """One event's bytes."""

    def closing(self) -> bytes:
        """What follows the last event."""


def refuse_oversize_event(size: int) -> None:
    if size > MAX_EVENT_BYTES:
        raise InputError(f"a stream event is over the limit of {MAX_EVENT_BYTES >> 20} MiB")


class ServerSentEvents:
    """Server-sent events, cut anywhere. It also reads bare JSON: an event a line, or an error body."""

    media_type = "text/event-stream"

    def __init__(self, name_key: str | None = None, end_marker: str | None = None) -> None:
        """For writing: the key of an event that its `event:` line repeats, and the text that closes the stream."""
        self._name_key, self._end_marker = name_key, end_marker
        self._utf8 = codecs.getincrementaldecoder("utf-8-sig")("replace")
        # Only CR, LF and CRLF end a line; `splitlines` would also cut at a U+2028 inside a JSON string.
        self._newlines = io.IncrementalNewlineDecoder(None, translate=True)
        self._line: list[str] = []
        """The pieces of a line that has not ended."""
        self._data: list[str] = []
        """The `data:` lines of an event that has not ended."""
        self._bare: list[str] = []
        """The lines of a JSON document that is no event, which is read when the input ends."""
        self._held = 0
        """The size of all three."""

    def feed(self, chunk: bytes | str) -> list[Any]:
        text = self._newlines.decode(chunk if isinstance(chunk, str) else self._utf8.decode(chunk))
        self._line.append(text)
        if "\n" not in text:
            self._hold(text)
            return []
        *lines, rest = "".join(self._line).split("\n")
        self._line = [rest]
        return self._read(lines)

    def _hold(self, text: str) -> None:
        self._held += len(text)
        refuse_oversize_event(self._held)

    def _read(self, lines: list[str]) -> list[Any]:
        events: list[Any] = []
        for line in lines:
            if line.startswith(("data:", "\ufeffdata:")):
                self._read_data(line, events)
            elif not line:
                self._end_event(events)
            elif not line.startswith(("event:", ":", "id:", "retry:")):
                self._read_bare(line, events)
        return events

    def _read_data(self, line: str, events: list[Any]) -> None:
        refuse_oversize_event(len(line))
        data = line.partition(":")[2]
        # An event is nearly always one line, and some servers leave out the blank line after it.
        if not self._data and (event := parse_object(data)) is not None:
            events.append(event)
            self._held = 0
        else:
            self._hold(line)
            self._data.append(data)

    def _end_event(self, events: list[Any]) -> None:
        if self._data:
            text = "\n".join(self._data).strip()
            self._data.clear()
            if text and not _END_MARKER.fullmatch(text):
                events.append(parse(text))
        if not self._bare:
            self._held = 0

    def _read_bare(self, line: str, events: list[Any]) -> None:
        if not self._bare and (event := parse_object(line.removeprefix("\ufeff"))) is not None:
            events.append(event)
            self._held = 0
        elif self._bare or line.lstrip("\ufeff \t").startswith(("{", "[")):
            self._hold(line)
            self._bare.append(line)

    def flush(self) -> list[Any]:
        events = self._read(["".join(self._line)] if any(self._line) else [])
        self._line = []
        for pending in (self._data, self._bare):
            try:
                document = parse("\n".join(pending)) if pending else []
            except InputError:
                document = []
            events += document if isinstance(document, list) else [document]
            pending.clear()
        return events

    def frame(self, event: Json) -> bytes:
        name = f"event: {event[self._name_key]}\n" if self._name_key else ""
        return b"%sdata: %s\n\n" % (name.encode(), encode(event))

    def closing(self) -> bytes:
        return f"data: {self._end_marker}\n\n".encode() if self._end_marker else b""
