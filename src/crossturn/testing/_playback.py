"""A recorded exchange, as it is played to a client of any format."""

from crossturn._bridge.answers import stream_piece
from crossturn._bridge.model_request import ModelRequest
from crossturn._errors import CrossturnError, InputError
from crossturn._files.cassettes import Exchange
from crossturn._json import Json
from crossturn._mapping.calls import decode_request
from crossturn._model.errors import IncompleteStream, ProviderError
from crossturn._model.request import Request
from crossturn._prepare.declared_forms import DeclaredForms
from crossturn._wire.provider import Provider
from crossturn._wire.registry import route
from crossturn.testing._answers import cut_short, refused, with_names_of, with_status
from crossturn.testing._other_calls import content_of
from crossturn.testing._traffic import BodyPart, Pause, PlayedAnswer

# A test that gave up waiting while it was recorded will give up again. If it has changed, it should not hang.
_LONGEST_SILENCE = 60


def as_recorded(exchange: Exchange) -> PlayedAnswer:
    is_json = isinstance(exchange.response, dict | list)
    headers = ({"content-type": "application/json"} if is_json else {}) | exchange.headers
    content = content_of(exchange)
    if content and not exchange.fault:
        headers["content-length"] = str(len(content))
    return PlayedAnswer(exchange.status, list(headers.items()), [content, _ending(exchange)])


def as_asked(exchange: Exchange, asked: ModelRequest) -> PlayedAnswer:
    """A model's answer in the client's format, streamed or not."""
    provider = provider_of(exchange)[0]
    is_home = provider.format == asked.provider.format
    if is_home and exchange.events is not None and asked.stream:
        stream = stream_piece(asked.framing(), exchange.events, closes=not exchange.fault)
        played = PlayedAnswer(200, list(stream.headers.items()), [stream.body, _ending(exchange)])
    elif exchange.events is None and (exchange.fault or (is_home and (exchange.status != 200 or not asked.stream))):
        return as_recorded(exchange)
    else:
        played = _rewritten(exchange, provider, asked)
    recorded = {name: value for name, value in exchange.headers.items() if name != "content-type"}
    return played._replace(headers=list((dict(played.headers) | recorded).items()))


def _rewritten(exchange: Exchange, provider: Provider, asked: ModelRequest) -> PlayedAnswer:
    is_home, request = provider.format == asked.provider.format, decoded(asked.body, asked.provider)
    try:
        reply = exchange.reply(asked.provider if is_home else provider)
    except IncompleteStream as error:
        cut = _ending(exchange) or (b"" if asked.stream else "disconnect")
        return cut_short(asked, with_names_of(request, error.partial), cut)
    except CrossturnError as error:
        # An error in mid-stream has no status, and a full context has one that says too little.
        if isinstance(error, ProviderError) and (exchange.status == 200 or error.kind == "context_length"):
            return refused(asked, ProviderError(error.reason, kind=error.kind))
        status = exchange.status if exchange.status != 200 else 500
        return PlayedAnswer.of(with_status(asked, status, getattr(error, "reason", str(error))))
    if not is_home:
        reply = DeclaredForms(request.tools if request else (), provider.profile).message(reply)
    return PlayedAnswer.of(asked.reply(with_names_of(request, reply)))


def _ending(exchange: Exchange) -> BodyPart:
    return Pause(_LONGEST_SILENCE) if exchange.fault == "cancelled" else exchange.fault or b""


def provider_of(exchange: Exchange) -> tuple[Provider, str | None]:
    """With the model, where the URL names it."""
    if not (routed := route(exchange.url)):
        raise InputError(f"no provider serves {exchange.url!r:.200}")
    return routed[0], routed[1].model


def decoded(body: Json, provider: Provider) -> Request | None:
    try:
        return decode_request(body, provider)
    except InputError:
        return None
