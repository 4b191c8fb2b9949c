"""Records a test's HTTP exchanges, and replays them. A model's answers go to any SDK."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, Self

import httpx
from filelock import FileLock

from crossturn._bridge.model_request import ModelRequest
from crossturn._errors import InputError
from crossturn._files.atomic import replacing
from crossturn._files.cassettes import Exchange, Tape, read_tape, write_tape
from crossturn._files.repeats import Items
from crossturn._json import digest, parse
from crossturn._wire.registry import host_of
from crossturn.testing._fake import FakeProvider
from crossturn.testing._intercept import Interceptor, asked_in
from crossturn.testing._other_calls import OtherScrubber, described, granted_credential
from crossturn.testing._playback import as_asked, as_recorded, provider_of
from crossturn.testing._player import Call, Player, loosely
from crossturn.testing._recorder import Recorder
from crossturn.testing._scrubbing import Scrubber
from crossturn.testing._traffic import PlayedAnswer, Tap, Verdict

_AND_MORE = ", and later recordings"


class Cassette(Interceptor):
    """Replays the file at `path` or, with `record`, writes it anew: from the network, or from a FakeProvider.

    With `record="missing"`, it replays what it has, and adds the rest from the network. `normalize` is applied to each
    text of a request, recorded or new, before they are compared. `keep_headers` names more response headers to store.
    `source` is the cassette's note of where its answers came from; the default names the hosts. Recording into
    a `shared` file, which other tests use too, replaces only the answers to the requests that are made again.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        record: bool | Literal["missing"] | FakeProvider = False,
        normalize: Callable[[str], str] | None = None,
        keep_headers: Iterable[str] = (),
        source: str | None = None,
        shared: bool = False,
    ) -> None:
        super().__init__()
        if record not in (True, False, None, "missing") and not isinstance(record, FakeProvider):
            raise InputError(f'record is True, False, "missing" or a FakeProvider, got {record!r:.80}')
        if normalize is not None and not callable(normalize):
            raise InputError(f"normalize is a function from a text to a text, got {normalize!r:.80}")
        if isinstance(record, FakeProvider):
            self.failures = record.failures
        self.path, self._record, self._source, self._shared = Path(path), record, source, shared
        self._scrubber, self._lock = Scrubber(), threading.Lock()
        self._recorder = Recorder(self._scrubber, [keep_headers] if isinstance(keep_headers, str) else keep_headers)
        self._plays = not record or record == "missing"
        self._tape = self._read() if self._plays else None
        stored, items = self._tape.exchanges if self._tape else [], Items()
        # Requests are matched in their scrubbed form, and an older recording may hold what is scrubbed today.
        scrubbed = [each.with_body(items.shared(each.body)) for each in map(self._scrubbed, stored)]
        self._player = Player(scrubbed, normalize and self._guarded(normalize))
        self._hosts = {host_of(loosely(each.url)) for each in stored}

    @property
    def unused(self) -> list[str]:
        """The recorded exchanges that nothing has asked for so far."""
        return list(self._player.unused().values())

    def _read(self) -> Tape | None:
        try:
            return read_tape(parse(self.path.read_bytes())) if self.path.exists() else None
        except InputError as error:
            raise InputError(f"{error.reason} (in {self.path})", error.path) from None

    def _scrubbed(self, exchange: Exchange) -> Exchange:
        if exchange.method:
            return OtherScrubber(self._scrubber.secrets).request(exchange)
        return exchange.with_body(self._scrubber.request(exchange.request, provider_of(exchange)[0]))

    def _guarded(self, normalize: Callable[[str], str]) -> Callable[[str], str]:
        def normalized(text: str) -> str:
            try:
                result = normalize(text)
            except Exception as error:
                self.fail(f"normalize raised {error!r} for {text!r:.80}")
            if not isinstance(result, str):
                self.fail(f"normalize has to return a text, and returned {result!r:.80} for {text!r:.80}")
            return result

        return normalized

    def __enter__(self) -> Self:
        super().__enter__()
        if find_spec("requests"):
            from crossturn.testing._clients import for_urllib3

            self._patches.enter_context(for_urllib3.hooked_requests(self._dispatch_requests))
        return self

    def _dispatch_requests(self, request: httpx.Request) -> Verdict:
        """Tokenizers download with `requests` wherever their cache is empty, which recording cannot foresee."""
        is_known = host_of(loosely(str(request.url))) in self._hosts or _to_model(request)
        is_too_old = self._tape is not None and self._tape.version == 1  # it could not record these
        if isinstance(self._record, FakeProvider) or (not self._record and (is_too_old or not is_known)):
            return self._routed(request) or Tap()
        return self.dispatch(request)

    def respond(self, request: httpx.Request) -> Verdict:
        asked = _to_model(request)
        exchange = Exchange(asked.url, asked.body, 200) if asked else described(request)
        with self._lock:
            # In another service's query, a name such as `keyword` or `author` is no sign of a secret.
            named = [*request.headers.multi_items(), *(request.url.params.multi_items() if asked else ())]
            self._scrubber.secrets.learn([*named, ("password", request.url.password)])
            if self._plays and (verdict := self._played(exchange, asked)):
                return verdict
            tap = self._recorder.begin(exchange, asked)
        if not isinstance(self._record, FakeProvider):
            return tap
        verdict = self._record.dispatch(request)
        if not isinstance(verdict, PlayedAnswer):
            return tap
        tap.begin(verdict.status, verdict.headers)
        return verdict._replace(tap=tap)

    def _played(self, exchange: Exchange, asked: ModelRequest | None) -> Verdict | None:
        call = self._player.call(self._scrubbed(exchange))
        found = self._player.answer(call)
        if found is None:
            return None if self._record else self.fail(self._miss(call))
        if asked:
            return as_asked(found, asked)
        if self._record and granted_credential(found):  # what is missing may need a real one
            return self._recorder.begin(exchange, None, is_kept=False)
        return as_recorded(found)

    def _miss(self, call: Call) -> str:
        if not self.path.exists():
            return f"there is no cassette at {self.path}; record it with --crossturn-record"
        return (
            f"{self.path} has no answer to {call}; add one with --crossturn-record-missing. The nearest is:\n"
            f"{self._player.nearest(call)}"
        )

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        super().__exit__(kind)
        if kind is not None or not (exchanges := self._recorder.exchanges()):
            return
        merges = self._shared or self._plays
        with self._file_lock() if merges else nullcontext():
            tape = self._tape_of(exchanges, self._read() if merges else None)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self.path) as file:
                file.write(write_tape(tape))

    def _file_lock(self) -> AbstractContextManager[object]:
        """Under pytest-xdist, the other tests are in other processes."""
        return FileLock(Path(tempfile.gettempdir(), f"crossturn-{digest(str(self.path.resolve()))[:16]}.lock"))

    def _tape_of(self, exchanges: list[Exchange], earlier: Tape | None) -> Tape:
        kept: list[Exchange] = []
        if earlier is not None:
            made = {(call.format, call.key) for call in map(self._player.call, exchanges)}
            kept = [
                call.exchange
                for call in map(self._player.call, earlier.exchanges)
                if (call.format, call.key) not in made
            ]
        exchanges = [*kept, *exchanges]
        if isinstance(self._record, FakeProvider):
            return Tape("written", self._source or "a scripted FakeProvider", exchanges)
        if kept and earlier and earlier.origin == "written":
            return Tape("written", self._source or f"{earlier.source.removesuffix(_AND_MORE)}{_AND_MORE}", exchanges)
        hosts = ", ".join(dict.fromkeys(host_of(each.url) for each in exchanges))
        return Tape("recorded", self._source or hosts, exchanges)


def _to_model(request: httpx.Request) -> ModelRequest | None:
    with suppress(InputError):  # another service, at a path such as `/responses`
        return asked_in(request)
    return None
