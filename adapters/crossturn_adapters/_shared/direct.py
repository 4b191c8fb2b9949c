"""For `crossturn serve`: posting through aiohttp, with an SDK client's address and headers.

For each request the SDK and httpx take twice as long as all the rest of the server, and a relayed call needs nothing
of theirs: no retries, no typed events, no exceptions.
"""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2

from crossturn.adapter import Json, encode
from crossturn_adapters._shared.failures import refusal_in

# The SDKs' own limits.
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=5, sock_read=600)
_MOST_CONNECTIONS, _IDLE_SECONDS = 1000, 5


class DirectLine:
    def __init__(self, session: aiohttp.ClientSession, url: str) -> None:
        self._session, self._url = session, url

    async def send(self, body: Json, headers: dict[str, str]) -> bytes:
        async with await self._post(body, headers) as response:
            return await response.read()

    async def stream(self, body: Json, headers: dict[str, str]) -> AsyncGenerator[bytes, None]:
        async with await self._post(body, headers) as response:
            async for chunk in response.content.iter_any():
                yield chunk

    async def _post(self, body: Json, headers: dict[str, str]) -> aiohttp.ClientResponse:
        # A redirect would take the key to wherever it leads.
        response = await self._session.post(self._url, data=encode(body), headers=headers, allow_redirects=False)
        if response.status >= 300:
            async with response:
                raise refusal_in(await response.text(errors="replace"), response.status, response.headers)
        return response


@asynccontextmanager
async def direct_line(client: Any, path: str) -> AsyncIterator[DirectLine | None]:
    """`None` for a client whose key is not simply a header, such as one that renews its token."""
    url, named = client.base_url, {**client.auth_headers, **client.default_headers}
    if not client.api_key or client.custom_auth or client.default_query or url.query or url.userinfo:
        yield None
        return
    proxies = {} if proxy_bypass(url.host) else getproxies()
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(
            ssl=httpx2.create_ssl_context(), limit=_MOST_CONNECTIONS, keepalive_timeout=_IDLE_SECONDS
        ),
        headers={name: value for name, value in named.items() if isinstance(value, str)},
        proxy=proxies.get(url.scheme) or proxies.get("all"),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=_TIMEOUT,
    ) as session:
        yield DirectLine(session, str(url).rstrip("/") + path)
