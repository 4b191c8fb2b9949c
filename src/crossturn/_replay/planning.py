"""Pairs each chosen turn with each model, under the key by which its answer is stored."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from crossturn._errors import InputError
from crossturn._json import detach, digest
from crossturn._model.answers import is_type, schema_of
from crossturn._replay.choosing import Recording, Turn
from crossturn._replay.results_file import ResultsFile, likeness
from crossturn._wire.origin import without_lost_prefix
from crossturn._wire.provider import Provider


class Target(NamedTuple):
    """A model to replay with. It needs no client, so neither does an estimate."""

    provider: Provider
    model: str
    url: str | None = None

    @property
    def identity(self) -> tuple[str, str]:
        return self.provider.name, self.model


class Job(NamedTuple):
    turn: Turn
    target: Target
    key: str
    """Stands for the model, the settings and the history: a result with this key is already paid for."""


def plan(turns: Sequence[Turn], targets: Sequence[Target], options: dict[str, Any], results: ResultsFile) -> list[Job]:
    """Turn by turn, and not model by model: a model that cannot be used shows before much is spent on the others."""
    identities = [target.identity for target in targets]
    for provider, model in identities:
        if identities.count((provider, model)) > 1:
            raise InputError(f"{model} at {provider} is given twice, and its results could not be told apart")
    keys: dict[tuple[Recording, tuple[str, str], int], str] = {}
    old_keys = []
    for recording in dict.fromkeys(turn.recording for turn in turns):
        for identity in identities:
            for position, key, has_residue in _keys(recording, [*identity, _settings(options)]):
                keys[recording, identity, position] = key
                if has_residue and results.has_version_1_rows:
                    old_keys.append((key, likeness(*identity, position, recording.request.messages[position])))
    results.adopt_version_1_rows(old_keys)
    return [Job(turn, each, keys[turn.recording, each.identity, turn.position]) for turn in turns for each in targets]


def _settings(options: dict[str, Any]) -> list[tuple[str, Any]]:
    """The options that have a say in the answer."""
    settings = {name: value for name, value in options.items() if name != "timeout"}
    if (schema := settings.get("response_schema")) is not None and is_type(schema):
        settings["response_schema"] = schema_of(schema)
    return sorted(settings.items())


def _keys(recording: Recording, asked: object) -> Iterator[tuple[int, str, bool]]:
    """For each turn its position, its key, and whether its history has residue, which versions store differently."""
    request, positions = recording.request, {turn.position for turn in recording.turns()}
    key = digest(detach([asked, recording.tools, request.options]))
    has_residue = request.residue is not None or any(tool.residue for tool in recording.tools)
    for index, message in enumerate(map(without_lost_prefix, request.messages)):  # older results have no such note
        if index in positions:
            yield index, key[:24], has_residue
        key = digest([key, detach(message.replace(changes=()))])
        has_residue = has_residue or any(getattr(each, "residue", None) for each in (message, *message.content))
