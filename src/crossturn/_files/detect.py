"""Tells which format a document is in, by letting each adapter try it."""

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
    readings, errors = [], []
    for provider in candidates(given):
        body = document if isinstance(document, dict) else {provider.messages_key: document}
        if isinstance(body.get(provider.messages_key), list | dict | str):
            reader = Reader(provider)
            try:
                readings.append(Found(read_request(body, reader), provider, body, reader.places))
            except InputError as error:
                errors.append(error)
    said = [each for each in readings if given or any(message.content for message in each.request.messages)]
    if said or (readings and isinstance(document, dict) and not errors):
        return _likeliest(said or readings)
    if errors:  # the adapter that got furthest is the one that the body was meant for
        raise max(
            errors,
            key=lambda error: ([int(n) for n in re.findall(r"\[(\d+)", error.path or "")], len(error.path or "")),
        )
    return None


def _likeliest(readings: list[Found]) -> Found:
    if len(readings) == 1:
        return readings[0]
    doubts = [_doubt(each) for each in readings]
    close = [(doubt, each) for doubt, each in zip(doubts, readings, strict=True) if doubt <= min(doubts) + 1]
    if len({repr(_meaning(each.request)) for _, each in close}) > 1:
        close = [(doubt + len(check_conversation(each.request, _source(each), None)), each) for doubt, each in close]
        # A model's name is evidence; the habit of the commonest format is not enough where the choice matters.
        margin = 0 if readings[0].request.model else 0.5
        best = [each for doubt, each in close if doubt <= min(doubt for doubt, _ in close) + margin]
        if len(best) > 1:
            names = " or ".join(_source(each).name for each in best)
            raise InputError(f"this could be {names}, which read it differently; pass --from (provider= in Python)")
    return min(close, key=lambda pair: pair[0])[1]


def _source(found: Found) -> Provider:
    assert found.source is not None
    return found.source


def _doubt(found: Found) -> float:
    """How much of a body an adapter did not understand. A familiar model name only breaks a tie."""
    request = found.request
    holders = (
        request,
        *request.tools,
        *request.messages,
        *(block for each in request.messages for block in each.content),
    )
    residues = [residue for each in holders if (residue := getattr(each, "residue", None))]
    familiar = re.search(_source(found).model_names, request.model or "")
    return sum(len(each.unmapped) + 2 * len(each.unknown) for each in residues) + (0 if familiar else 0.001)


def _meaning(request: Request) -> object:
    return (
        list(map(gist, request.messages)),
        [tool.name for tool in request.tools if type(tool) is Tool],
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
