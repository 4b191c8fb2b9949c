"""AWS's binary event stream: each frame has two lengths, a checksum, headers, a JSON payload and another checksum."""

import struct
from typing import Any
from zlib import crc32

from crossturn import InputError
from crossturn.adapter import Json, ServerSentEvents, dump, parse, refuse_oversize_event

_PRELUDE = struct.Struct(">III")
_STRING = 7
# The size of a header's value, by its type: true, false, four integers, a timestamp and a UUID.
# Bytes (6) and strings (7) begin with their own length.
_FIXED_SIZES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}
_LONGEST_HEADER = 8000  # characters, of which four bytes each still fit a header's 32,767
_STREAM_MEMBERS = (
    "InternalServerException",
    "ServiceUnavailableException",
    "ThrottlingException",
    "ValidationException",
)


class EventFrames:
    """Reads frames or, where the input does not start like one, the same events as lines of JSON."""

    media_type = "application/vnd.amazon.eventstream"

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._lines: ServerSentEvents | None = None

    @property
    def is_text(self) -> bool:
        return self._lines is not None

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
        payload = dump(fields).encode(errors="backslashreplace")
        if not name.endswith("Exception"):
            named = {":event-type": name, ":content-type": "application/json", ":message-type": "event"}
        elif name[0].islower():
            named = {":exception-type": name, ":content-type": "application/json", ":message-type": "exception"}
        else:
            named = {":error-code": name, ":error-message": fields.get("message") or name, ":message-type": "error"}
            payload = b""
        headers = b"".join(_header(key, value) for key, value in named.items())
        lengths = struct.pack(">II", len(headers) + len(payload) + 16, len(headers))
        frame = lengths + crc32(lengths).to_bytes(4) + headers + payload
        return frame + crc32(frame).to_bytes(4)

    def closing(self) -> bytes:
        return b""


def exception_event(name: str, reason: str) -> Json:
    """The event that breaks a stream off. One that the stream's type lists is spelled as its member is."""
    return {name[0].lower() + name[1:] if name in _STREAM_MEMBERS else name: {"message": reason}}


def _header(name: str, text: str) -> bytes:
    value = text[:_LONGEST_HEADER].encode(errors="replace")
    return bytes([len(name)]) + name.encode() + struct.pack(">BH", _STRING, len(value)) + value


def _read_frame(frame: bytes, size: int) -> Json:
    if crc32(frame[:-4]).to_bytes(4) != frame[-4:]:
        raise InputError("an event frame's checksum is wrong")
    headers = _read_headers(frame[12 : 12 + size])
    if headers.get(":message-type") == "error":  # an error that the service's model does not list has no payload
        code = headers.get(":error-code", "unknown").removesuffix("Exception")
        return {f"{code}Exception": {"message": headers.get(":error-message")}}
    name = headers.get(":event-type") or headers.get(":exception-type") or "unknownException"
    return {name: parse(frame[12 + size : -4] or b"{}")}


def _read_headers(block: bytes) -> dict[str, str]:
    """The headers whose values are strings. The others are stepped over."""
    headers, position = {}, 0
    while position < len(block):
        name_end = position + 1 + block[position]
        kind = block[name_end] if name_end < len(block) else None
        if kind in _FIXED_SIZES:
            start, size = name_end + 1, _FIXED_SIZES[kind]
        else:
            start, size = name_end + 3, int.from_bytes(block[name_end + 1 : name_end + 3])
        if kind not in range(10) or start + size > len(block):
            raise InputError("an event frame's headers are damaged")
        if kind == _STRING:
            name, value = block[position + 1 : name_end], block[start : start + size]
            headers[name.decode(errors="replace")] = value.decode(errors="replace")
        position = start + size
    return headers
