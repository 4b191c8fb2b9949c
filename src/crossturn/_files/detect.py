"""Tells which format a document is in, by its words and by letting each format try it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from crossturn._errors import CrossturnError, InputError
from crossturn._files.source import Found, sources
from crossturn._files.strangers import is_a_request, strange_content, words
from crossturn._json import Json
from crossturn._mapping.check import check_conversation
from crossturn._mapping.steps import for_keeping, read_reply, read_request
from crossturn._mapping.stream_decoder import assembler_for, decode_stream
from crossturn._model.errors import IncompleteStream, ProviderError
from crossturn._model.gist import gist
from crossturn._model.message import Message
from crossturn._model.options import Options
from crossturn._model.request import Request, Tool
from crossturn._wire.provider import Provider
from crossturn._wire.registry import formats


def known_kinds() -> str:
    return (
        "crossturn opens its own files, providers' requests, replies, streams and batches, "
        f"and these (see `crossturn providers`): {', '.join(sources())}"
    )


def unrecognised(cause: str | None = None) -> InputError:
    advice = (
        f" ({cause}; if it is a provider's request all the same, pass --from, or provider= in Python)" if cause else ""
    )
    return InputError(f"not a conversation in any known format{advice}. {known_kinds()}")


def candidates(given: Provider | None) -> Sequence[Provider]:
    return [given] if given else formats()


def found_in_request(body: Json, provider: Provider, model: str | None = None) -> Found:
    reader = provider.reader()
    request = for_keeping(read_request(body, provider, reader, model), provider)
    return Found(request, provider, body, reader.places)


def detect_request(document: Json | list[Any], given: Provider | None) -> Found | None:
    """The conversation in a request body or a bare list of messages; `None` if it has the look of neither."""
    model = str(document.get("model") or "") if isinstance(document, dict) else ""
    # Choosing before decoding keeps a faulty body from being read, badly, as some other format's.
    likely, has_the_look = _likely_formats(document, given, model)
    bodies = {each: document if isinstance(document, dict) else {each.messages_key: document} for each in likely}
    doubts = {each: None if given else strange_content(body, each) for each, body in bodies.items()}
    if has_the_look and all(doubts.values()):
        raise unrecognised(doubts[likely[0]])
    readings, errors = [], []
    for provider in (each for each in likely if not doubts[each]):
        try:
            readings.append(found_in_request(bodies[provider], provider))
        except InputError as error:
            errors.append(error)
    if isinstance(document, list) and not given:
        readings = [each for each in readings if any(message.content for message in each.request.messages)]
    if readings:
        return readings[0] if given else _without_other_columns(_likeliest(readings, model))
    if errors and has_the_look:
        raise errors[0] if given or model else InputError(f"{errors[0].reason}. {known_kinds()}", errors[0].path)
    return None


def _likely_formats(document: Json | list[Any], given: Provider | None, model: str) -> tuple[list[Provider], bool]:
    """Those with the most of the document's words, led by one that its model is known for; and whether any fits."""
    used = set(_words_in(document, depth=2))
    able = [each for each in candidates(given) if isinstance(document, list) or each.messages_key in document]
    shared = {each: len(used & words(each.detection.usual)) for each in able}
    most = max(shared.values(), default=0)
    likely = [each for each in able if shared[each] == most]
    likely.sort(key=lambda each: not re.search(each.detection.model_names, model))
    return likely, bool(likely) and (most > 0 or isinstance(document, dict))


def _words_in(value: Any, depth: int) -> Iterator[str]:
    """The keys of a body, its messages, tools and blocks, and their `type` and `role` tags."""
    for entry in value if isinstance(value, list) else (value,):
        if isinstance(entry, dict):
            yield from entry
            yield from (tag for key in ("type", "role") if type(tag := entry.get(key)) is str)
            for item in entry.values() if depth else ():
                if type(item) is list:
                    yield from _words_in(item, depth - 1)


def _likeliest(readings: list[Found], model: str) -> Found:
    if len(readings) == 1 or all(a == b for a, b in pairwise(_meaning(each.request) for each in readings)):
        return readings[0]
    providers = [each.provider for each in readings if each.provider]
    doubts = []
    for reading, provider in zip(readings, providers, strict=True):
        is_known_for = bool(model and re.search(provider.detection.model_names, model))
        doubts.append(len(check_conversation(reading.request, provider, None)) - is_known_for)
    if doubts.count(min(doubts)) > 1:
        names = " or ".join(sorted(provider.name for provider in providers))
        raise InputError(f"this could be {names}, which read it differently; pass --from (provider= in Python)")
    return readings[doubts.index(min(doubts))]


def _meaning(request: Request) -> object:
    tools = [tool.name if isinstance(tool, Tool) else tool.type for tool in request.tools]
    return list(map(gist, request.messages)), tools, request.options


def _without_other_columns(found: Found) -> Found:
    residue = found.request.residue
    if residue is None or found.body is None or found.provider is None or is_a_request(found.body, found.provider):
        return found
    columns = [edit for edit in residue.unmapped if len(edit.path) == 1]
    unmapped = tuple(edit for edit in residue.unmapped if edit not in columns)
    known = words(found.provider.detection.settings)
    spelling = tuple(edit for edit in residue.spelling if edit.path[0] in known)
    request = found.request.replace(residue=residue.replace(unmapped=unmapped, spelling=spelling))
    names = ", ".join(f"{edit.path[0]!s:.40}" for edit in columns)
    skipped = (f"fields beside the conversation, which naming the provider would keep: {names}",) if columns else ()
    return found._replace(request=request, skipped=skipped)


def detect_reply(body: Json, given: Provider | None) -> Found | None:
    for provider in candidates(given):
        try:
            return _found_in_replies([read_reply(body, provider)], provider)
        except InputError:
            if given:
                raise
    return None


def detect_stream(events: list[Any], given: Provider | None) -> Found | None:
    """The replies in a stream's events. A stream that was cut short, or holds an error, raises."""
    failures: list[IncompleteStream | ProviderError] = []
    for provider in candidates(given):
        try:
            return _found_in_replies(list(_fold(events, provider)), provider)
        except (IncompleteStream, ProviderError) as error:
            if given or isinstance(error, ProviderError) or error.partial.content:
                failures.append(error)
        except CrossturnError:
            if given:
                raise
    if failures:
        raise max(failures, key=_how_telling)
    return None


def _how_telling(error: IncompleteStream | ProviderError) -> tuple[bool, bool]:
    return bool(error.partial and error.partial.content), isinstance(error, ProviderError)


def _fold(events: list[Any], provider: Provider) -> Iterator[Message]:
    """A capture may hold several replies, one after another."""
    opens = assembler_for(provider, live=False).opens_reply
    starts = [index for index, event in enumerate(events) if isinstance(event, dict) and opens(event)]
    for start, end in pairwise([0, *starts[1:], len(events)]):
        yield decode_stream(events[start:end], provider)


def _found_in_replies(messages: list[Message], provider: Provider) -> Found:
    last = messages[-1]
    # There was no request here to say that the provider may store what follows.
    options = Options(store=False if provider.profile.options.stores_unasked else None)
    return Found(
        Request(tuple(messages), options=options, model=last.model, provider=last.provider or provider.name), provider
    )
