"""Stands between the SDKs and the network."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from typing import Any, NoReturn, Self
from unittest.mock import patch

import httpx
import pytest
import respx
from respx.mocks import HTTPCoreMocker

from crossturn._bridge.asked import Answer, Asked, as_json
from crossturn._errors import InputError
from crossturn._model.blocks import ToolCall
from crossturn._model.message import Message
from crossturn._model.request import Request, Tool
from crossturn._prepare.wording import tool_name
from crossturn._wire.registry import route

_forwarding: ContextVar[bool] = ContextVar("forwarding", default=False)


class _Mocker(HTTPCoreMocker):
    """The SDKs run on httpx2, which respx does not patch by itself."""

    name = "crossturn"
    targets = [
        target.replace("httpcore.", f"{package}.", 1)
        for package in ("httpcore", "httpcore2")
        if find_spec(package)
        for target in HTTPCoreMocker.targets
    ]


def with_names_of(request: Request | None, message: Message) -> Message:
    """`message`, calling tools by the names that the request gave them."""
    declared = {tool.name for tool in (request.tools if request else ()) if isinstance(tool, Tool)}
    blocks = list(message.content)
    for index, block in enumerate(blocks):
        if isinstance(block, ToolCall) and tool_name(block.name) in declared:
            blocks[index] = block.replace(name=tool_name(block.name))
    return message.replace(content=tuple(blocks))


def as_response(answer: Answer) -> httpx.Response:
    return httpx.Response(answer.status, content=answer.body, headers=answer.headers)


def forward(request: httpx.Request) -> httpx.Response:
    """Send a request for real, and read all of the answer."""
    token = _forwarding.set(True)
    try:
        with httpx.Client() as client:
            return client.send(request)
    finally:
        _forwarding.reset(token)


class Interceptor:
    """While it is open, every HTTP request of an SDK comes to `answer`, or fails the test."""

    def __init__(self) -> None:
        self.router = respx.MockRouter(assert_all_called=False, using=_Mocker.name)
        """Add respx routes here for the other HTTP calls that a test makes."""
        self.failures: list[str] = []
        self._patches = ExitStack()

    def answer(self, asked: Asked, request: httpx.Request) -> Answer:
        raise NotImplementedError

    def answer_other(self, request: httpx.Request) -> httpx.Response | httpx.Request:
        self.fail(f"{request.method} {_bare(request.url)} is not a request to a model; add a route for it to `.router`")

    def fail(self, reason: str) -> NoReturn:
        # An ordinary exception would be retried, and come out of the SDK as a connection error.
        self.failures.append(reason)
        pytest.fail(reason, pytrace=False)

    def __enter__(self) -> Self:
        outer = respx.MockRouter(assert_all_called=False, using=_Mocker.name)
        outer.route().mock(side_effect=self._dispatch)
        self._patches.enter_context(outer)
        self._patches.enter_context(self._other_clients())
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._patches.close()
        if self.failures and kind is None:  # the code under test swallowed it, or it happened in a thread
            pytest.fail(self.failures[0], pytrace=False)

    def _dispatch(self, request: httpx.Request) -> httpx.Response | httpx.Request:
        if _forwarding.get():
            return request
        if any(each.match(request) for each in self.router.routes):
            return self.router.handler(request)
        url = _bare(request.url)
        if request.method != "POST" or not (routed := route(url)):
            return self.answer_other(request)
        try:
            asked = Asked.read(url, *routed, request.read())
        except InputError as error:
            return as_response(as_json(400, routed[0].write_error(400, str(error))))
        return as_response(self.answer(asked, request))

    @contextmanager
    def _other_clients(self) -> Iterator[None]:
        """The ways around httpx: boto3 has its own client, and google-genai prefers aiohttp if that is installed."""
        with ExitStack() as patches:
            if find_spec("aiohttp"):
                refusal = "a request went through aiohttp, which cannot be intercepted; use the SDK's default client"
                patches.enter_context(patch("aiohttp.ClientSession._request", lambda *_, **__: self.fail(refusal)))
                if find_spec("google") and find_spec("google.genai"):
                    patches.enter_context(patch("google.genai._api_client.has_aiohttp", False))
            if find_spec("botocore"):
                patches.enter_context(
                    patch("botocore.httpsession.URLLib3Session.send", lambda _, sent: self._answer_boto(sent))
                )
            yield

    def _answer_boto(self, sent: Any) -> Any:
        from botocore.awsrequest import AWSResponse
        from urllib3 import HTTPResponse

        request = httpx.Request(sent.method, sent.url, headers=dict(sent.headers), content=sent.body)
        answer = self._dispatch(request)
        answer = forward(request) if isinstance(answer, httpx.Request) else answer
        headers = {
            name: value for name, value in answer.headers.items() if name not in ("content-encoding", "content-length")
        }
        return AWSResponse(
            sent.url, answer.status_code, headers, HTTPResponse(io.BytesIO(answer.read()), preload_content=False)
        )


def _bare(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}{url.raw_path.decode().partition('?')[0]}"
