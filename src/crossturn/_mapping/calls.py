"""Wire JSON to neutral values and back: the calls that most users make."""

from typing import Any

from crossturn._json import detach
from crossturn._mapping.locating import with_message_paths
from crossturn._mapping.steps import (
    as_body,
    for_keeping,
    read_reply,
    read_request,
    refuse_losses,
    write_reply,
    write_request,
)
from crossturn._model.changes import Encoded
from crossturn._model.message import Message
from crossturn._model.request import Conversation, Request, as_request
from crossturn._model.tool_definitions import Tools, as_tools
from crossturn._prepare.declared_forms import DeclaredForms
from crossturn._profile.report import Report
from crossturn._wire.registry import ProviderLike, get_provider


def decode_request(body: Any, provider: ProviderLike, *, model: str | None = None) -> Request:
    """The conversation in a request body: a dict or JSON text. `model` is for formats that carry it in the URL."""
    source = get_provider(provider)
    return for_keeping(read_request(as_body(body), source, source.reader(), model), source)


def encode_request(
    conversation: Conversation, provider: ProviderLike, *, model: str | None = None, strict: bool = False
) -> Encoded:
    """A request body for `provider`, and the changes that it took. With `strict`, a loss raises LossError."""
    report = Report()
    body = write_request(as_request(conversation), get_provider(provider), model, report)
    if strict:
        refuse_losses(report.changes)
    return Encoded(detach(body), report.changes)


def translate(
    body: Any, source: ProviderLike, target: ProviderLike, *, model: str | None = None, strict: bool = False
) -> Encoded:
    """One provider's request body as another's. `model` is the target's."""
    origin, destination = get_provider(source), get_provider(target)
    reader, report = origin.reader(destination), Report()
    request = read_request(as_body(body), origin, reader)
    written = write_request(request, destination, model, report, may_be_edited=False)
    if report.changes:
        report.changes = with_message_paths(report.changes, origin, reader.places)
    if strict:
        refuse_losses(report.changes)
    return Encoded(written, report.changes)


def decode_response(body: Any, provider: ProviderLike, *, tools: Tools = ()) -> Message:
    """The reply in a dict, JSON text or the SDK's object. With `tools`, calls come in the form that you declared."""
    source = get_provider(provider)
    message = read_reply(as_body(body), source)
    return DeclaredForms(as_tools(tools), source.profile).message(message) if tools else message


def encode_response(message: Message, provider: ProviderLike, *, strict: bool = False) -> Encoded:
    """An assistant message as the reply body that `provider` would send."""
    report = Report()
    body = write_reply(message, get_provider(provider), report)
    if strict:
        refuse_losses(report.changes)
    return Encoded(body, report.changes)
