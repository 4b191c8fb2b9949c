"""The interface between the core and a wire format."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Generator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self

from crossturn._errors import InputError
from crossturn._json import Json
from crossturn._model.message import Message
from crossturn._model.request import Request
from crossturn._streams.framing import Framing, ServerSentEvents
from crossturn._wire.profile import Profile

if TYPE_CHECKING:
    from crossturn._streams.assembler import Assembler
    from crossturn._streams.writer import StreamWriter
    from crossturn._wire.reader import Reader


class Route(NamedTuple):
    """What a format's URL says about a call."""

    model: str | None = None
    stream: bool = False


class Batch(NamedTuple):
    """How a line of a format's batch files wraps a request or a reply."""

    id_key: str
    request_key: str
    reply_path: tuple[str, ...]
    fixed: tuple[tuple[str, str], ...] = ()
    """The other fields of a request's line."""


class Transport(Protocol):
    """Carries ready-made bodies through one SDK client."""

    @property
    def url(self) -> str: ...

    def send(self, body: Json, model: str) -> Any: ...

    def stream(self, body: Json, model: str) -> Generator[Any, None, None]: ...

    async def asend(self, body: Json, model: str) -> Any: ...

    def astream(self, body: Json, model: str) -> AsyncGenerator[Any, None]: ...


class Provider(Profile, frozen=True, kw_only=True, eq=False):
    """A wire format with a profile of its rules. An adapter subclasses this, and its providers are instances.

    The first four methods make a working adapter, and each later group adds a feature. A `read_` method owns
    the body that it is given. A `write_` method gets values that `prepare` has already made acceptable.
    """

    format: ClassVar[str]
    """The name of the format's plainest provider, which detection picks."""
    messages_key: ClassVar[str] = "messages"
    """With `system_key`, where a body holds its conversation, for the paths in changes and problems."""
    system_key: ClassVar[str] = "system"
    vocabulary: ClassVar[frozenset[str]] = frozenset()
    """The usual keys and tags of a request, by which detection tells apart formats with the same `messages_key`."""
    model_names: ClassVar[str] = r"(?!)"
    """A pattern for the models that usually come in this format, which settles a tie in detection."""
    batch: ClassVar[Batch | None] = None
    aliases: ClassVar[dict[str, str]] = {}
    """Other spellings of keys, each with the one that the adapter writes."""
    bookkeeping: ClassVar[dict[str, Any]] = {}
    """Keys whose loss is not worth a report: when they have this value or, with `...`, any."""

    hosts: tuple[str, ...] = ()
    """Where this provider lives, with `*` as a wildcard."""
    model_key: str | None = "model"
    """`None` where the model may travel in the URL."""
    priority: int = 0
    """Decides between providers that could serve the same client or URL."""

    def read_request(self, body: Json, reader: Reader) -> Request:
        raise self._lacks("read requests")

    def write_request(self, request: Request) -> Json:
        raise self._lacks("write requests")

    def read_reply(self, body: Json, reader: Reader) -> Message:
        """The reply in a body. An error body raises ProviderError."""
        raise self._lacks("read replies")

    def write_reply(self, message: Message) -> Json:
        raise self._lacks("write replies")

    # Streams

    assembler_class: ClassVar[type[Assembler] | None] = None
    stream_writer_class: ClassVar[type[StreamWriter] | None] = None
    event_name_key: ClassVar[str | None] = None
    """The key of an event that its SSE `event:` line repeats."""
    last_event: ClassVar[str | None] = None
    """The text that closes a stream, such as `[DONE]`."""

    def assembler(self) -> Assembler:
        if self.assembler_class is None:
            raise self._lacks("read streams")
        return self.assembler_class(self)

    def stream_writer(self) -> StreamWriter:
        if self.stream_writer_class is None:
            raise self._lacks("write streams")
        return self.stream_writer_class()

    def framing(self) -> Framing:
        return ServerSentEvents(self.event_name_key, self.last_event)

    # Recordings and the testing kit

    def route(self, path: str) -> Route | None:
        """What a URL's path says, if it is this format's endpoint."""
        return None

    def write_error(self, status: int, reason: str) -> Json:
        raise self._lacks("write errors")

    def read_records(self, records: list[Json], full_history: bool, skipped: list[str]) -> Request | None:
        """The conversation in a log of records, or `None` if the log is not this format's."""
        return None

    # Sending

    def transport(self, client: Any) -> Transport | None:
        """A way through `client`, if that is an SDK client that speaks this format."""
        return None

    def make_client(self, base_url: str | None, asynchronous: bool) -> Any:
        raise self._lacks("make a client")

    def continuation(self, body: Json, reply: Message) -> Json | None:
        """The request that resumes an unfinished reply, where appending the reply to the history does not."""
        return None

    def derive(self, name: str | None = None, **rules: Any) -> Self:
        """This provider with some rules changed. A new name is a new issuer, with no hosts or files of this one's."""
        apart = {"hosts": (), "priority": -1, "shares_files_with": ()} if name not in (None, self.name) else {}
        return super().derive(name, **(apart | rules))

    def lives_at(self, host: str) -> bool:
        return any(fnmatchcase(host, pattern) for pattern in self.hosts)

    def at(self, host: str) -> Self:
        """This provider as served by `host`. Another host is another issuer, and shares no files."""
        if not host or self.lives_at(host):
            return self
        return self.derive(f"{self.name.partition('@')[0]}@{host}", hosts=(host,))

    def _lacks(self, ability: str) -> InputError:
        return InputError(f"the provider {self.name!r} cannot {ability}")
