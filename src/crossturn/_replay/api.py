"""`replay`, and what it gives."""

import os
from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any

from crossturn._errors import InputError, unknown_name
from crossturn._files.atomic import replacing
from crossturn._model.tool_definitions import Tools, as_tools
from crossturn._replay.choosing import Choice, Conversations, Recording, named, need_count
from crossturn._replay.comparing import ReplayedTurn
from crossturn._replay.estimating import Estimate, estimate
from crossturn._replay.planning import plan
from crossturn._replay.report.page import page
from crossturn._replay.results_file import ResultsFile
from crossturn._replay.running import Runner, target_of
from crossturn._replay.scoring import Scorer
from crossturn._replay.summary import Summary, summarise
from crossturn._replay.tables import estimate_tables, headline, summary_tables
from crossturn._sending.call import CallOptions
from crossturn._sending.connection import Connection


class Replay(list[ReplayedTurn]):
    """Each chosen turn, once for each model. Printing it shows the summary."""

    def __init__(self, turns: Iterable[ReplayedTurn] = (), estimates: Sequence[Estimate] = ()) -> None:
        super().__init__(turns)
        self.estimates = list(estimates)
        """What a dry run gives in place of turns: one for each model."""

    @property
    def summaries(self) -> list[Summary]:
        """One for each model, in the order in which they were given."""
        return summarise(self)

    def write_report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML page that needs no other file and no network."""
        with replacing(path) as file:
            file.writelines(piece.encode(errors="backslashreplace") for piece in page(self))

    def as_text(self, *, width: int = 80, most_tools: int | None = 5) -> str:
        """The summary, or a dry run's estimate."""
        from crossturn._replay.text import as_text  # it needs rich, and nothing else here does

        if self.estimates:
            return as_text(estimate_tables(self.estimates), width)
        tables = summary_tables(self.summaries, self, most_tools) if self else []
        return f"{headline(self)}\n\n{as_text(tables, width)}".strip()

    def __str__(self) -> str:
        return self.as_text()


def replay(
    conversation: Conversations,
    connection: Connection | Iterable[Connection],
    *,
    turns: Container[int] | None = None,
    sample: int | None = None,
    sample_seed: int = 0,
    limit: int | None = None,
    score: Scorer | None = None,
    tools: Tools | None = None,
    concurrency: int = 4,
    results: str | os.PathLike[str] | None = None,
    on_turn: Callable[[ReplayedTurn], object] | None = None,
    dry_run: bool = False,
    **options: Any,
) -> Replay:
    """Ask each model for each assistant turn, given the recorded history before it. `options` go with each call.

    `conversation` is one, several, or a dict of them by name. `turns` holds the numbers to take from each, counted
    from 1; of all those, `sample` takes some at random and `limit` the first. `score(recorded, replayed)` gives a
    number, a dict of numbers, or `None`. Each answer is appended to the JSONL file `results` as it arrives, and a
    later run asks only for the rest. A bad key or model raises ProviderError at once.
    """
    connections = list(connection) if isinstance(connection, Iterable) else [connection]
    if not connections or not all(isinstance(each, Connection) for each in connections):
        raise InputError(f"expected what `connect` gives, or a list of those, got {connection!r:.80}")
    if score is not None and not callable(score):
        raise InputError(f"score is a function of the recorded and the new message, got {score!r:.80}")
    for name in options.keys() - set(CallOptions.__struct_fields__):
        raise unknown_name("option", name, CallOptions.__struct_fields__)
    need_count("concurrency", concurrency)

    given_tools = None if tools is None else as_tools(tools)
    recordings = (Recording(name, request, given_tools) for name, request in named(conversation))
    chosen = Choice(turns, sample, sample_seed, limit).among(recordings)
    stored = ResultsFile(results)
    jobs = plan(chosen, [target_of(each) for each in connections], options, stored)
    if dry_run:
        return Replay(estimates=estimate(jobs, stored.answers, options))
    return Replay(Runner(connections, stored, options, score).run(jobs, concurrency, on_turn))
