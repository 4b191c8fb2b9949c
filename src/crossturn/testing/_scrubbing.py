"""Keeps credentials out of cassettes. This is about the bodies of exchanges with a model.

A key's name says little: a tool's arguments may have `headers`, and `data` may be anybody's text. So a body is read
by its format, which tells where the settings, the attached files and the signatures are. Secrets are first learnt from
whole texts, and then removed wherever they stand, however a stream has cut them up.
"""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from crossturn._errors import CrossturnError
from crossturn._files.cassettes import Exchange
from crossturn._json import Json, detach, encode
from crossturn._mapping.steps import read_request
from crossturn._mapping.stream_decoder import assembler_for
from crossturn._model import media
from crossturn._model.blocks import File, Image, ToolCall
from crossturn._model.message import Message
from crossturn._model.request import Request, ServerTool
from crossturn._paths import Path, children, walk
from crossturn._secrets import REDACTED, Secrets, is_secret_name, key_shapes
from crossturn._wire.provider import Provider

# Among a request's settings, the fields in which it hands the provider credentials, such as an MCP server's.
_CREDENTIALS = {"authorization", "authorizationtoken", "apikey", "apikeystring", "accesstoken", "headers"}
_CREDENTIALS |= {"authentication", "connectionstring", "domainsecrets"}
_NOT_CREDENTIALS = {"type", "domain", "name"}


class Scrubber:
    def __init__(self) -> None:
        self.secrets = Secrets()
        self._turns: dict[tuple[str, bytes], Any] = {}
        """Each request repeats the history, and a turn is scrubbed once."""

    def start_over(self) -> None:
        """From now on, what has been learnt so far goes from the turns that came before it too."""
        self._turns.clear()

    def request(self, body: Json, provider: Provider) -> Json:
        """The result shares its turns with other results."""
        key = provider.messages_key
        if type(turns := body.get(key)) is not list:
            return self._whole_request(body, provider)
        spellings = [(provider.format, encode(turn)) for turn in turns]
        new = {each: turn for each, turn in zip(spellings, turns, strict=True) if each not in self._turns}
        clean = self._whole_request(body | {key: list(new.values())}, provider)
        self._turns.update(zip(new, clean[key], strict=True))
        return clean | {key: [self._turns[each] for each in spellings]}

    def _whole_request(self, body: Json, provider: Provider) -> Json:
        body = detach(body)
        try:
            request = read_request(body, provider, provider.reader())
        except CrossturnError:
            settings: list[Any] = [{key: value for key, value in body.items() if key != provider.messages_key}]
            request = Request()
        else:
            settings = list(_settings(request))
        self._blank_credentials(body, settings)
        return self._scrubbed(body, request.messages, provider)  # type: ignore[no-any-return]

    def exchange(self, exchange: Exchange, provider: Provider) -> Exchange:
        request, reply = self.request(exchange.request, provider), exchange.response
        messages: tuple[Message, ...] = ()
        if exchange.events is not None:
            reply = _folded(exchange.events, provider)
        with suppress(CrossturnError):
            messages = (provider.read_reply(detach(reply), provider.reader()),) if isinstance(reply, dict) else ()
        clean = self._scrubbed(reply, messages, provider)
        answer = clean if exchange.events is None else self._scrubbed_events(exchange.events, messages, provider)
        if clean != reply:
            answer = _without_tokens(answer, provider)
        url = self.secrets.without_any(exchange.url)
        if exchange.events is None:
            return replace(exchange, url=url, request=request, response=answer)
        return replace(exchange, url=url, request=request, events=answer)

    def _blank_credentials(self, body: Json, settings: list[Any]) -> None:
        """The settings share their strings and containers with the body, by which they are found in it."""
        fields = {(key, id(value)) for each in settings for key, value in _credential_fields(each)}
        if not fields:
            return
        for _, holder in list(walk(body)):
            for key, value in list(children(holder)) if isinstance(holder, dict) else ():
                if (key, id(value)) in fields:
                    holder[key] = self._blanked(key, value)

    def _blanked(self, key: str, value: Any, in_headers: bool = False) -> Any:
        if isinstance(value, dict):
            return {name: self._blanked(name, item, key == "headers") for name, item in value.items()}
        if isinstance(value, list):
            return [self._blanked(key, item) for item in value]
        if not isinstance(value, str) or key in _NOT_CREDENTIALS:
            return value
        if not (in_headers and is_plain_header(key)):
            self.secrets.learn([("secret", value)])  # the reply may say it again
        return REDACTED

    def _scrubbed(self, body: Any, messages: tuple[Message, ...], provider: Provider) -> Any:
        self._learn_shapes(body, _Opaque(messages, provider))
        for block in _inline_media(messages):
            if (
                clean := media.with_text_changed(block.data or "", block.mime_type, self.secrets.without_any)
            ) != block.data:
                body = _with_file_replaced(body, block.data or "", clean)
        return self.secrets.without_known(body)

    def _learn_shapes(self, body: Any, opaque: "_Opaque") -> None:
        for path, value in walk(body):
            for text in (*path[-1:], value):
                if isinstance(text, str) and (shaped := key_shapes(text)) and not opaque.holds(text):
                    self.secrets.add(shaped)

    def _scrubbed_events(self, events: list[Any], messages: tuple[Message, ...], provider: Provider) -> Any:
        events = detach(events)
        cut_out_of_events(events, self.secrets)
        return self._scrubbed(events, messages, provider)  # for whatever the reply does not keep


