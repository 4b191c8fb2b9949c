"""AWS's binary event stream: each frame has two lengths, a checksum, headers, a JSON payload and another checksum."""

import struct
from typing import Any
from zlib import crc32

from crossturn import InputError
from crossturn.adapter import Json, ServerSentEvents, dump, parse, refuse_oversize_event

_PRELUDE = struct.Struct(">III")
_STRING = 7


class EventFrames:
    """Reads frames or, where the input does not start like one, the same events as lines of JSON."""

    media_type = "application/vnd.amazon.eventstream"

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._lines: ServerSentEvents | None = None

    def feed(self, chunk: bytes | str) -> list[Any]:
        # A frame starts with its length, whose top byte is small; text starts with nothing below a tab.
        if self._lines is None and not self._buffer and chunk and (isinstance(chunk, str) or chunk[0] >= 9):
            self._lines = ServerSentEvents()
        if self._lines or isinstance(chunk, str):
            return self._lines.feed(chunk) if self._lines else []
        buffer, events, start = self._buffer, [], 0
        buffer += chunk
        while len(buffer) - start >= _PRELUDE.size:
            length, headers, checksum = _PRELUDE.unpack_from(buffer, start)
            if checksum != crc32(buffer[start : start + 8]) or length < headers + 16:
                raise InputError("an event frame's lengths are damaged")
            refuse_oversize_event(length)
            if len(buffer) - start < length:
                break
            events.append(_read_frame(bytes(buffer[start : start + length]), headers))
            start += length
        del buffer[:start]
        return events

    def flush(self) -> list[Any]:
        return self._lines.flush() if self._lines else []

    def frame(self, event: Json) -> bytes:
        ((name, fields),) = event.items()
        named = {":event-type": name, ":content-type": "application/json", ":message-type": "event"}
        headers = b"".join(
            bytes([len(key)]) + key.encode() + struct.pack(">BH", _STRING, len(value)) + value.encode()
            for key, value in named.items()
        )
        payload = dump(fields).encode(errors="backslashreplace")
        lengths = struct.pack(">II", len(headers) + len(payload) + 16, len(headers))
        frame = lengths + crc32(lengths).to_bytes(4) + headers + payload
        return frame + crc32(frame).to_bytes(4)

    def closing(self) -> bytes:
        return b""


def _read_frame(frame: bytes, size: int) -> Json:
    if crc32(frame[:-4]).to_bytes(4) != frame[-4:]:
        raise InputError("an event frame's checksum is wrong")
    headers, rest = {}, frame[12 : 12 + size]
    while rest and rest[rest[0] + 1 : rest[0] + 2] == bytes([_STRING]):
        start = rest[0] + 4
        end = start + int.from_bytes(rest[start - 2 : start])
        headers[rest[1 : rest[0] + 1]], rest = rest[start:end].decode(errors="replace"), rest[end:]
    name = headers.get(b":event-type") or headers.get(b":exception-type") or "unknownException"
    return {name: parse(frame[12 + size : -4] or b"{}")}
