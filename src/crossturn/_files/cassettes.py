"""Our cassette format: HTTP exchanges as versioned JSON.

Version 1 had only exchanges with a model, each with its whole request, and no headers.
"""

from typing import Any, Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from crossturn._files.repeats import Folder, Unfolder
from crossturn._files.storage import check_version
from crossturn._json import Json, convert, detach, dump_bytes
from crossturn._mapping.steps import as_body, read_reply
from crossturn._mapping.stream_decoder import decode_stream
from crossturn._model.message import Message
from crossturn._wire.provider import Provider

VERSION = 2
VERSION_KEY = "crossturn_cassette"

Fault: TypeAlias = Literal["disconnect", "timeout", "cancelled"]

_FILE_ORDER = "method url query request sent status headers response events text binary fault".split()


class Exchange(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One request and its answer, whose body is in one of `response`, `events`, `text` and `binary`."""

    url: str
    request: Json = {}
    """What a model was asked. Any other call has `method`, `query` and `sent` in its place."""
    status: int = 0
    """0 if no answer came."""
    response: Any = None
    events: list[Json] | None = None
    method: str | None = None
    query: dict[str, str | list[str]] = {}
    sent: Any = None
    headers: dict[str, str] = {}
    """The answer's."""
    text: list[str] | None = None
    """Lines, with their ends."""
    binary: bytes | None = None
    fault: Fault | None = None
    """What cut the answer short."""

    def __post_init__(self) -> None:
        if not (100 <= self.status <= 999 or (self.status == 0 and self.fault)):
            raise ValueError("an exchange needs an HTTP `status`, or a `fault`")

    @property
    def body_field(self) -> str:
        return "sent" if self.method else "request"

    @property
    def body(self) -> Any:
        return getattr(self, self.body_field)

    def with_body(self, body: Any) -> "Exchange":
        return replace(self, **{self.body_field: body})

    def reply(self, provider: Provider) -> Message:
        if self.events is not None:
            return decode_stream(self.events, provider)
        return read_reply(as_body(self.response), provider)


class Tape(Struct, frozen=True, forbid_unknown_fields=True):
    origin: Literal["recorded", "written"]
    source: str
    """What it was recorded from, or how it was written."""
    exchanges: list[Exchange]
    version: int = VERSION


def read_tape(document: Any) -> Tape:
    """The requests come whole, but share what they repeat: copy one before you edit it."""
    version = check_version(document, VERSION_KEY, "cassette", VERSION)
    tape = convert({key: value for key, value in document.items() if key != VERSION_KEY} | {"version": version}, Tape)
    if version == 1:
        return tape
    unfolder = Unfolder()
    exchanges = [
        each.with_body(unfolder.unfolded(each.body, f"$.exchanges[{index}].{each.body_field}"))
        for index, each in enumerate(tape.exchanges)
    ]
    return replace(tape, exchanges=exchanges)


def write_tape(tape: Tape) -> bytes:
    folder = Folder()
    folded = (detach(each.with_body(folder.folded(each.body))) for each in tape.exchanges)
    exchanges = [{name: each[name] for name in _FILE_ORDER if name in each} for each in folded]
    document = {VERSION_KEY: VERSION, "origin": tape.origin, "source": tape.source, "exchanges": exchanges}
    return dump_bytes(document, indent=1) + b"\n"


def events_in(content: str | bytes, provider: Provider) -> list[Any]:
    framing = provider.framing()
    return framing.feed(content) + framing.flush()
