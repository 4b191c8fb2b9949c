"""What the commands share: their input, and output that content cannot turn into terminal commands."""

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

from crossturn._files.harmless import one_line
from crossturn._files.loading import Contents, open_file
from crossturn._files.source import Found, reading_as
from crossturn._model.message import Usage


def note(text: str) -> None:
    print(one_line(text), file=sys.stderr)


def note_skipped(conversations: Iterable[Found]) -> None:
    for found in conversations:
        for skipped in found.skipped:
            note(f"skipped: {skipped}")


def tokens(usage: Usage) -> str:
    return f"{usage.input_tokens:,} in, {usage.output_tokens:,} out"


def open_input(arguments: argparse.Namespace) -> AbstractContextManager[Contents]:
    source = sys.stdin.buffer if arguments.file == "-" else arguments.file
    return open_file(source, reading_as(arguments.source, arguments.full_history))


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[int], object]]:
    """A function that advances a progress bar, which only a terminal is shown."""
    if not sys.stderr.isatty():
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda amount: bar.advance(task, amount)
