"""What a provider would refuse: the same pass as encoding, read for its reasons."""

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
from crossturn._wire.shape import find, render


def check(body: Any, provider: ProviderLike, *, model: str | None = None) -> list[Problem]:
    """Everything in a request body that `provider` is known to refuse, found offline."""
    target, wire = get_provider(provider), as_body(body)
    reader = Reader(target)
    try:
        request = read_request(wire, reader, model)
    except InputError as error:
        return [Problem("malformed", error.path or "$", error.reason, "correct the field")]
    problems = []
    if target.model_key and not request.model:
        problems.append(Problem("model", f"$.{target.model_key}", "the model is missing", "name one"))
    report = Report()
    write_request(request, target, model, report)
    for change, (rule, subject) in zip(report.changes, report.causes, strict=True):
        if rule.refusal:
            in_message = change.message is not None
            path = (
                _locate(change, rule, request, wire, reader.places, target)
                if in_message
                else _locate_setting(subject, wire, target)
            )
            problems.append(Problem(change.code, path, rule.refusal, change.detail))
    return problems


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


def _locate_setting(subject: str | None, body: Json, provider: Provider) -> str:
    """The path of the tool or option whose name begins a change's subject."""
    name = (subject or "").partition(" ")[0].strip("'")
    settings = {key: value for key, value in body.items() if key != provider.messages_key}
    holders = ((*path, name) for path in find(settings, lambda value: isinstance(value, dict) and name in value))
    return render(next(find(settings, lambda value: value == name), ()) or next(holders, ()))


def _locate(change: Change, rule: Rule, request: Request, body: Json, places: list[int], provider: Provider) -> str:
    """The path of the message that a change is about and, where it can be found there, of the value at fault."""
    assert change.message is not None
    place = places[change.message]
    start = (provider.messages_key, place) if place >= 0 else (provider.system_key,)
    holder = body.get(start[0])
    if place >= 0 and not isinstance(holder, list):
        return render(start[:1])
    message = request.messages[change.message]
    culprit = getattr(message if change.block is None else message.content[change.block], rule.field or "", None)
    if culprit is None or holder is None:
        return render(start)
    inside = find(holder[place] if place >= 0 else holder, lambda value: value == culprit)
    return render((*start, *next(inside, ())))
