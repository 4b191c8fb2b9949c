"""`crossturn serve`: a bridge on uvicorn."""

import argparse
import asyncio
import gc
import os
import secrets
import socket
import time
from contextlib import suppress
from urllib.parse import urlsplit

from crossturn._bridge.app import App, Receive, Scope, Send, incoming_of
from crossturn._bridge.bridge import MEMORY_BYTES, Bridge
from crossturn._bridge.handler import Incoming
from crossturn._cli.terminal import note, tokens
from crossturn._errors import InputError, import_extra
from crossturn._sending.connection import Connection, connect, for_server, url_of

_KEY_VARIABLE = "CROSSTURN_SERVE_KEY"
_SETTINGS = {
    "http": "h11",  # httptools drops the body of a request that offers HTTP/2, as Java's clients do
    "lifespan": "off",
    "log_level": "warning",
    "access_log": False,
    "proxy_headers": False,
    "timeout_keep_alive": 120,  # longer than clients keep an idle connection, so that none sends into a closing one
}


def run(arguments: argparse.Namespace) -> int:
    uvicorn = import_extra("uvicorn", "serve")
    import_extra("aiohttp", "serve")
    connection = connect(arguments.to, model=arguments.model, base_url=arguments.base_url)
    given = os.environ.get(_KEY_VARIABLE, "").strip()
    key = given or f"ct-{secrets.token_urlsafe(24)}"
    memory = arguments.memory * 2**20 if arguments.memory else MEMORY_BYTES

    async def serve(listener: socket.socket) -> None:
        async with for_server(connection) as served:
            app = _Logged(Bridge(served, strict=arguments.strict, key=key, memory_bytes=memory).app)
            _announce(connection, listener, f"${_KEY_VARIABLE}" if given else key)
            # A request makes thousands of short-lived objects, and hardly any of them needs the collector.
            gc.freeze()
            gc.set_threshold(50_000)
            # It lets the replies in flight finish, and then raises the signal again.
            with suppress(KeyboardInterrupt, SystemExit):
                await uvicorn.Server(uvicorn.Config(app, **_SETTINGS)).serve([listener])

    with _listening(arguments.host, arguments.port) as listener:
        _refuse_own_address(connection, listener)
        loop = uvicorn.Config(None, **_SETTINGS).get_loop_factory()
        with asyncio.Runner(loop_factory=loop) as runner:
            runner.get_loop().run_until_complete(serve(listener))
    return 0


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host} port {port}: {getattr(error, 'strerror', error)}") from None


def _refuse_own_address(connection: Connection, listener: socket.socket) -> None:
    """The variables that point a client here have the same names as those that the backend's SDK reads."""
    host, port = listener.getsockname()[:2]
    backend = urlsplit(url_of(connection))
    if backend.port == port and backend.hostname in (host, "127.0.0.1", "localhost", "::1"):
        raise InputError(
            "the backend's address is this server's own; unset the variable that has it, or pass --base-url"
        )


def _announce(connection: Connection, listener: socket.socket, key: str) -> None:
    host, port = listener.getsockname()[:2]
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    for line in (
        f"Serving {connection.model} at {connection.provider.name} on {url}",
        "",
        f"  KEY={key}",
        f"  export OPENAI_BASE_URL={url}/v1 OPENAI_API_KEY=$KEY",
        f"  export ANTHROPIC_BASE_URL={url} ANTHROPIC_API_KEY=$KEY",
        f"  export GOOGLE_GEMINI_BASE_URL={url} GEMINI_API_KEY=$KEY",
        f"  {_KEY_VARIABLE}=$KEY codex -c model_provider=crossturn \\",
        f"""    -c 'model_providers.crossturn={{name="crossturn", base_url="{url}/v1", env_key="{_KEY_VARIABLE}"}}'""",
        "",
    ):
        note(line)


class _Logged:
    def __init__(self, app: App) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        incoming, start = incoming_of(scope), time.perf_counter()
        try:
            await self._app.answer(incoming, scope, receive, send)
        finally:
            seconds = time.perf_counter() - start
            note(f"{time.strftime('%H:%M:%S')} {_outcome(incoming)}, {seconds:.2f} s{_losses(incoming)}")


def _outcome(incoming: Incoming) -> str:
    """An error's words may quote the request, and a path may hold anything, so neither is logged."""
    head, reply = f"{incoming.client.format} {incoming.status or '-'}", incoming.relay and incoming.relay.reply
    if incoming.failure is not None:
        return f"{head} {incoming.failure.kind}"
    if reply is None and (incoming.relay or incoming.status is None):
        return f"{head} stopped"
    return f"{head}, {tokens(reply.usage)}" if reply and reply.usage else head


def _losses(incoming: Incoming) -> str:
    codes = dict.fromkeys(change.code for change in incoming.relay.changes if change.is_loss) if incoming.relay else {}
    return f"; lost: {', '.join(codes)}" if codes else ""
