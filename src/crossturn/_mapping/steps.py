"""Running a format's reader or writer, and saying whose fault it is when that fails."""

from collections.abc import Iterable
from typing import Any

from crossturn._errors import InputError
from crossturn._json import TOO_DEEP, Json, convert, detach, parse
from crossturn._model.changes import Change
from crossturn._model.echoes import mark_echoes, without_stale_echoes
from crossturn._model.errors import LossError
from crossturn._model.message import Message
from crossturn._model.request import Request
from crossturn._prepare.prepare import prepare, prepare_reply
from crossturn._profile.report import Report
from crossturn._wire.provider import Provider
from crossturn._wire.reader import Reader
from crossturn._wire.shape import Malformed, kind_of

_TEXT = (str, bytes, bytearray)
# What code raises when it is handed a value of the wrong type.
_TYPE_ERRORS = (TypeError, AttributeError, LookupError, ValueError)


def as_body(given: Any) -> Json:
    """A body that is ours to keep: parsed from text, or copied so that nothing made of it aliases the caller's."""
    body = parse(given) if isinstance(given, _TEXT) else detach(given)
    if type(body) is not dict:
        raise InputError(f"expected a JSON object, got {kind_of(body)}", "$")
    return body


def read_request(body: Json, provider: Provider, reader: Reader, model: str | None = None) -> Request:
    """The request, for use at once. One that a user will get goes through `for_keeping` too."""
    try:
        request = provider.read_request(body, reader)
    except Malformed as error:
        raise error.located(body) from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    return request.replace(model=request.model or model, provider=provider.name)


def for_keeping(request: Request, provider: Provider) -> Request:
    return mark_echoes(request, provider.keys.echoes)


def read_reply(body: Json, provider: Provider) -> Message:
    try:
        return read_reply_unlocated(body, provider)
    except Malformed as error:
        raise error.located(body) from None


def read_reply_unlocated(body: Json, provider: Provider) -> Message:
    try:
        return mark_echoes(provider.read_reply(body, provider.reader()), provider.keys.echoes)
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def write_request(
    request: Request, provider: Provider, model: str | None, report: Report, *, may_be_edited: bool = True
) -> Json:
    """The body shares its arguments and schemas with `request`."""
    if model is None and request.provider in (None, provider.name):
        model = request.model
    if model != request.model:
        request = request.replace(model=model)
    try:
        provider = provider.for_model(model)
        if may_be_edited:
            request = without_stale_echoes(request)
        return provider.write_request(prepare(request, provider, report))
    except (*_TYPE_ERRORS, RecursionError) as error:
        blame_input(error, request)
        raise


def write_reply(message: Message, provider: Provider, report: Report) -> Json:
    if not isinstance(message, Message) or message.role != "assistant":
        raise InputError(f"a reply is an assistant Message, got {getattr(message, 'role', type(message).__name__)}")
    try:
        prepared = prepare_reply(without_stale_echoes(message), provider, report)
        return detach(provider.write_reply(prepared))  # type: ignore[no-any-return]
    except (*_TYPE_ERRORS, RecursionError) as error:
        blame_input(error, message)
        raise


def blame_input(error: Exception, value: Request | Message) -> None:
    """Raise InputError if `value` explains `error`. If it does not, the fault is an adapter's, or ours.

    Values do not check the types that they are made with, so they are checked here, once something has gone wrong.
    """
    if isinstance(error, RecursionError):
        raise InputError(TOO_DEEP) from None
    if isinstance(error, Malformed):
        raise InputError(f"a provider's own JSON in a stored value is damaged: {error.key}: {error.reason}") from None
    if isinstance(error, InputError):
        return
    for index, message in enumerate(value.messages if isinstance(value, Request) and value.messages else ()):
        if not isinstance(message, Message):
            raise InputError(f"expected a Message, got {type(message).__name__}", f"$.messages[{index}]") from None
    convert(detach(value), type(value))


def refuse_losses(changes: Iterable[Change]) -> None:
    if losses := [change for change in changes if change.is_loss]:
        raise LossError(losses)
