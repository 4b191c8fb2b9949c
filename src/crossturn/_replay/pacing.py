"""Sends to one model: waits out its rate limits, and tells a failed turn from a run that cannot go on."""

import threading
import time
from collections.abc import Callable
from typing import TypeAlias

from crossturn._model.errors import ProviderError
from crossturn._model.message import Message

OnWait: TypeAlias = Callable[[str, float], object]
"""Is told the model and the seconds."""

WAITS = (1, 2, 4, 8, 16, 32, 60, 60)
"""Seconds before each new try, where the provider names no time. They outlast a limit that counts by the minute."""
LONGEST_WAIT = 15 * 60
MOST_UNSERVED = 5
"""So many turns in a row that the provider did not serve at all end the run."""

_BUSY = ("rate_limit", "overloaded")


class Stopped(Exception):
    """The run is over, and the request was not sent."""


class Pacer:
    """The workers share one for each model, so that all of them hold back when one is told to."""

    def __init__(self, model: str, stop: threading.Event, on_wait: OnWait | None) -> None:
        self._model, self._stop, self._on_wait = model, stop, on_wait
        self._lock = threading.Lock()
        self._resume_at = 0.0
        self._has_answered = False
        self._unserved = 0

    def send(self, request: Callable[[], Message]) -> tuple[Message, float]:
        """The reply, and the seconds that it took."""
        waits = iter(WAITS)
        while True:
            self._wait()
            start = time.monotonic()
            try:
                reply = request()
            except ProviderError as error:
                wait = next(waits, None)
                if wait is None or error.kind not in _BUSY or _is_lasting(error):
                    raise
                self._hold_back(error.retry_after or wait)
            else:
                self._has_answered, self._unserved = True, 0
                return reply, time.monotonic() - start

    def ends_the_run(self, error: ProviderError) -> bool:
        """Count a turn's failure, and say whether the other turns would fail in the same way."""
        if error.kind in ("auth", "not_found"):
            # Once the model has answered, these are about the turn: a file that is gone, or content that is flagged.
            return not (self._has_answered and error.status in (403, 404))
        with self._lock:
            self._unserved = self._unserved + 1 if error.kind in (*_BUSY, "connection") else 0
            return self._unserved >= MOST_UNSERVED or (error.kind == "rate_limit" and _is_lasting(error))

    def _hold_back(self, seconds: float) -> None:
        with self._lock:
            now = time.monotonic()
            is_news = self._resume_at <= now
            self._resume_at = max(self._resume_at, now + seconds)
        if is_news and self._on_wait:
            self._on_wait(self._model, seconds)

    def _wait(self) -> None:
        while not self._stop.is_set():
            if (left := self._resume_at - time.monotonic()) <= 0:
                return
            self._stop.wait(left)
        raise Stopped


def _is_lasting(error: ProviderError) -> bool:
    """An account without credit, or a quota for the day."""
    return not error.retryable or (error.retry_after or 0) > LONGEST_WAIT
