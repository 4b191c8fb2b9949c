"""Tells which format a document is in, by its words and by letting each adapter try it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from crossturn._check import check_conversation
from crossturn._errors import CrossturnError, IncompleteStream, InputError, ProviderError
from crossturn._json import Json
from crossturn._mapping import read_reply, read_request
from crossturn._model.gist import gist
from crossturn._model.message import Message
from crossturn._model.request import Request, Tool
from crossturn._streams.decoder import decode_stream
from crossturn._wire.provider import Provider
from crossturn._wire.reader import Reader
from crossturn._wire.registry import formats


class Found(NamedTuple):
    """A conversation, with what is known of where it came from."""

    request: Request
    source: Provider | None = None
    body: Json | None = None
    """The request as it was written, where there was one."""
    places: list[int] | None = None
    batch_id: Any = None
    skipped: tuple[str, ...] = ()


def candidates(given: Provider | None) -> Sequence[Provider]:
    return [given] if given else formats()


def detect_request(document: Json | list[Any], given: Provider | None) -> Found | None:
    """The conversation in a request body or a bare list of messages; `None` if it has the look of neither."""
    is_body = isinstance(document, dict)
    words = set(_words(document, depth=2))
    able = [each for each in candidates(given) if not is_body or each.messages_key in document]
    most = max((len(words & each.vocabulary) for each in able), default=0)
    model = str(document.get("model") or "") if isinstance(document, dict) else ""
    # Choosing before decoding keeps a faulty body from being read, badly, as some other format's.
    likely = [each for each in able if len(words & each.vocabulary) == most]
    readings, errors = [], []
    for provider in sorted(likely, key=lambda each: not re.search(each.model_names, model)):
        body, reader = document if isinstance(document, dict) else {provider.messages_key: document}, Reader(provider)
        try:
            readings.append(Found(read_request(body, reader), provider, body, reader.places))
        except InputError as error:
            errors.append(error)
    if not (is_body or given):
        readings = [each for each in readings if any(message.content for message in each.request.messages)]
    if readings:
        return _likeliest(readings, model)
    if errors and (most or is_body):
        raise errors[0]
    return None


def _words(value: Any, depth: int) -> Iterator[str]:
    """The keys of a body, its messages, tools and blocks, and their `type` and `role` tags."""
    for entry in value if isinstance(value, list) else (value,):
        if isinstance(entry, dict):
            yield from entry
            yield from (tag for key in ("type", "role") if type(tag := entry.get(key)) is str)
            for item in entry.values() if depth else ():
                if type(item) is list:
                    yield from _words(item, depth - 1)


def _likeliest(readings: list[Found], model: str) -> Found:
    """The readings come with the one whose format the model is known for first."""
    if len(readings) == 1 or len({repr(_meaning(each.request)) for each in readings}) == 1:
        return readings[0]
    sources = [each.source for each in readings if each.source]
    doubts = [
        len(check_conversation(each.request, source, None)) - bool(model and re.search(source.model_names, model))
        for each, source in zip(readings, sources, strict=True)
    ]
    if doubts.count(min(doubts)) > 1:
        names = " or ".join(sorted(source.name for source in sources))
        raise InputError(f"this could be {names}, which read it differently; pass --from (provider= in Python)")
    return readings[doubts.index(min(doubts))]


def _meaning(request: Request) -> object:
    return (
        list(map(gist, request.messages)),
        [tool.name if isinstance(tool, Tool) else tool.type for tool in request.tools],
        request.options,
    )


def detect_reply(body: Json, given: Provider | None) -> Found | None:
    for provider in candidates(given):
        try:
            return replies([read_reply(body, provider)], provider)
        except InputError:
            if given:
                raise
    return None


def detect_stream(events: list[Any], given: Provider | None) -> Found | None:
    """The replies in a stream's events. A stream that was cut short, or holds an error, raises."""
    failures: list[IncompleteStream | ProviderError] = []
    for provider in candidates(given):
        try:
            return replies(list(_fold(events, provider)), provider)
        except (IncompleteStream, ProviderError) as error:
            failures.append(error)
        except CrossturnError:
            if given:
                raise
    telling = [error for error in failures if given or isinstance(error, ProviderError) or error.partial.content]
    if telling:
        raise max(
            telling, key=lambda error: (bool(error.partial and error.partial.content), isinstance(error, ProviderError))
        )
    return None


def _fold(events: list[Any], provider: Provider) -> Iterator[Message]:
    """A capture may hold several replies, one after another."""
    opens = provider.assembler().opens_reply
    starts = [index for index, event in enumerate(events) if isinstance(event, dict) and opens(event)]
    for start, end in pairwise([0, *starts[1:], len(events)]):
        yield decode_stream(events[start:end], provider)


def replies(messages: list[Message], provider: Provider) -> Found:
    last = messages[-1]
    return Found(Request(tuple(messages), model=last.model, provider=last.provider or provider.name), provider)
