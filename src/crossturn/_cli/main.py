"""Parses the command line, and turns every failure into one line and an exit status."""

import argparse
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import NoReturn

from crossturn._cli.terminal import note
from crossturn._errors import CrossturnError
from crossturn._model.errors import LossError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        note(f"{self.prog}: {message}")
        raise SystemExit(2)


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a number from 1 up, got {text!r}")
    return int(text)


class _Ranges:
    """Numbers as a print dialog takes them: `3`, `5-20`, `10-`, or several of those with commas."""

    def __init__(self, text: str) -> None:
        self._ranges = []
        for part in text.split(","):
            first, dash, last = part.strip().partition("-")
            end = _positive(last) if last else sys.maxsize if dash else _positive(first)
            self._ranges.append(range(_positive(first), end + 1))
            if not self._ranges[-1]:
                raise argparse.ArgumentTypeError(f"the range {part!r} ends before it begins")

    def __contains__(self, number: object) -> bool:
        return any(number in each for each in self._ranges)


class _InOrder(argparse.Action):
    """Gathers several flags in one list, since their order says which belong together."""

    def __call__(self, parser: object, namespace: argparse.Namespace, value: object, flag: object = None) -> None:
        setattr(namespace, self.dest, [*(getattr(namespace, self.dest) or ()), (self.option_strings[0], value)])


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="crossturn", description="Translate, read, check and replay LLM conversations.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *source_flags: str, many: bool = False) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        if source_flags:
            kinds = "a body, transcript or recording; - for standard input"
            sub.add_argument("files" if many else "file", nargs="+" if many else None, metavar="FILE", help=kinds)
            sub.add_argument(
                *source_flags, dest="source", metavar="NAME", help="a provider or a kind of file (default: detected)"
            )
            sub.add_argument("--full-history", action="store_true", help="reach back past a transcript's compactions")
        return sub

    translate = command("translate", "write a conversation as another provider's request", "--from")
    translate.add_argument("--to", required=True, metavar="PROVIDER")
    translate.add_argument("--model", help="the target's model")
    translate.add_argument("--strict", action="store_true", help="fail if anything would be lost")
    translate.add_argument(
        "-o", "--output", metavar="FILE", help="write here, all at once, instead of to standard output"
    )
    translate.add_argument("--jobs", type=_positive, default=1, metavar="N", help="processes for a JSONL file")
    translate.add_argument("--skip-bad", action="store_true", help="name a JSONL file's bad lines and go on")

    show = command("show", "print a conversation for reading", "--from")
    show.add_argument("--all", action="store_true", help="include reminders and injected messages")

    check = command(
        "check", "list what a provider would refuse; the status is 1 if there is anything", "--provider", "--from"
    )
    check.add_argument("--model", help="for formats that carry it in the URL")
    check.add_argument("--json", action="store_true")

    command("providers", "list the providers and the media that each takes").add_argument("--json", action="store_true")

    serve = command("serve", "answer clients of any format with one provider's model")
    serve.add_argument("--to", required=True, metavar="PROVIDER")
    serve.add_argument("--model", required=True)
    serve.add_argument("--base-url", metavar="URL")
    serve.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    serve.add_argument("--port", type=int, default=8787, help="0 takes any free one (default: 8787)")
    serve.add_argument("--memory", type=_positive, metavar="MIB", help="the bound on what it remembers (default: 128)")
    serve.add_argument("--strict", action="store_true", help="refuse a request that would lose something")

    _add_replay_arguments(
        command("replay", "put each assistant turn to other models, and compare", "--from", many=True)
    )
    return parser


def _add_replay_arguments(replay: argparse.ArgumentParser) -> None:
    add = replay.add_argument_group(
        "models", "Repeat --model for more models, and --to for more providers."
    ).add_argument
    add("--to", required=True, action=_InOrder, dest="targets", metavar="PROVIDER")
    add("--model", required=True, action=_InOrder, dest="targets", metavar="MODEL", help="at the --to before it")
    add("--base-url", action=_InOrder, dest="targets", metavar="URL", help="for the --to before it")
    add("--max-tokens", type=_positive, metavar="N", help="the limit for each answer")
    add("--jobs", "--concurrency", type=_positive, default=4, metavar="N", help="requests at a time (default: 4)")
    add("--dry-run", action="store_true", help="estimate the tokens and the cost, and send nothing")

    add = replay.add_argument_group("turns").add_argument
    add("--turns", type=_Ranges, metavar="RANGES", help="of each conversation, from 1, such as 5-20 or 1,4,10-")
    add("--sample", type=_positive, metavar="N", help="replay N turns, chosen at random")
    add("--seed", type=int, default=0, metavar="N", help="for --sample (default: 0)")
    add("--limit", type=_positive, metavar="N", help="replay only the first N turns")

    add = replay.add_argument_group("results").add_argument
    add("-o", "--output", metavar="FILE", help="JSONL results, which a second run resumes (default: NAME.replay.jsonl)")
    add("--report", metavar="FILE.html", help="write a page with the summary and the turns side by side")
    add("--score", metavar="FILE.py:NAME", help="a function of the recorded and the new message; also MODULE:NAME")
    add("--detail", action="store_true", help="also print every turn and every tool")
    add("--json", action="store_true", help="print the summary as JSON")


@contextmanager
def _cleaning_up_on_signals() -> Iterator[None]:
    """Python dies of SIGTERM and SIGHUP at once. As an exception, they first remove drafts and end workers."""

    def stop(number: int, frame: object) -> NoReturn:
        raise SystemExit(128 + number)

    numbers = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]  # `nohup` ignores one
    for number in fatal:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _cleaning_up_on_signals():
            status: int = import_module(f"crossturn._cli.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has gone, as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (CrossturnError, OSError) as error:
        note(f"crossturn: {error}")
        return 1 if isinstance(error, LossError) else 2
    return status
