"""One call to a model, without the I/O. It can take several requests: a provider may pause a long reply."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from functools import reduce
from typing import Any, TypeVar

from crossturn._errors import InputError
from crossturn._json import Json
from crossturn._mapping.steps import as_body, read_reply, refuse_losses
from crossturn._mapping.stream_decoder import StreamDecoder
from crossturn._model.errors import IncompleteStream, ProviderError
from crossturn._model.events import BlockStart, Event, Finish
from crossturn._model.message import Message, Usage
from crossturn._model.options import Options, with_options
from crossturn._model.pieces import joined
from crossturn._model.request import Request
from crossturn._model.tool_definitions import Tools, as_tools
from crossturn._prepare.declared_forms import DeclaredForms
from crossturn._secrets import Secrets, key_shapes
from crossturn._sending.draft import Draft
from crossturn._wire.endpoint import CallSettings, Transport
from crossturn._wire.provider import Provider


class CallOptions(Options, frozen=True, kw_only=True):
    """The keywords of a call: any option, and these."""

    tools: Tools | None = None
    strict: bool = False
    """Raise LossError instead of losing anything."""
    extra_body: Json | None = None
    """Merged into the encoded body, for what only one provider has."""
    max_continuations: int = 8
    timeout: float | None = None
    """In seconds, in place of the client's own."""
    extra_headers: Mapping[str, str] | None = None


_Read = TypeVar("_Read")
_OWN_KEYWORDS = frozenset(CallOptions.__struct_fields__) - frozenset(Options.__struct_fields__)


class Call:
    """Send `body` and `take` the reply, until `body` is `None`."""

    def __init__(
        self, request: Request, provider: Provider, model: str, transport: Transport, keywords: dict[str, Any]
    ) -> None:
        settings = CallOptions(**{name: value for name, value in keywords.items() if name in _OWN_KEYWORDS})
        options = {name: value for name, value in keywords.items() if name not in _OWN_KEYWORDS}
        self._request = request.replace(
            tools=request.tools if settings.tools is None else as_tools(settings.tools),
            options=with_options(request.options, options | {"stream": None}),
        )
        self._provider, self.transport = provider, _with_settings(transport, settings)
        self._decoder: StreamDecoder | None = None
        """That of the request in flight."""
        self._continuations = settings.max_continuations
        self._reply: Message | None = None
        self._blocks = self._earlier_blocks = 0
        may_be_edited = not transport.settings.relayed  # what the bridge has just read, no user has had
        self._draft = Draft(request, self._request, settings.extra_body or {}, provider, model, may_be_edited)
        self.model, self.changes = model, self._draft.changes
        if settings.strict:
            refuse_losses(self.changes)
        self.body: Json | None = self._draft.body

    def must_stream(self) -> bool:
        return self._provider.endpoint.must_stream(self.transport, self.body or {})

    def take(self, answer: Any) -> None:
        self._take_reply(_reading(lambda: read_reply(as_body(answer), self._provider)))

    def _take_reply(self, reply: Message) -> None:
        self._decoder = None
        whole = self._reply = reply if self._reply is None else _continued(self._reply, reply)
        if reply.stop_reason not in ("pause_turn", "continuation"):
            self.body = None
            return
        body = self._provider.endpoint.continuation(self.body or {}, reply)
        if body is None and reply.stop_reason == "pause_turn":
            body = self._draft.resuming(whole)
        if body is None or self._continuations <= 0:
            reason = f"the reply is unfinished ({reply.stop_reason}), and was not resumed further"
            raise IncompleteStream(reason, self.result())
        self.body, self._continuations = body, self._continuations - 1

    def result(self) -> Message:
        assert self._reply is not None
        message = DeclaredForms(self._request.tools, self._provider.profile).message(self._reply)
        return self._draft.answered(message).replace(changes=self.changes)

    def partial(self) -> Message:
        if self.body is None:
            return self.result()
        arrived = [each for each in (self._reply and self.result(), self._decoder and self._decoder.partial) if each]
        message = reduce(_continued, arrived) if arrived else Message("assistant", provider=self._provider.name)
        return message.replace(stop_reason=None, changes=self.changes)

    @contextmanager
    def failing_as_one(self) -> Iterator[None]:
        """Whatever goes wrong at the provider, or on the way there, is a ProviderError that has no key in it."""
        try:
            yield
        except ProviderError as error:
            self._completed(error)
            raise
        except IncompleteStream as error:
            error.partial = error.partial if self._decoder is None else self.partial()
            raise
        except Exception as error:
            if (failure := self._provider.endpoint.failure(error)) is None:
                raise
            raise self._completed(failure) from error

    def _completed(self, error: ProviderError) -> ProviderError:
        secrets = secrets_of(self.transport)
        secrets.add(key_shapes(f"{error.reason} {error.body}"))
        error.reason, error.code, error.body = secrets.without_known([error.reason, error.code, error.body])
        error.args = (error.reason,)
        error.partial = partial if (partial := self.partial()).content else None
        return error

    def begin_stream(self) -> None:
        self._earlier_blocks = self._blocks
        self._decoder = StreamDecoder(self._provider, tools=self._request.tools)

    def feed(self, chunk: Any) -> Iterator[list[Event]]:
        """A chunk's events. Those that came before an error in it are given first."""
        assert self._decoder is not None
        try:
            events = _reading(self._decoder.feed, chunk)
        except ProviderError:
            yield self._numbered(self._decoder._drain())
            raise
        yield self._numbered(events)

    def end_stream(self) -> list[Event]:
        """Only the last request's Finish is a finish."""
        assert self._decoder is not None
        *events, finish = _reading(self._decoder.finish)
        assert isinstance(finish, Finish)
        events = self._numbered(events)
        self._take_reply(finish.message)
        return events if self.body is not None else [*events, Finish(self.result())]

    def _numbered(self, events: list[Any]) -> list[Event]:
        """One request's events as part of the whole call's."""
        self._blocks += list(map(type, events)).count(BlockStart)
        if not self._earlier_blocks:
            return events
        return [event.replace(index=event.index + self._earlier_blocks) for event in events]


