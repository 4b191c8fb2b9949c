"""Where a provider lives, and how a body gets there."""

from collections.abc import AsyncGenerator, Generator, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, nullcontext
from fnmatch import fnmatchcase
from typing import Any, NamedTuple, Protocol

from crossturn._errors import InputError
from crossturn._json import Json
from crossturn._model.errors import ProviderError
from crossturn._model.message import Message
from crossturn._model.value import Value
from crossturn._wire.framing import Framing


class Route(NamedTuple):
    """What a URL says about a call."""

    model: str | None = None
    stream: bool = False


class CallSettings(NamedTuple):
    """What a caller sets for one call, over the client's own."""

    timeout: float | None = None
    """In seconds."""
    headers: Mapping[str, str] = {}
    relayed: bool = False
    """The call is for another client, which retries by itself and has no use for this SDK's events or exceptions."""


class Transport(Protocol):
    """Carries ready-made bodies through one SDK client."""

    settings: CallSettings
    """Each call that has some gets a copy of the transport."""

    @property
    def url(self) -> str: ...

    def credentials(self) -> Iterable[tuple[str, object]]:
        """The client's settings and headers by name. Its keys are among them, and are kept out of what we write."""

    def send(self, body: Json, model: str) -> Any: ...

    def stream(self, body: Json, model: str) -> Generator[Any, None, None]: ...

    async def asend(self, body: Json, model: str) -> Any: ...

    def astream(self, body: Json, model: str) -> AsyncGenerator[Any, None]: ...


class Endpoint(Value, frozen=True):
    """A subclass adds `route` for recordings and the testing kit, and the other methods for `connect`."""

    hosts: tuple[str, ...] = ()
    """The provider's own hosts, with `*` as a wildcard."""
    priority: int = 0
    """Decides between providers that could serve the same client or URL."""
    model_key: str | None = "model"
    """The key that has to name the model; `None` where the model may travel in the URL."""

    def lives_at(self, host: str) -> bool:
        return any(fnmatchcase(host, pattern) for pattern in self.hosts)

    def route(self, path: str) -> Route | None:
        """What a URL without its query says, if it is one of this endpoint's."""
        return None

    def framing_at(self, path: str) -> Framing | None:
        """How a stream from this URL is framed, where that is not the format's usual way."""
        return None

    def transport(self, client: Any) -> Transport | None:
        """A way through `client`, if that is an SDK client for this endpoint."""
        return None

    def make_client(self, base_url: str | None, asynchronous: bool) -> Any:
        raise InputError("this provider cannot make a client")

    def for_server(self, transport: Transport) -> AbstractAsyncContextManager[Transport]:
        """In place of `transport`, which `make_client` gave, one that is made for the relayed calls of one server."""
        return nullcontext(transport)

    def failure(self, error: Exception) -> ProviderError | None:
        """What an exception from a transport says of the provider. With `None`, it is raised as it is."""
        return None

    def must_stream(self, transport: Transport, body: Json) -> bool:
        """Whether the reply may take longer than the client would wait for it in silence."""
        return False

    def continuation(self, body: Json, reply: Message) -> Json | None:
        """The request that resumes an unfinished reply, where appending the reply to the history does not."""
        return None
