"""What a provider would refuse: the same pass as encoding, read for its reasons."""

from functools import cached_property
from typing import Any

from crossturn._errors import InputError
from crossturn._json import Json
from crossturn._mapping import as_body, read_request, write_request
from crossturn._model.changes import Change, Problem
from crossturn._model.request import Request
from crossturn._prepare.rules import MAX_TOKENS
from crossturn._wire.provider import Provider
from crossturn._wire.reader import Reader
from crossturn._wire.registry import ProviderLike, get_provider
from crossturn._wire.report import Report, Rule
from crossturn._wire.shape import Path, render, walk


def check(body: Any, provider: ProviderLike, *, model: str | None = None) -> list[Problem]:
    """Everything in a request body that `provider` is known to refuse, found offline."""
    target, wire = get_provider(provider), as_body(body)
    reader = Reader(target)
    try:
        request = read_request(wire, reader, model)
    except InputError as error:
        return [malformed(error)]
    problems = []
    if target.model_key and not request.model:
        problems.append(Problem("model", f"$.{target.model_key}", "the model is missing", "name one"))
    report = Report()
    write_request(request, target, model, report)
    locator = _Locator(wire, request, reader, target)
    for change, (rule, subject) in zip(report.changes, report.causes, strict=True):
        if rule.refusal:
            problems.append(Problem(change.code, locator.path(change, rule, subject), rule.refusal, change.detail))
    return problems


def malformed(error: InputError) -> Problem:
    return Problem("malformed", error.path or "$", error.reason, "correct the field")


def check_conversation(request: Request, provider: Provider, model: str | None) -> list[Problem]:
    """What `provider` would refuse if the conversation were sent without repairs. Paths count its messages."""
    report = Report(list(range(len(request.messages))), ("messages", ""))
    write_request(request, provider, model, report)
    # A conversation that never was a request has no output limit to blame.
    found = (
        (change, rule)
        for change, (rule, _) in zip(report.changes, report.causes, strict=True)
        if rule is not MAX_TOKENS
    )
    return [
        Problem(change.code, change.path or "$", rule.refusal, change.detail) for change, rule in found if rule.refusal
    ]


class _Locator:
    """Finds in a wire body the values that rules objected to in its neutral form."""

    def __init__(self, body: Json, request: Request, reader: Reader, provider: Provider) -> None:
        self.body, self.messages, self.places, self.provider = body, request.messages, reader.places, provider
        self._texts: dict[Path, dict[str, Path]] = {}

    def path(self, change: Change, rule: Rule, subject: str | None) -> str:
        if change.message is None:  # the subject begins with the name of a tool or an option
            return render(self._settings.get((subject or "").partition(" ")[0].strip("'"), ()))
        place, key = self.places[change.message], self.provider.messages_key
        start = (key, place) if place >= 0 else (self.provider.system_key,)
        holder = self.body.get(start[0])
        if place >= 0:
            if not isinstance(holder, list):
                return render(start[:1])
            holder = holder[place]
        if start not in self._texts:
            self._texts[start] = _first_paths(holder)
        message = self.messages[change.message]
        culprit = getattr(message if change.block is None else message.content[change.block], rule.field or "", None)
        return render((*start, *self._texts[start].get(culprit, ()))) if isinstance(culprit, str) else render(start)

    @cached_property
    def _settings(self) -> dict[str, Path]:
        settings = {key: value for key, value in self.body.items() if key != self.provider.messages_key}
        keys = {path[-1]: path for path, _ in reversed(list(walk(settings))) if path and isinstance(path[-1], str)}
        return keys | _first_paths(settings)


def _first_paths(root: Any) -> dict[str, Path]:
    """Where each string first stands."""
    return {value: path for path, value in reversed(list(walk(root))) if isinstance(value, str)}