def secrets_of(transport: Transport) -> Secrets:
    """The client's keys as they are now: a cloud's client fetches its own when it first sends."""
    secrets = Secrets()
    secrets.learn([*transport.credentials(), *transport.settings.headers.items()])
    return secrets


def _with_settings(transport: Transport, options: CallOptions) -> Transport:
    if options.timeout is None and not options.extra_headers:
        return transport
    if options.timeout is not None and not (isinstance(options.timeout, int | float) and options.timeout > 0):
        raise InputError(f"timeout is a number of seconds above 0, got {options.timeout!r:.80}")
    headers = options.extra_headers or {}
    if not isinstance(headers, Mapping):
        raise InputError(f"extra_headers is a dict, got {type(headers).__name__}")
    for name, value in headers.items():  # the error does not show the value, which may be a key
        if not (isinstance(value, str) and value.isascii() and f"{name}{value}".isprintable()):
            raise InputError(f"the header {name!r:.80} needs a value that is one line of ASCII text")
    transport = copy(transport)
    transport.settings = CallSettings(options.timeout, dict(headers))
    return transport


def _reading(read: Callable[..., _Read], *arguments: Any) -> _Read:
    """Read what the provider sent. InputError would say that the caller's input is wrong."""
    try:
        return read(*arguments)
    except InputError as error:
        raise ProviderError(f"the reply cannot be read: {error}") from error


def _continued(earlier: Message, later: Message) -> Message:
    both = joined(earlier, later)
    envelope = tuple(edit for edit in later.residue.envelope if not edit.echo) if later.residue else ()
    residue = both.residue and both.residue.replace(envelope=envelope)
    usage = (earlier.usage or Usage()) + (later.usage or Usage())
    return later.replace(content=both.content, usage=usage, residue=residue or later.residue)
