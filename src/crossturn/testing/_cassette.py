"""Records a test's exchanges with a model, and replays them to any SDK."""

import os
import tempfile
import threading
from pathlib import Path

import httpx
from filelock import FileLock
from msgspec.structs import replace

from crossturn._bridge.asked import Answer, Asked
from crossturn._errors import InputError
from crossturn._files.atomic import replacing
from crossturn._files.cassettes import Exchange, Tape, events_in, read_tape, write_tape
from crossturn._json import digest, parse, parse_object
from crossturn._wire.provider import Provider
from crossturn._wire.registry import host_of, route
from crossturn.testing._fake import FakeProvider
from crossturn.testing._intercept import Interceptor, as_response, forward
from crossturn.testing._matching import body_key
from crossturn.testing._player import Player
from crossturn.testing._scrubbing import Scrubber


class Cassette(Interceptor):
    """Replays the file at `path` or, with `record`, writes it anew: from the network, or from a FakeProvider.

    `source` is the cassette's note of where its answers came from; the default names the hosts. Recording into
    a `shared` file, which other tests use too, replaces only the answers to the requests that are made again.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        record: bool | FakeProvider = False,
        source: str | None = None,
        shared: bool = False,
    ) -> None:
        super().__init__()
        self.path, self._record, self._source, self._shared = Path(path), record, source, shared
        self._scrubber, self._lock = Scrubber(), threading.Lock()
        self._recorded: list[tuple[Exchange, Provider]] = []
        stored = self._read() if not record and self.path.exists() else []
        self._played = Player(list(map(self._as_matched, stored)))

    def _as_matched(self, exchange: Exchange) -> Exchange:
        """Requests are matched in their scrubbed form, and an older recording may hold what is scrubbed today."""
        if routed := route(exchange.url):
            return replace(exchange, request=self._scrubber.request(exchange.request, routed[0]))
        return exchange

    def _read(self) -> list[Exchange]:
        try:
            return read_tape(parse(self.path.read_bytes())).exchanges
        except InputError as error:
            raise InputError(f"{error.reason} (in {self.path})", error.path) from None

    def answer(self, asked: Asked, request: httpx.Request) -> Answer:
        with self._lock:
            named = [*request.headers.multi_items(), *request.url.params.multi_items()]
            self._scrubber.secrets.learn([*named, ("password", request.url.password)])
            if not self._record:
                scrubbed = asked._replace(body=self._scrubber.request(asked.body, asked.provider))
                return self._played.answer(scrubbed) or self.fail(self._miss(scrubbed))
        if isinstance(self._record, FakeProvider):
            live = as_response(self._record.answer(asked, request))
        else:
            live = forward(request)
        with self._lock:
            self._scrubber.secrets.learn(live.headers.multi_items())
            self._recorded.append((_exchange(asked, live), asked.provider))
        headers = {name: value for name, value in live.headers.items() if not name.endswith(("-encoding", "-length"))}
        return Answer(live.status_code, headers, live.content)

    def answer_other(self, request: httpx.Request) -> httpx.Response | httpx.Request:
        # Not recorded: it may well be the request that fetches a token.
        return request if self._record is True else super().answer_other(request)

    def _miss(self, asked: Asked) -> str:
        if not self.path.exists():
            return f"there is no cassette at {self.path}; record it with --crossturn-record"
        return f"{self.path} has no answer to this request; the nearest is:\n{self._played.nearest(asked)}"

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        super().__exit__(kind)
        if not self._recorded or kind is not None:
            return
        # Twice, since a credential that is first seen late may be in an early exchange.
        for exchange, provider in self._recorded:
            self._scrubber.exchange(exchange, provider)
        exchanges = [self._scrubber.exchange(exchange, provider) for exchange, provider in self._recorded]
        if not self._shared:
            self._write(exchanges)
            return
        # Under pytest-xdist, the other tests are in other processes.
        with FileLock(Path(tempfile.gettempdir(), f"crossturn-{digest(str(self.path.resolve()))[:16]}.lock")):
            made = {body_key([each.url, each.request]) for each in exchanges}
            earlier = self._read() if self.path.exists() else []
            self._write([*(each for each in earlier if body_key([each.url, each.request]) not in made), *exchanges])

    def _write(self, exchanges: list[Exchange]) -> None:
        if self._record is True:
            hosts = ", ".join(dict.fromkeys(host_of(each.url) for each in exchanges))
            tape = Tape("recorded", self._source or hosts, exchanges)
        else:
            tape = Tape("written", self._source or "a scripted FakeProvider", exchanges)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path) as file:
            file.write(write_tape(tape))


def _exchange(asked: Asked, live: httpx.Response) -> Exchange:
    if asked.stream and live.status_code == 200:
        return Exchange(asked.url, asked.body, 200, events=events_in(live.content, asked.provider))
    return Exchange(asked.url, asked.body, live.status_code, response=parse_object(live.text) or live.text)
