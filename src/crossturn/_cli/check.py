"""`crossturn check`."""

import argparse
import json
from collections.abc import Iterator

from crossturn._cli.terminal import note, open_input
from crossturn._errors import InputError
from crossturn._files.harmless import one_line
from crossturn._files.source import Found, reading_as
from crossturn._json import detach
from crossturn._mapping.check import check, check_conversation, malformed
from crossturn._model.changes import Problem
from crossturn._wire.provider import Provider
from crossturn._wire.registry import get_provider


def run(arguments: argparse.Namespace) -> int:
    problems = list(_problems(arguments))
    if arguments.json:
        print(json.dumps([{"conversation": number, **detach(problem)} for number, problem in problems], indent=2))
    else:
        for number, problem in problems:
            print(one_line(f"conversation {number}: " * (problems[-1][0] > 1) + str(problem)))
        note(f"{len(problems) or 'no'} problem{'s' * (len(problems) != 1)}")
    return 1 if problems else 0


def _problems(arguments: argparse.Namespace) -> Iterator[tuple[int, Problem]]:
    given = reading_as(arguments.source).provider
    try:
        with open_input(arguments) as contents:
            for number, found in enumerate(contents.each(), 1):
                yield from ((number, problem) for problem in _check(found, given, arguments.model))
    except InputError as error:
        if not (error.path or "").startswith("$."):  # not a fault in a body, but a file that cannot be read at all
            raise
        yield 1, malformed(error)


def _check(found: Found, given: Provider | None, model: str | None) -> list[Problem]:
    provider = given or found.provider or (found.request.provider and get_provider(found.request.provider))
    if not provider:
        raise InputError("this conversation belongs to no provider; pass --provider")
    if found.body is not None and found.provider and found.provider.format == provider.format:
        return check(found.body, provider, model=model or found.request.model)
    # A transcript ends with the model's answer, which is not sent.
    return [each for each in check_conversation(found.request, provider, model) if each.code != "prefill"]
