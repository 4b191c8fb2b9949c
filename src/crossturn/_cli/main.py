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


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="crossturn", description="Translate, read, check and replay LLM conversations.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *source_flags: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        if source_flags:
            sub.add_argument("file", metavar="FILE", help="a body, transcript or recording; - for standard input")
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
    serve.add_argument("--strict", action="store_true", help="refuse a request that would lose something")

    replay = command("replay", "put each assistant turn to another model, and compare", "--from")
    replay.add_argument("--to", required=True, metavar="PROVIDER")
    replay.add_argument("--model", required=True)
    replay.add_argument("--base-url", metavar="URL")
    replay.add_argument("--max-tokens", type=_positive, metavar="N")
    replay.add_argument(
        "--jobs", "--concurrency", type=_positive, default=4, metavar="N", help="requests at a time (default: 4)"
    )
    replay.add_argument(
        "-o", "--output", metavar="FILE", help="JSONL results, which a second run resumes (default: NAME.replay.jsonl)"
    )
    replay.add_argument("--dry-run", action="store_true", help="list the requests and send none")
    return parser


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
