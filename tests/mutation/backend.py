"""A backend inside its SDK's client, with no socket, that answers as it is told to."""

import io
import json
from functools import cache

import httpx2
from botocore.awsrequest import AWSResponse
from urllib3 import HTTPResponse

import crossturn as ct
from tests.support import MODELS, client

_URL = "http://127.0.0.1:9"


class Backend:
    """`answer(is_stream)` gives a status and a body."""

    def __init__(self, provider, asynchronous):
        self.provider, self.answer = provider, None
        transport = httpx2.MockTransport(self._httpx_response)
        http = (httpx2.AsyncClient if asynchronous else httpx2.Client)(transport=transport, trust_env=False)
        if provider == "bedrock":
            sdk = client(provider, endpoint_url=_URL)
            sdk.meta.events.register("before-send", self._aws_response)
        elif provider.startswith("gemini"):
            ways = {
                "httpx_client": httpx2.Client(transport=transport, trust_env=False),
                "httpx_async_client": httpx2.AsyncClient(transport=transport, trust_env=False),
            }
            once = {"retry_options": {"attempts": 1, "initial_delay": 0.001}}
            sdk = client(provider, http_options=ways | once | {"base_url": _URL})
        else:
            sdk = client(provider, asynchronous, http_client=http, base_url=_URL)
        self.connection = ct.connect(sdk, model=MODELS[provider], provider=provider)

    def _answered(self, url, body):
        is_stream = json.loads(body).get("stream") or "stream" in url
        status, content = self.answer(is_stream)
        return (
            status,
            {"content-type": "text/event-stream" if is_stream and status == 200 else "application/json"},
            content,
        )

    def _httpx_response(self, request):
        status, headers, content = self._answered(request.url.path, request.content)
        return httpx2.Response(status, headers=headers, content=content)

    def _aws_response(self, request, **_):
        status, headers, content = self._answered(request.url, request.body)
        return AWSResponse(request.url, status, headers, HTTPResponse(io.BytesIO(content), preload_content=False))


backend = cache(Backend)
