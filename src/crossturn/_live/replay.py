"""Puts each turn of a recorded conversation to another model, and compares. No tool is run."""

import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from itertools import pairwise
from typing import IO, Any, NamedTuple, Unpack

from msgspec.structs import replace

from crossturn._errors import InputError
from crossturn._files.storage import convert, to_document
from crossturn._json import detach, digest, dump_bytes, parse_object
from crossturn._live.call import CallOptions
from crossturn._live.connection import Connection
from crossturn._model.message import Message
from crossturn._model.request import Conversation, Request, as_request
from crossturn._model.residue import Value
from crossturn._prepare.tools import stub_tools


class ReplayedTurn(Value, frozen=True):
    """A recorded assistant turn, and what another model said in its place."""

    index: int
    """The turn's position in the conversation's messages."""
    recorded: Message
    replayed: Message | None = None
    error: str | None = None
    """Why there is no `replayed`. A resumed run tries such a turn again."""

    @property
    def same_tools(self) -> bool:
        """Whether both called the same tools, as often, in any order."""
        return self._agree(lambda call: call.name)

    @property
    def same_arguments(self) -> bool:
        return self._agree(lambda call: (call.name, json.dumps(call.arguments, sort_keys=True)))

    def _agree(self, key: Callable[[Any], Any]) -> bool:
        both = (self.recorded, self.replayed)
        recorded, replayed = (each and sorted(map(key, each.tool_calls)) for each in both)
        return recorded == replayed


class Pending(NamedTuple):
    position: int
    key: str
    """Stands for the model, the settings and the history: a result with this key is already paid for."""


def replayable(request: Request) -> Request:
    """A transcript often lacks its tool definitions. The calls in it tell their names and arguments."""
    return request if request.tools else replace(request, tools=stub_tools(request.messages))


def positions_of(request: Request) -> list[int]:
    """Where each turn that a model was asked for begins."""
    pairs = enumerate(pairwise(request.messages), 1)
    return [at for at, (before, each) in pairs if each.role == "assistant" != before.role and not each.injected]


def history_before(request: Request, position: int) -> Request:
    return replace(request, messages=request.messages[:position])


def _turns_of(request: Request, *target: Any) -> Iterator[Pending]:
    key, positions = digest(detach([target, request.tools, request.options])), set(positions_of(request))
    for index, message in enumerate(request.messages):
        if index in positions:
            yield Pending(index, key[:24])
        key = digest([key, detach(message)])


def finished_turns(results: str | os.PathLike[str] | None) -> dict[str, Message]:
    """The replies that an earlier run wrote, by key. A line that it was cut off in is passed over."""
    if results is None or not os.path.exists(results):
        return {}
    with open(results, encoding="utf-8-sig", errors="replace") as lines:
        rows = [(parse_object(line), line) for line in lines if line.strip()]
    if any("key" not in row if row else not '{"key": '.startswith(line.rstrip()[:8]) for row, line in rows):
        raise InputError(f"{os.fspath(results)!r} is not a file of replay results, and is left alone")
    return {row["key"]: convert(row["replayed"], Message) for row, _ in rows if row and row.get("replayed")}


def replay(
    conversation: Conversation,
    connection: Connection,
    *,
    concurrency: int = 4,
    results: str | os.PathLike[str] | None = None,
    on_turn: Callable[[ReplayedTurn], object] | None = None,
    **options: Unpack[CallOptions],
) -> list[ReplayedTurn]:
    """Ask `connection` for each assistant turn, given the recorded history before it.

    Each answer is appended to the JSONL file `results` as it arrives, and a later run asks only for the rest.
    """
    return replay_all([conversation], connection, concurrency, results, on_turn, options)


def replay_all(
    conversations: Iterable[Conversation],
    connection: Connection,
    concurrency: int,
    results: str | os.PathLike[str] | None,
    on_turn: Callable[[ReplayedTurn], object] | None,
    options: CallOptions,
) -> list[ReplayedTurn]:
    """One conversation after another, with the results file read once for them all."""
    from concurrent.futures import ThreadPoolExecutor, as_completed

    if concurrency < 1:
        raise InputError(f"concurrency must be at least 1, got {concurrency}")
    requests = [replayable(as_request(each)) for each in conversations]
    finished, lock = finished_turns(results), threading.Lock()
    if "tools" in options:
        tools = tuple(options.pop("tools"))
        requests = [replace(each, tools=tools) for each in requests]

    def ask(request: Request, turn: Pending, log: IO[bytes] | None) -> ReplayedTurn:
        done = ReplayedTurn(turn.position, request.messages[turn.position], finished.get(turn.key))
        if done.replayed is not None:
            return done
        try:
            finished[turn.key] = connection.send(history_before(request, turn.position), **options)
            done = replace(done, replayed=finished[turn.key])
        except InputError:
            raise
        except Exception as error:  # each SDK has its own errors, and one turn's should not cost the others
            done = replace(done, error=f"{type(error).__name__}: {error}")
        if log:
            with lock:  # written by the worker, so that an interrupt cannot lose an answer that is on its way
                log.write(dump_bytes(_row(turn, done, connection)) + b"\n")
                log.flush()
        return done

    replayed: list[ReplayedTurn] = []
    with _appending(results) if results else nullcontext() as log:
        pool = ThreadPoolExecutor(concurrency)
        try:
            for request in requests:
                turns = _turns_of(request, connection.provider.name, connection.model, sorted(options.items()))
                futures = [pool.submit(ask, request, turn, log) for turn in turns]
                for future in as_completed(futures):
                    done = future.result()
                    if on_turn:
                        on_turn(done)
                replayed += [future.result() for future in futures]
        finally:
            pool.shutdown(cancel_futures=True)
    return replayed


def _appending(path: str | os.PathLike[str]) -> IO[bytes]:
    log = open(path, "a+b")  # noqa: SIM115 (the caller closes it)
    log.seek(max(log.tell() - 1, 0))
    if log.read(1) not in (b"", b"\n"):  # the last run was cut off in mid-line
        log.write(b"\n")
    return log


def _row(turn: Pending, done: ReplayedTurn, connection: Connection) -> dict[str, Any]:
    recorded, *replayed = to_document(each for each in (done.recorded, done.replayed) if each)["messages"]
    outcome = {"replayed": replayed[0]} if replayed else {"error": done.error}
    compared = {"same_tools": done.same_tools, "same_arguments": done.same_arguments}
    target = {"provider": connection.provider.name, "model": connection.model}
    return {"key": turn.key, "index": turn.position, **target, **compared, "recorded": recorded, **outcome}
