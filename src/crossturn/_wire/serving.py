"""What a format's server does besides writing replies: the bridge and the testing kit stand in for it."""

from collections.abc import Callable, Mapping
from typing import ClassVar, Literal, NamedTuple

from crossturn._json import Json
from crossturn._model.errors import ErrorKind, ProviderError
from crossturn._wire.endpoint import Endpoint
from crossturn._wire.framing import Framing

_STATUSES: dict[ErrorKind, int] = {
    "invalid_request": 400,
    "context_length": 400,
    "content_filter": 400,
    "auth": 401,
    "not_found": 404,
    "rate_limit": 429,
    "server": 500,
    "connection": 502,
    "overloaded": 503,
    "timeout": 504,
}
# These say more than their kind does, and mean the same at every provider.
_TELLING_STATUSES = (402, 403, 404, 413, 415, 426, 502)


class SideCall(NamedTuple):
    """A request that no model has to answer."""

    kind: Literal["list_models", "get_model", "count_tokens"]
    model: str | None = None


class Serving:
    """A format needs none of this to be served. Each method that it overrides makes more of its clients work.

    `headers` have their names in lower case.
    """

    key_headers: ClassVar[tuple[str, ...]] = ("authorization",)
    """With `key_parameter`, which is in the query, where its clients put their key."""
    key_parameter: ClassVar[str | None] = None
    previous_key: ClassVar[str | None] = None
    """The key by which a request continues an earlier reply, and leaves the history to the server."""
    label_keys: ClassVar[tuple[str, ...]] = ()
    """The keys of a request that only say who asks, or which cache to look in. A cassette does not compare them."""
    carries_other_formats: ClassVar[bool] = False
    """Its server takes bodies of other formats too, at paths that it claims, and refuses them in its own."""

    def claim(self, path: str, headers: Mapping[str, str]) -> int:
        """How sure it is that a request which names no format is from one of its clients. The highest one answers."""
        return 0

    def side_call(self, method: str, path: str) -> SideCall | None:
        return None

    def write_models(self, names: list[str]) -> Json:
        raise NotImplementedError

    def write_model(self, name: str) -> Json:
        raise NotImplementedError

    def counted(self, body: Json) -> Json:
        """The request whose tokens `body` asks for."""
        return body

    def write_count(self, tokens: int) -> Json:
        raise NotImplementedError

    def status_of(self, error: ProviderError) -> int:
        if error.status in _TELLING_STATUSES and error.kind != "context_length":
            return error.status
        return _STATUSES[error.kind]

    def explained(self, body: Json, error: ProviderError) -> Json:
        """A body from `write_error`, with the codes and words by which its clients know this kind of error."""
        return body

    def fails_in_stream(self, error: ProviderError, headers: Mapping[str, str]) -> bool:
        """Whether a client that asked for a stream only understands this error as an event in one."""
        return False

    def without_delivery(self, body: Json) -> Json:
        """A request without what only says how the answer is to arrive, or to be kept."""
        return {key: value for key, value in body.items() if key not in ("stream", "store")}

    def framing_for(self, query: bytes) -> Framing | None:
        """How a stream is framed, where a URL's query asks for another way than the format's usual one."""
        return None

    def set_time(self, written: list[Json], seconds: int) -> None:
        """Tell replies, or a stream's events, when they were made. Writing them takes no clock."""

    def is_wanted(self, event: Json, body: Json, endpoint: Endpoint) -> bool:
        """Whether the request `body` gets one of a stream's closing events."""
        return True

    def unknown_previous(self, reason: str) -> ProviderError:
        return ProviderError(reason, kind="not_found")

    def referable(self, reply: Json) -> dict[str, Json]:
        """The parts of a reply for which a later request may give only an id."""
        return {}

    def dereferenced(self, body: Json, recall: Callable[[str], Json | None]) -> Json:
        """`body` with such parts in place of their ids, as far as they are known."""
        return body
