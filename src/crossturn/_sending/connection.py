"""`connect`: the same calls for every provider. Auth and retries stay the SDK's."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from copy import copy
from typing import Any, Concatenate, ParamSpec, TypeVar

from crossturn._errors import InputError
from crossturn._model.message import Message
from crossturn._model.request import Conversation, Request, as_request
from crossturn._secrets import Secrets
from crossturn._sending.call import Call, CallOptions, secrets_of
from crossturn._sending.streams import AsyncStream, Stream, read_async_batches, read_batches
from crossturn._wire.endpoint import CallSettings, Transport
from crossturn._wire.provider import Provider
from crossturn._wire.registry import ProviderLike, all_providers, best_at, get_provider

_Keywords = ParamSpec("_Keywords")
_Result = TypeVar("_Result")


def _keywords_of(
    kind: Callable[_Keywords, object],
) -> Callable[[Callable[..., _Result]], Callable[Concatenate[Any, Conversation, _Keywords], _Result]]:
    """Tells type checkers and editors that a method's keywords are a class's fields, without listing them again."""
    return lambda method: method


class Connection:
    """One model at one provider. Each call takes any field of CallOptions, and so of Options."""

    def __init__(self, provider: Provider, model: str, transport: Transport, async_transport: Transport) -> None:
        self.provider, self.model = provider, model
        self._transport, self._async_transport = transport, async_transport

    @_keywords_of(CallOptions)
    def send(self, conversation: Conversation, **options: Any) -> Message:
        """The model's reply. Its `changes` says what encoding the request changed."""
        return complete(self._call(conversation, self._transport, options))

    @_keywords_of(CallOptions)
    async def asend(self, conversation: Conversation, **options: Any) -> Message:
        return await complete_async(self._call(conversation, self._async_transport, options))

    @_keywords_of(CallOptions)
    def stream(self, conversation: Conversation, **options: Any) -> Stream:
        """The reply as neutral events, which end with Finish."""
        return Stream(self._call(conversation, self._transport, options))

    @_keywords_of(CallOptions)
    def astream(self, conversation: Conversation, **options: Any) -> AsyncStream:
        return AsyncStream(self._call(conversation, self._async_transport, options))

    def _call(self, conversation: Conversation, transport: Transport, options: dict[str, Any]) -> Call:
        return Call(as_request(conversation), self.provider, self.model, transport, options)

    def __repr__(self) -> str:
        return f"<connection to {self.model} at {self.provider.name}>"


def url_of(connection: Connection) -> str:
    return connection._transport.url


def secrets_in(connection: Connection) -> Secrets:
    return secrets_of(connection._transport)


def relayed_call(connection: Connection, request: Request, timeout: float | None, is_async: bool) -> Call:
    """A call on behalf of another client."""
    transport = copy(connection._async_transport if is_async else connection._transport)
    transport.settings = CallSettings(timeout, relayed=True)
    return connection._call(request, transport, {})


@asynccontextmanager
async def for_server(connection: Connection) -> AsyncIterator[Connection]:
    """A connection that was made by name, at its quickest for relaying."""
    async with connection.provider.endpoint.for_server(connection._async_transport) as transport:
        yield Connection(connection.provider, connection.model, connection._transport, transport)


def complete(call: Call) -> Message:
    if call.must_stream():
        for _ in read_batches(call):
            pass
    with call.failing_as_one():
        while call.body is not None:
            call.take(call.transport.send(call.body, call.model))
    return call.result()


async def complete_async(call: Call) -> Message:
    if call.must_stream():
        async for _ in read_async_batches(call):
            pass
    with call.failing_as_one():
        while call.body is not None:
            call.take(await call.transport.asend(call.body, call.model))
    return call.result()


def connect(
    client: Any, *, model: str, provider: ProviderLike | None = None, base_url: str | None = None
) -> Connection:
    """A connection through your anthropic, openai, google-genai or boto3 client, or to a provider by name.

    `provider` picks the format or profile where the client's address does not tell. `base_url` goes with a name.
    """
    if not model or not isinstance(model, str):
        raise InputError("connect needs a model's name")
    if isinstance(client, str | Provider):
        named = get_provider(provider or client)
        chosen, transport = _bind(named.endpoint.make_client(base_url, asynchronous=False), [named])
        _, async_transport = _bind(named.endpoint.make_client(base_url, asynchronous=True), [named])
        return Connection(chosen, model, transport, async_transport)
    if base_url is not None:
        raise InputError("base_url goes with a provider's name; a client has its own")
    chosen, transport = _bind(client, [get_provider(provider)] if provider else all_providers())
    return Connection(chosen, model, transport, transport)


def _bind(client: Any, providers: list[Provider]) -> tuple[Provider, Transport]:
    transports = {each: transport for each in providers if (transport := each.endpoint.transport(client))}
    url = next((transport.url for transport in transports.values()), "")
    if (chosen := best_at(url, transports)) is None:
        names = ", ".join(each.name for each in providers)
        raise InputError(f"a {type(client).__module__}.{type(client).__name__} is not a client for {names:.120}")
    return chosen, chosen.endpoint.transport(client) or transports[chosen]
