"""Stands between the SDKs and the network."""

from contextlib import ExitStack
from importlib import import_module
from importlib.util import find_spec
from typing import NoReturn, Self

import httpx
import pytest
import respx
from respx.models import AllMockedAssertionError, PassThrough

from crossturn._bridge.model_request import ModelRequest, bare
from crossturn._wire.registry import route
from crossturn.testing._clients import for_httpx
from crossturn.testing._traffic import Pause, PlayedAnswer, Tap, Verdict


class Interceptor:
    """While it is open, every HTTP request of an SDK goes to a route of `router`, or else to `respond`."""

    def __init__(self) -> None:
        self.router = respx.Router(assert_all_called=False)
        """Add respx routes here for HTTP calls that the test answers itself, or lets through."""
        self.failures: list[str] = []
        self._patches = ExitStack()
        self._pauses: list[Pause] = []

    def respond(self, request: httpx.Request) -> Verdict:
        raise NotImplementedError

    def dispatch(self, request: httpx.Request) -> Verdict:
        verdict = self._routed(request) or self.respond(request)
        if isinstance(verdict, PlayedAnswer):
            self._pauses += [part for part in verdict.body if isinstance(part, Pause)]
        return verdict

    def _routed(self, request: httpx.Request) -> Verdict | None:
        try:
            return PlayedAnswer.of(self.router.handler(request)) if self.router.routes else None
        except PassThrough:
            return Tap()
        except AllMockedAssertionError:
            return None

    def fail(self, reason: str) -> NoReturn:
        # An ordinary exception would be retried, and come out of the SDK as a connection error.
        self.failures.append(reason)
        pytest.fail(reason, pytrace=False)

    def __enter__(self) -> Self:
        for name in filter(find_spec, ("httpx", "httpx2")):
            self._patches.enter_context(for_httpx.hooked(import_module(name), self.dispatch))
        if find_spec("aiohttp"):
            from crossturn.testing._clients import for_aiohttp

            self._patches.enter_context(for_aiohttp.hooked(self.dispatch))
        if find_spec("botocore"):
            from crossturn.testing._clients import for_urllib3

            self._patches.enter_context(for_urllib3.hooked_botocore(self.dispatch))
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._patches.close()
        while self._pauses:
            self._pauses.pop().end(goes_on=False)
        if self.failures and kind is None:  # the code under test swallowed it, or it happened in a thread
            pytest.fail(self.failures[0], pytrace=False)


def asked_in(request: httpx.Request) -> ModelRequest | None:
    """What a model is asked, if this goes to one. A body that is not a JSON object raises InputError."""
    url = bare(request.url)
    routed = route(url) if request.method == "POST" else None
    return ModelRequest.read(url, *routed, request.content, request.url.query) if routed else None
