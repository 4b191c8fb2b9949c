"""A provider that is scripted with neutral messages."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from copy import copy
from typing import TypeAlias, get_args

import httpx

from crossturn._bridge.answers import Answer, as_json
from crossturn._bridge.model_request import ModelRequest, bare
from crossturn._errors import InputError, unknown_name
from crossturn._mapping.calls import decode_request
from crossturn._mapping.check import check
from crossturn._model.builders import assistant
from crossturn._model.errors import ErrorKind, ProviderError
from crossturn._model.message import Message
from crossturn._model.request import Request
from crossturn._wire.registry import route
from crossturn.testing._answers import cut_short, refused, with_names_of, with_status
from crossturn.testing._intercept import Interceptor, asked_in
from crossturn.testing._traffic import Pause, PlayedAnswer, Verdict


class Broken:
    """A reply that gets as far as `start`. Then the provider sends `error` or, without one, the connection breaks."""

    def __init__(self, start: str | Message = "", error: ProviderError | None = None) -> None:
        if not isinstance(error, ProviderError | None):
            raise InputError(f"a reply is broken by a ProviderError, got {error!r:.80}")
        self.start, self.error = _as_message(start), error and _checked(error)


class Stalled:
    """A reply that gets as far as `start`, and falls silent until the client gives up or the test calls `resume`."""

    def __init__(self, start: str | Message = "", rest: str = "") -> None:
        if not isinstance(rest, str):
            raise InputError(f"the rest of a stalled reply is a text, got {rest!r:.80}")
        self.start, self.rest = _as_message(start), rest
        self._resumed: Future[None] = Future()

    def resume(self) -> None:
        """Send `rest`, and end the reply properly."""
        if not self._resumed.done():
            self._resumed.set_result(None)

    def _pause(self) -> Pause:
        pause = Pause()
        self._resumed.add_done_callback(lambda _: pause.end(goes_on=True))
        return pause


Line: TypeAlias = str | Message | int | ProviderError | Broken | Stalled | Callable[[Request], "Line"]


class FakeProvider(Interceptor):
    """Answers any SDK, streamed or not, and refuses what `check` refuses with that provider's own 400.

    A line of the script is a message, its text, an HTTP error status, a ProviderError, a reply that is Broken or
    Stalled, or a function from the Request to one of those.
    """

    def __init__(self, *script: Line) -> None:
        super().__init__()
        self.requests: list[Request] = []
        """What it has accepted, in order."""
        self._script, self._lock = deque(script), threading.Lock()

    def script(self, *lines: Line) -> None:
        """Add answers."""
        self._script += lines

    def respond(self, request: httpx.Request) -> Verdict:
        try:
            asked = asked_in(request)
        except InputError as error:
            routed = route(bare(request.url))
            assert routed is not None
            return PlayedAnswer.of(as_json(400, routed[0].write_error(400, str(error))))
        if asked is None:
            self.fail(f"{request.method} {bare(request.url)} is not a request to a model; add a route to `.router`")
        return PlayedAnswer.of(self.answer(asked, request))

    def answer(self, asked: ModelRequest, request: httpx.Request) -> Answer | PlayedAnswer:
        if problems := check(asked.body, asked.provider, model=asked.model):
            return with_status(asked, 400, "; ".join(f"{each.path}: {each.reason}" for each in problems))
        received = decode_request(asked.body, asked.provider, model=asked.model)
        with self._lock:
            self.requests.append(_sharing(received, self.requests[-1]) if self.requests else received)
            if not self._script:
                self.fail(f"the fake provider's script has no answer for request {len(self.requests)}")
            line = self._script.popleft()
        while callable(line):
            line = line(received)
        try:
            return _said(line, asked, received)
        except InputError as error:
            self.fail(f"the fake provider's script cannot be played: {error.reason}")


def _said(line: object, asked: ModelRequest, received: Request) -> Answer | PlayedAnswer:
    def addressed(message: Message) -> Message:
        return with_names_of(received, message.replace(model=message.model or asked.model))

    match line:
        case int() if not 300 <= line < 600:
            raise InputError(f"a status is that of an error, from 300 to 599, got {line}")
        case int():
            return with_status(asked, line, f"the script asked for status {line}")
        case ProviderError():
            return refused(asked, _checked(line))
        case Broken(error=ProviderError(kind="connection", status=None) | None):
            return cut_short(asked, addressed(line.start), "disconnect")
        case Broken(error=ProviderError(kind="timeout", status=None)):
            return cut_short(asked, addressed(line.start), "timeout")
        case Broken(error=ProviderError() as error):
            return cut_short(asked, addressed(line.start), error)
        case Stalled():
            return cut_short(asked, addressed(line.start), line._pause(), line.rest)
    return asked.reply(addressed(_as_message(line)))


def _as_message(said: object) -> Message:
    if isinstance(said, str):
        return assistant(said)
    if not isinstance(said, Message):
        raise InputError(f"expected a message or its text, got {said!r:.80}")
    return said


def _checked(error: ProviderError) -> ProviderError:
    if error.kind not in get_args(ErrorKind):
        raise unknown_name("kind of error", error.kind, get_args(ErrorKind))
    error = copy(error)
    if error.kind == "content_filter" and "content filter" not in error.reason:  # most formats have only words for it
        error.reason = f"blocked by the content filter: {error.reason}"
    elif error.kind == "overloaded":  # in mid-stream, there is no status to tell it from any other fault of a server
        error.code = error.code or error.kind
    return error


def _sharing(request: Request, earlier: Request) -> Request:
    """An equal request that holds no second copy of the history."""
    known = [old if old == new else new for old, new in zip(earlier.messages, request.messages, strict=False)]
    return request.replace(messages=(*known, *request.messages[len(known) :]))
