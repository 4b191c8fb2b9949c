"""`Bridge`, as users meet it."""

from __future__ import annotations

from collections.abc import Callable
from inspect import iscoroutinefunction
from typing import TYPE_CHECKING

from crossturn._bridge.app import App
from crossturn._bridge.backends import Backends, Routes
from crossturn._bridge.handler import Handler
from crossturn._bridge.memory import Memory
from crossturn._errors import InputError, import_extra
from crossturn._model.changes import Change

if TYPE_CHECKING:
    import httpx2

    from crossturn._bridge.clients import Transport

MEMORY_BYTES = 128 * 2**20


class Bridge:
    """Answers clients of any format through a connection, or through `{pattern of the model asked for: connection}`.

    `on_changes` is called when a request that had any is over; what it raises is logged. With `strict`, one that would
    lose something is refused. `key` is what `app` demands of its clients. `memory_bytes` bounds what it remembers.
    """

    def __init__(
        self,
        connection: Routes,
        *,
        on_changes: Callable[[list[Change]], object] | None = None,
        strict: bool = False,
        key: str | None = None,
        memory_bytes: int = MEMORY_BYTES,
        max_body_bytes: int = 64 * 2**20,
    ) -> None:
        for name, size in (("memory_bytes", memory_bytes), ("max_body_bytes", max_body_bytes)):
            if type(size) is not int or size < 0:
                raise InputError(f"{name} is a number of bytes, got {size!r:.80}")
        if on_changes is not None and (not callable(on_changes) or iscoroutinefunction(on_changes)):
            raise InputError(f"on_changes is a plain function that takes a list of changes, got {on_changes!r:.80}")
        self._handler = Handler(Backends(connection), Memory(memory_bytes), strict, on_changes)
        self.app: App = App(self._handler, key, max_body_bytes)
        """The ASGI application. Without a `key` it serves nobody."""

    def http_client(self) -> httpx2.Client:
        """For an SDK's `http_client`. Its requests are answered in this process, with no socket and no key."""
        return self._transport().client()

    def async_http_client(self) -> httpx2.AsyncClient:
        return self._transport().async_client()

    def _transport(self) -> Transport:
        import_extra("httpx2", "openai")  # or any other SDK that takes such a client
        from crossturn._bridge.clients import Transport

        return Transport(self._handler)