class _Opaque:
    """Signatures, ciphertext and binary data. They hold a key's shape now and then, and any edit ruins them."""

    def __init__(self, messages: tuple[Message, ...], provider: Provider) -> None:
        self._values = [block.data or "" for block in _inline_media(messages)]
        for message in messages:
            for value in (message, *message.content, *_citations(message)):
                self._values.append(getattr(value, "signature", None) or "")
                self._values += _ciphertext(_providers_json(value), provider)

    def holds(self, text: str) -> bool:
        """A stream may have a piece of one, and a format may have base64 in a URL or in its other alphabet."""
        text = text.rpartition(";base64,")[2] if text.startswith("data:") else text
        standard = text.replace("-", "+").replace("_", "/").rstrip("=")
        return any(text in value or standard in value for value in self._values)


def is_plain_header(name: str) -> bool:
    return name.lower().startswith(("accept", "content-", "user-agent")) and not is_secret_name(name)


def _citations(message: Message) -> Iterator[Any]:
    return (citation for block in message.content for citation in getattr(block, "citations", ()))


def _inline_media(messages: tuple[Message, ...]) -> Iterator[Image | File]:
    blocks = (block for message in messages for block in message.content)
    return (block for block in blocks if isinstance(block, Image | File) and block.data)


def _providers_json(value: Any) -> list[Any]:
    """What a value holds of the provider's own JSON, as opposed to the user's data."""
    found = [value.output.raw] if isinstance(value, ToolCall) and value.output else []
    if residue := getattr(value, "residue", None):
        edits = (*residue.unmapped, *residue.spelling)
        found += [{edit.path[-1]: edit.theirs} for edit in edits if edit.theirs is not UNSET]
        found += [unknown.wire for unknown in residue.unknown]
    return found


def _ciphertext(wire: Any, provider: Provider) -> list[str]:
    opaque = provider.keys.opaque
    return [value for path, value in walk(wire) if isinstance(value, str) and path[-1] in opaque]


def _settings(request: Request) -> Iterator[Any]:
    """The parts of a request that configure the provider: its other keys, and tools that it runs."""
    yield _providers_json(request)
    yield from (_providers_json(tool) for tool in request.tools if isinstance(tool, ServerTool))
    for message in request.messages:  # tools may be added in mid-conversation
        if message.residue is not None and message.residue.marks.aside:
            yield _providers_json(message)


def _credential_fields(wire: Any) -> Iterator[tuple[str, Any]]:
    for key, value in children(wire):
        if isinstance(key, str) and key.lower().replace("_", "").replace("-", "") in _CREDENTIALS:
            yield key, value
        elif key != "properties":  # in a schema, these are the names of arguments
            yield from _credential_fields(value)


def _folded(events: list[Any], provider: Provider) -> Any:
    """The reply as far as the stream got, also if it broke off."""
    assembler = assembler_for(provider, live=False)
    for event in events:
        with suppress(CrossturnError):
            assembler.feed(event if isinstance(event, dict) else {})
    with suppress(CrossturnError):
        return detach(assembler.reply())
    return None


def learn_spread_shapes(events: list[Any], secrets: Secrets) -> None:
    """For events that no format can fold into whole texts."""
    for fragments in _channels(events, by_block=True):
        secrets.add(key_shapes("".join(holder[key] for holder, key in fragments)))


def cut_out_of_events(events: list[Any], secrets: Secrets) -> None:
    for by_block in (True, False):
        for fragments in _channels(events, by_block):
            _cut_out(fragments, secrets)


def _channels(events: list[Any], by_block: bool) -> list[list[tuple[Json, str]]]:
    """The strings that a reader might join: those under one key, and with `by_block` of one part. In order."""
    channels: dict[object, list[tuple[Json, str]]] = {}

    def visit(value: Any, indexes: Path) -> None:
        if by_block and isinstance(value, dict):
            indexes += tuple(item for key, item in value.items() if key.lower().endswith("index") and type(item) is int)
        for key, item in children(value):
            if isinstance(item, str) and isinstance(key, str):
                channels.setdefault((key, indexes), []).append((value, key))
            else:
                visit(item, indexes)

    visit(events, ())
    return list(channels.values())


def _cut_out(fragments: list[tuple[Json, str]], secrets: Secrets) -> None:
    """Replace each secret in the fragment where it begins, and remove the rest of it from those that follow."""
    texts = [holder[key] for holder, key in fragments]
    starts = [0, *accumulate(map(len, texts))]
    for start, end in reversed(secrets.spans("".join(texts))):
        first = bisect_right(starts, start) - 1
        for index in range(first, bisect_right(starts, end - 1)):
            holder, key = fragments[index]
            before, after = holder[key][: max(start - starts[index], 0)], holder[key][end - starts[index] :]
            holder[key] = before + (REDACTED if index == first else "") + after


def _with_file_replaced(body: Any, old: str, new: str) -> Any:
    if isinstance(body, dict):
        return {key: _with_file_replaced(item, old, new) for key, item in body.items()}
    if isinstance(body, list | tuple):
        return [_with_file_replaced(item, old, new) for item in body]
    if not isinstance(body, str) or len(body) < len(old) - 2:
        return body
    start, comma, data = body.rpartition(",")
    with suppress(CrossturnError):
        if media.standard_base64(data) == old:
            return start + comma + new
    return body


def _without_tokens(answer: Any, provider: Provider) -> Any:
    """Logprobs and the like spell a text again, a few characters at a time and as numbers."""
    for _, holder in list(walk(answer)):
        for key in provider.keys.echoes.intersection(holder) if isinstance(holder, dict) else ():
            if isinstance(holder[key], dict | list):
                holder[key] = type(holder[key])()
    return answer
