"""`crossturn replay`."""

import argparse
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from crossturn._cli.replay_arguments import load_scorer, targets_in
from crossturn._cli.replay_detail import print_requests, print_turns
from crossturn._cli.terminal import note, note_skipped, open_input, progress
from crossturn._errors import CrossturnError, InputError
from crossturn._json import detach, dump_bytes
from crossturn._replay.api import Replay
from crossturn._replay.choosing import Choice, Recording
from crossturn._replay.estimating import estimate
from crossturn._replay.planning import Target, plan
from crossturn._replay.results_file import ResultsFile
from crossturn._replay.running import Runner, target_of
from crossturn._replay.tables import plural
from crossturn._sending.connection import Connection, connect
from crossturn._wire.registry import host_of


def run(arguments: argparse.Namespace) -> int:
    targets = targets_in(arguments.targets)
    files, results = _files(arguments)
    score = load_scorer(arguments.score) if arguments.score else None
    recordings = chain.from_iterable(_recordings(file, name, arguments) for file, name in _names(files).items())
    turns = Choice(arguments.turns, arguments.sample, arguments.seed, arguments.limit).among(recordings)
    if not turns:
        raise InputError(f"there is no assistant turn to replay{' within --turns' if arguments.turns else ''}")
    options = {"max_tokens": arguments.max_tokens} if arguments.max_tokens else {}
    stored = ResultsFile(results)

    if arguments.dry_run:
        served = [
            each._replace(provider=each.provider.at(host_of(each.url or ""))) for each in targets
        ]  # as if connected
        estimates = estimate(plan(turns, served, options, stored), stored.answers, options)
        _print(Replay(estimates=estimates), arguments)
        note(f"{plural(sum(len(each.requests) for each in estimates), 'request')}; nothing was sent")
        return 0

    connections = [_connect(target) for target in targets]
    jobs = plan(turns, [target_of(each) for each in connections], options, stored)
    with progress("replaying", len(jobs)) as advance:
        runner = Runner(connections, stored, options, score, _note_wait)
        replayed = Replay(runner.run(jobs, arguments.jobs, lambda _: advance(1)))
    if arguments.report:  # before printing, which `| head` cuts short
        replayed.write_report(arguments.report)
    _print(replayed, arguments)
    note(f"results are in {results}" + (f", and the report is {arguments.report}" if arguments.report else ""))
    return 1 if any(turn.error for turn in replayed) else 0


def _files(arguments: argparse.Namespace) -> tuple[list[str], str]:
    """The inputs and the results file. A report that could not be written is refused before anything is paid."""
    files = list(dict.fromkeys(arguments.files))
    # On a second run, `*.jsonl` also matches the results of the first.
    for file in [file for file in files if file.endswith(".replay.jsonl") or file == arguments.output]:
        if len(files) > 1:
            files.remove(file)
            note(f"skipped: {file}, which holds results")
    name = "all" if len(files) > 1 else Path(files[0]).stem.lstrip("-") or "stdin"
    results = arguments.output or f"{name}.replay.jsonl"
    if report := arguments.report:
        if os.path.realpath(report) in map(os.path.realpath, (*arguments.files, results)):
            raise InputError(f"the report would overwrite {report!r}")
        if os.path.isdir(report) or not os.access(Path(report).parent, os.W_OK):
            raise InputError(f"cannot write the report to {report!r}: it needs a file's name in a writable folder")
    return files, results


def _names(files: list[str]) -> dict[str, str]:
    """A file's folder is named only where two files need it: results and reports are passed on."""
    uses = Counter(Path(file).name for file in files)
    names = {file: Path(file).name if uses[Path(file).name] == 1 else file for file in files}
    return {file: "stdin" if file == "-" else name for file, name in names.items()}


def _recordings(file: str, name: str, arguments: argparse.Namespace) -> Iterator[Recording]:
    try:
        with open_input(argparse.Namespace(**vars(arguments), file=file)) as contents:
            rest = contents.each()
            first = list(islice(rest, 2))
            for number, found in enumerate(chain(first, rest), 1):
                note_skipped([found])
                yield Recording(f"{name}#{number}" if len(first) > 1 else name, found.request, None)
    except InputError as error:
        if len(arguments.files) > 1:
            raise InputError(f"{name}: {error}") from error
        raise


def _connect(target: Target) -> Connection:
    try:
        return connect(target.provider, model=target.model, base_url=target.url)
    except CrossturnError:
        raise
    except Exception as error:  # each SDK has its own error for a missing key
        raise InputError(f"cannot make a client for {target.provider.name}: {error}") from error


def _note_wait(model: str, seconds: float) -> None:
    note(f"{model} is rate-limited or overloaded; waiting {seconds:.3g} s")


def _print(replayed: Replay, arguments: argparse.Namespace) -> None:
    if arguments.json:
        print(dump_bytes(detach(replayed.estimates or replayed.summaries), indent=2).decode())
        return
    width = shutil.get_terminal_size().columns
    if replayed.estimates:
        print_requests(replayed.estimates, arguments.detail)
    elif arguments.detail:
        print_turns(replayed)
    print(replayed.as_text(width=width, most_tools=None) if arguments.detail else replayed.as_text(width=width))
