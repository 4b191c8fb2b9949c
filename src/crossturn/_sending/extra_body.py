"""Laying a caller's own keys over an encoded body."""

from typing import Any

from crossturn._errors import InputError
from crossturn._json import Json, detach
from crossturn._mapping.calls import decode_request, encode_request
from crossturn._mapping.check import check
from crossturn._mapping.steps import write_request
from crossturn._model.changes import Change, Encoded
from crossturn._model.request import Request
from crossturn._profile import rules
from crossturn._profile.report import Report
from crossturn._wire.provider import Provider


def encode_with_extra(request: Request, extra: Json, provider: Provider, model: str, may_be_edited: bool) -> Encoded:
    """The extra keys may not go with the rest, so the merged body is repaired as the provider's own would be.

    The body shares its arguments and schemas with `request`, so a transport must not change it.
    """
    own = Report()
    body, changes = write_request(request, provider, model, own, may_be_edited=may_be_edited), own.changes
    if not extra:
        return Encoded(body, changes)
    if not isinstance(extra, dict):
        raise InputError(f"extra_body is a dict, got {type(extra).__name__}")
    report = Report()
    merged = _merged(body, detach(extra), provider.keys.aliases, report)
    has_default_limit = any(change.code == rules.MAX_TOKENS.code for change in changes)
    merged, repairs = _repaired(merged, body if has_default_limit else None, provider, model)
    already = {problem.code for problem in check(body, provider, model=model)}
    for problem in check(merged, provider, model=model):
        if problem.code not in already:
            raise InputError(
                f"with extra_body, {provider.name} would refuse the request: {problem.reason}", problem.path
            )
    if any(change.code == rules.MAX_TOKENS.code for change in repairs):
        changes = [change for change in changes if change.code != rules.MAX_TOKENS.code]
    return Encoded(merged, [*changes, *report.changes, *repairs])


def _merged(ours: Json, extra: Json, aliases: dict[str, str], report: Report) -> Json:
    merged = dict(ours)
    for key, value in extra.items():
        if key not in ours and aliases.get(key) in ours:
            earlier = merged.pop(aliases[key], None)
        else:
            earlier = merged.get(key)
        if _are_one_object(earlier, value):
            value = _merged(earlier, value, aliases, report)
        elif isinstance(earlier, list) and any(
            entry not in value if isinstance(value, list) else True for entry in earlier
        ):
            report.add(rules.OVERRIDDEN, key)
        merged[key] = value
    return merged


def _are_one_object(ours: Any, extra: Any) -> bool:
    """An object of another type is another thing: `disabled` thinking has no use for the budget of `enabled`."""
    return (
        isinstance(ours, dict)
        and isinstance(extra, dict)
        and extra.get("type", ours.get("type")) == ours.get("type", extra.get("type"))
    )


def _repaired(
    merged: Json, with_default_limit: Json | None, provider: Provider, model: str
) -> tuple[Json, list[Change]]:
    try:
        request = decode_request(merged, provider, model=model)
    except InputError as error:
        raise InputError(f"with extra_body, the request is malformed: {error.reason}", error.path) from None
    if with_default_limit is not None:  # it was chosen without knowing of a thinking budget among the extra keys
        if request.options.max_tokens == decode_request(with_default_limit, provider).options.max_tokens:
            request = request.replace(options=request.options.replace(max_tokens=None))
    body, changes = encode_request(request, provider, model=model)
    # These count the messages of the body, which are not the caller's.
    return body, [change.replace(message=None, block=None) for change in changes if change.action != "keep"]
