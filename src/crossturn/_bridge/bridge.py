"""`Bridge`, as users meet it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from crossturn._errors import InputError

if TYPE_CHECKING:
    import httpx2

    from crossturn._bridge.app import App
    from crossturn._bridge.backends import Routes
    from crossturn._model.changes import Change

MEMORY_BYTES = 128 * 2**20


class Bridge:
    """Answers clients of any format through a connection, or through `{pattern of the model asked for: connection}`.

    `on_changes` is called when a request that had any is over. With `strict`, one that would lose something is
    refused. `key` is what `app` demands of its clients. `memory_bytes` bounds all that the bridge remembers.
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
        # Most programs have no bridge, and should not pay for importing one.
        from crossturn._bridge.app import App
        from crossturn._bridge.backends import Backends
        from crossturn._bridge.desk import Desk
        from crossturn._bridge.memory import Memory

        for name, size in (("memory_bytes", memory_bytes), ("max_body_bytes", max_body_bytes)):
            if type(size) is not int or size < 0:
                raise InputError(f"{name} is a number of bytes, got {size!r:.80}")
        self._desk = Desk(Backends(connection), Memory(memory_bytes), strict, on_changes)
        self.app: App = App(self._desk, key, max_body_bytes)
        """The ASGI application. Without a `key` it serves nobody."""

    def http_client(self) -> httpx2.Client:
        """For an SDK's `http_client`. Its requests are answered in this process, with no socket and no key."""
        from crossturn._bridge.clients import Transport

        return Transport(self._desk).client()

    def async_http_client(self) -> httpx2.AsyncClient:
        from crossturn._bridge.clients import Transport

        return Transport(self._desk).async_client()
