"""A provider that is scripted with neutral messages."""

import threading
from collections import deque
from collections.abc import Callable
from typing import TypeAlias

import httpx

from crossturn._bridge.asked import Answer, Asked
from crossturn._mapping.calls import decode_request
from crossturn._mapping.check import check
from crossturn._model.builders import assistant
from crossturn._model.message import Message
from crossturn._model.request import Request
from crossturn.testing._intercept import Interceptor, with_names_of

Line: TypeAlias = str | Message | int | Callable[[Request], "Line"]


class FakeProvider(Interceptor):
    """Answers any SDK, streamed or not, and refuses what `check` refuses with that provider's own 400.

    A line of the script is a message, its text, an HTTP error status, or a function from the Request to one of those.
    """

    def __init__(self, *script: Line) -> None:
        super().__init__()
        self.requests: list[Request] = []
        """What it has accepted, in order."""
        self._script, self._lock = deque(script), threading.Lock()

    def script(self, *lines: Line) -> None:
        """Add answers."""
        self._script += lines

    def answer(self, asked: Asked, request: httpx.Request) -> Answer:
        if problems := check(asked.body, asked.provider, model=asked.model):
            return asked.error(400, "; ".join(f"{each.path}: {each.reason}" for each in problems))
        received = decode_request(asked.body, asked.provider, model=asked.model)
        with self._lock:
            self.requests.append(received)
            if not self._script:
                self.fail(f"the fake provider's script has no answer for request {len(self.requests)}")
            line = self._script.popleft()
        while callable(line):
            line = line(received)
        if isinstance(line, int):
            return asked.error(line, f"the script asked for status {line}")
        message = assistant(line) if isinstance(line, str) else line
        return asked.reply(with_names_of(received, message.replace(model=message.model or asked.model)))
