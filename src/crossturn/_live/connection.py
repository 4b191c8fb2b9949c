"""`connect`: the same calls for every provider. Auth, retries, time-outs and errors stay the SDK's."""

from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, closing
from typing import Any, Unpack

from crossturn._errors import InputError
from crossturn._live.call import Call, CallOptions
from crossturn._mapping import as_body, read_reply
from crossturn._model.changes import Change
from crossturn._model.events import Event
from crossturn._model.message import Message
from crossturn._model.request import Conversation, as_request
from crossturn._wire.provider import Provider, Transport
from crossturn._wire.registry import ProviderLike, all_providers, best_at, get_provider


class _Events:
    """A streamed reply. Nothing is sent until it is iterated."""

    def __init__(self, call: Call, transport: Transport) -> None:
        self._call, self._transport = call, transport

    @property
    def changes(self) -> tuple[Change, ...]:
        """What encoding the request changed."""
        return self._call.changes

    @property
    def message(self) -> Message:
        """The whole reply, once the events have all been read."""
        if self._call.body is not None:
            raise InputError("the stream has not been read to its end")
        return self._call.result()


class Stream(_Events):
    def __iter__(self) -> Iterator[Event]:
        call = self._call
        while call.body is not None:
            decoder = call.decoder()
            with closing(self._transport.stream(call.body, call.model)) as chunks:
                for chunk in chunks:
                    yield from call.numbered(decoder.feed(chunk))
            yield from call.numbered(decoder.finish())


class AsyncStream(_Events):
    async def __aiter__(self) -> AsyncIterator[Event]:
        call = self._call
        while call.body is not None:
            decoder = call.decoder()
            async with aclosing(self._transport.astream(call.body, call.model)) as chunks:
                async for chunk in chunks:
                    for event in call.numbered(decoder.feed(chunk)):
                        yield event
            for event in call.numbered(decoder.finish()):
                yield event


class Connection:
    """One model at one provider. Each call takes `tools`, `strict`, `extra_body` and any field of Options."""

    def __init__(self, provider: Provider, model: str, transport: Transport, async_transport: Transport) -> None:
        self.provider, self.model = provider, model
        self._transport, self._async_transport = transport, async_transport

    def send(self, conversation: Conversation, **options: Unpack[CallOptions]) -> Message:
        """The model's reply. Its `changes` says what encoding the request changed."""
        call = self._call(conversation, options)
        while call.body is not None:
            call.take(read_reply(as_body(self._transport.send(call.body, self.model)), self.provider))
        return call.result()

    async def asend(self, conversation: Conversation, **options: Unpack[CallOptions]) -> Message:
        call = self._call(conversation, options)
        while call.body is not None:
            call.take(read_reply(as_body(await self._async_transport.asend(call.body, self.model)), self.provider))
        return call.result()

    def stream(self, conversation: Conversation, **options: Unpack[CallOptions]) -> Stream:
        """The reply as neutral events, which end with Finish."""
        return Stream(self._call(conversation, options), self._transport)

    def astream(self, conversation: Conversation, **options: Unpack[CallOptions]) -> AsyncStream:
        return AsyncStream(self._call(conversation, options), self._async_transport)

    def _call(self, conversation: Conversation, options: CallOptions) -> Call:
        return Call(as_request(conversation), self.provider, self.model, **options)

    def __repr__(self) -> str:
        return f"<connection to {self.model} at {self.provider.name}>"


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
        chosen, transport = _bind(named.make_client(base_url, False), [named])
        return Connection(chosen, model, transport, _bind(named.make_client(base_url, True), [named])[1])
    if base_url is not None:
        raise InputError("base_url goes with a provider's name; a client has its own")
    chosen, transport = _bind(client, [get_provider(provider)] if provider else all_providers())
    return Connection(chosen, model, transport, transport)


def _bind(client: Any, providers: list[Provider]) -> tuple[Provider, Transport]:
    transports = {each: transport for each in providers if (transport := each.transport(client))}
    url = next((transport.url for transport in transports.values()), "")
    if (chosen := best_at(url, transports)) is None:
        names = ", ".join(each.name for each in providers)
        raise InputError(f"a {type(client).__module__}.{type(client).__name__} is not a client for {names:.120}")
    return chosen, chosen.transport(client) or transports[chosen]
