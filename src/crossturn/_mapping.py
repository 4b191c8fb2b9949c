"""Wire JSON to neutral values and back: the calls that most users make."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from crossturn._errors import InputError, LossError
from crossturn._json import Json, detach, parse
from crossturn._model.changes import Encoded
from crossturn._model.message import Message
from crossturn._model.request import Conversation, Request, ServerTool, Tool, as_request
from crossturn._prepare.names import OriginalNames
from crossturn._prepare.prepare import prepare, prepare_reply
from crossturn._wire.provider import Provider
from crossturn._wire.reader import Reader
from crossturn._wire.registry import ProviderLike, get_provider
from crossturn._wire.report import Report
from crossturn._wire.shape import SHAPE_ERRORS, explain


def decode_request(body: Any, provider: ProviderLike, *, model: str | None = None) -> Request:
    """The conversation in a request body: a dict or JSON text. `model` is for formats that carry it in the URL."""
    return read_request(as_body(body), Reader(get_provider(provider)), model)


def encode_request(
    conversation: Conversation, provider: ProviderLike, *, model: str | None = None, strict: bool = False
) -> Encoded:
    """A request body for `provider`, and the changes that it took. With `strict`, a loss raises LossError."""
    report = Report()
    body = write_request(as_request(conversation), get_provider(provider), model, report)
    return finish(detach(body), report, strict)


def translate(
    body: Any, source: ProviderLike, target: ProviderLike, *, model: str | None = None, strict: bool = False
) -> Encoded:
    """One provider's request body as another's. `model` is the target's."""
    origin, destination = get_provider(source), get_provider(target)
    reader = Reader(origin, destination)
    request = read_request(as_body(body), reader)
    report = Report(reader.places, (origin.messages_key, origin.system_key))
    return finish(write_request(request, destination, model, report), report, strict)


def decode_response(body: Any, provider: ProviderLike, *, tools: Iterable[Tool | ServerTool] = ()) -> Message:
    """The reply in a dict, JSON text or the SDK's object. Give `tools` to get renamed ones back under your names."""
    source = get_provider(provider)
    message = read_reply(as_body(body), source)
    return OriginalNames(tools, source).message(message) if tools else message


def encode_response(message: Message, provider: ProviderLike, *, strict: bool = False) -> Encoded:
    """An assistant message as the reply body that `provider` would send."""
    report = Report()
    return finish(write_reply(message, get_provider(provider), report), report, strict)


def as_body(given: Any) -> Json:
    """A body that is ours to keep: parsed from text, or copied so that nothing made of it aliases the caller's."""
    body = parse(given) if isinstance(given, str | bytes | bytearray) else detach(given)
    if type(body) is not dict:
        raise InputError(f"expected a JSON object, got {type(body).__name__}", "$")
    return body


def read_request(body: Json, reader: Reader, model: str | None = None) -> Request:
    try:
        request = reader.provider.read_request(body, reader)
    except SHAPE_ERRORS as error:
        raise (explained := explain(error, body)) from explained.__cause__
    return replace(request, model=request.model or model, provider=reader.issuer)


def read_reply(body: Json, provider: Provider) -> Message:
    try:
        return provider.read_reply(body, Reader(provider))
    except SHAPE_ERRORS as error:
        raise (explained := explain(error, body)) from explained.__cause__


def write_request(request: Request, provider: Provider, model: str | None, report: Report) -> Json:
    """The body shares its arguments and schemas with `request`."""
    if model is None and request.provider in (None, provider.name):
        model = request.model
    try:
        provider = provider.for_model(model)
        return provider.write_request(prepare(replace(request, model=model), provider, report))
    except SHAPE_ERRORS as error:
        root = "$" if report.message is None else f"$.messages[{report.message}]"
        raise (explained := explain(error, None, root)) from explained.__cause__


def write_reply(message: Message, provider: Provider, report: Report) -> Json:
    if not isinstance(message, Message) or message.role != "assistant":
        raise InputError(f"a reply is an assistant Message, got {getattr(message, 'role', type(message).__name__)}")
    try:
        return detach(provider.write_reply(prepare_reply(message, provider, report)))  # type: ignore[no-any-return]
    except SHAPE_ERRORS as error:
        raise (explained := explain(error, None)) from explained.__cause__


def finish(body: Json, report: Report, strict: bool) -> Encoded:
    if strict and (losses := [change for change in report.changes if change.is_loss]):
        raise LossError(losses)
    return Encoded(body, report.changes)
