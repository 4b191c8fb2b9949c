"""Reads those arguments of `crossturn replay` that name something: its models and its scoring function."""

import pkgutil
import runpy
import sys
from collections import defaultdict

from crossturn._errors import InputError
from crossturn._replay.planning import Target
from crossturn._replay.scoring import Scorer
from crossturn._wire.registry import get_provider


def targets_in(flags: list[tuple[str, str]]) -> list[Target]:
    """`--model` and `--base-url` belong to the `--to` before them, or to the first if there is none before."""
    groups: list[dict[str, list[str]]] = [defaultdict(list)]
    for flag, value in flags:
        if flag == "--to" and groups[-1]["--to"]:
            groups.append(defaultdict(list))
        groups[-1][flag].append(value)
    targets = []
    for group in groups:
        provider, urls = get_provider(group["--to"][0]), group["--base-url"]
        if not group["--model"]:
            raise InputError(f"--to {provider.name} needs a --model after it")
        if len(urls) > 1:
            raise InputError(f"--to {provider.name} has two --base-url; repeat --to for each server")
        targets += [Target(provider, model, urls[0] if urls else None) for model in group["--model"]]
    return targets


def load_scorer(reference: str) -> Scorer:
    place, _, name = reference.rpartition(":")
    if not place or not name:
        raise InputError(f"--score takes FILE.py:FUNCTION or MODULE:FUNCTION, got {reference!r}")
    sys.path.append("")  # the current folder, which `python -m` also looks in
    try:
        score = runpy.run_path(place).get(name) if place.endswith(".py") else pkgutil.resolve_name(reference)
    except Exception as error:  # the user's code may raise anything
        raise InputError(f"--score cannot load {reference}: {type(error).__name__}: {error}") from error
    if not callable(score):
        raise InputError(f"--score: {place} has no function {name}")
    scorer: Scorer = score
    return scorer
