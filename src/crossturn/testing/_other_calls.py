"""Calls that are not to a model: how they are written down, and how their credentials are found.

Nothing is known of their formats, so here a field's name has to tell. A request is stored only to be matched and read,
so it becomes JSON whatever it was, with a hash for what is binary. An answer is stored to be played.
"""

import hashlib
import html
import re
from collections.abc import Iterable
from contextlib import suppress
from email import message_from_bytes, policy
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

import httpx
from msgspec.structs import replace

from crossturn._bridge.model_request import bare
from crossturn._errors import InputError
from crossturn._files.archives import unpacked_body
from crossturn._files.cassettes import Exchange
from crossturn._json import Json, detach, dump, encode, parse, parse_object
from crossturn._model import media
from crossturn._secrets import REDACTED, SHORTEST, Secrets, is_credential_field, key_shapes
from crossturn.testing._scrubbing import cut_out_of_events, is_plain_header, learn_spread_shapes

_FORM = "application/x-www-form-urlencoded"
_IN_QUERIES = re.compile(r"key|auth|sig|.*signature", re.IGNORECASE)
_PARAMETER = re.compile(r"(?:^|[?&;#])([\w.-]{1,64})=([^&#\s\"'<>\\]+)")
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")
_ELEMENT = re.compile(r"<([\w:.-]{1,64})>([^<]+)(?=</)")
_BASE64 = re.compile(r"(data:[^,]{0,200};base64,)?([A-Za-z0-9+/]{24,}={0,2})")
_WEB_TOKEN = re.compile(r"(eyJ[\w-]+\.eyJ[\w-]+\.)[\w-]+")
_GRANT = re.compile(
    rb'(?<![\w-])([\w-]{1,64})(?:":"|=|>)(?:\{[^}]{0,200})?(?:<redacted>|&lt;redacted|eyJ[\w.-]+\.redacted)'
)
_EVENT_LINE = re.compile(r"(data: ?)?(\{.*\})(\s*)", re.DOTALL)


def described(request: httpx.Request) -> Exchange:
    """The request's half of an exchange."""
    url = bare(request.url).replace(quote(REDACTED), REDACTED)  # a token that was played, and has come back
    query = _fields(request.url.params.multi_items())
    sent = _sent(request.content, request.headers.get("content-type", ""))
    return Exchange(url, status=200, method=request.method, query=query, sent=sent)


def _sent(content: bytes, content_type: str) -> Any:
    if not content:
        return None
    if content_type.startswith("multipart/"):  # its boundary is new each time
        form = message_from_bytes(f"content-type: {content_type}\r\n\r\n".encode() + content, policy=policy.HTTP)
        if parts := list(form.iter_parts()):
            return _fields(map(_part, parts))
    text = _text(content := unpacked_body(content))
    if text is None:
        return _hashed(content)
    if (document := _document(text)) is not None:
        return document
    if media.bare_type(content_type) == _FORM and "=" in text:
        return _fields(parse_qsl(text, keep_blank_values=True))
    return text


def _part(part: Any) -> tuple[str, Any]:
    name = str(part.get_param("name", "", header="content-disposition"))
    content = part.get_payload(decode=True) or b""
    return name, _sent(content, "") or ""  # a file's name is left out: it is often that of a temporary file


def _fields(pairs: Iterable[tuple[str, Any]]) -> Json:
    lists: dict[str, list[Any]] = {}
    for name, value in pairs:
        lists.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in lists.items()}


def _hashed(content: bytes) -> str:
    return f"{len(content)} bytes, sha256 {hashlib.sha256(content).hexdigest()}"


def _text(content: bytes) -> str | None:
    with suppress(UnicodeDecodeError):
        return None if b"\0" in content else content.decode()
    return None


def _document(text: str) -> Any:
    with suppress(InputError):
        return parse(text) if text.lstrip("\ufeff \t\r\n").startswith(("{", "[")) else None
    return None


def content_of(exchange: Exchange) -> bytes:
    """The body of an answer that is no stream of a model's."""
    if exchange.binary is not None:
        return exchange.binary
    if exchange.text is not None:
        return "".join(exchange.text).encode(errors="replace")
    if isinstance(exchange.response, str):
        return exchange.response.encode(errors="replace")
    return b"" if exchange.response is None else encode(exchange.response)


def granted_credential(exchange: Exchange) -> bool:
    """Whether the answer handed out a credential, of which the cassette has only a stand-in."""
    names = (name.decode() for name in _GRANT.findall(content_of(exchange)))
    return any(name == "value" or is_credential_field(name) for name in names)


class OtherScrubber:
    """Each method both learns secrets and removes those that are known."""

    def __init__(self, secrets: Secrets, is_answer: bool = False) -> None:
        self._secrets, self._is_answer = secrets, is_answer

    def request(self, call: Exchange) -> Exchange:
        query = {name: self._parameter(name, value, call.query) for name, value in call.query.items()}
        sent, url = self._value(call.sent), self.text(call.url)
        query, sent = self._secrets.without_known([query, sent])  # a later field may have given an earlier one away
        return replace(call, url=url, query=query, sent=sent)

    def answer(self, call: Exchange, content: bytes) -> Exchange:
        """`call` with `content` as its answer's body. Unless that held a secret, it is played byte for byte."""
        text = _text(content)
        if text is None:
            return replace(call, binary=self._binary(content))
        if (document := _document(text)) is not None:
            clean = self._value(document)
            if clean != document or encode(document) == content:
                return replace(call, response=clean)
            lines = self._secrets.without_known(text).splitlines(keepends=True)
        elif text.lstrip().startswith("<"):
            lines = self._markup(text).splitlines(keepends=True)
        else:
            lines = self._lines(text)
        return replace(call, text=lines or None)

    def text(self, text: str) -> str:
        """It may be, or hold, a URL or a form with credentials."""
        if "=" in text:
            parameters = dict(found := _PARAMETER.findall(text))
            for name, value in found:
                if _is_secret_parameter(name, value, parameters):
                    self._secrets.add([value, unquote(value)])
        if "://" in text:
            self._secrets.add(_URL_PASSWORD.findall(text))
        self._secrets.add(key_shapes(text))
        return self._secrets.without_known(text)  # type: ignore[no-any-return]

    def _parameter(self, name: str, value: Any, query: Json) -> Any:
        if isinstance(value, list):
            return [self._parameter(name, each, query) for each in value]
        return self._blanked(value) if _is_secret_parameter(name, value, query) else self.text(value)

    def _value(self, value: Any, is_credential: bool = False) -> Any:
        if isinstance(value, dict):
            return {
                self._secrets.without_any(name): self._field(name, item, value, is_credential)
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [self._value(item, is_credential) for item in value]
        if not isinstance(value, str):
            return value
        if value.startswith("{") and (inner := parse_object(value)):  # its client will parse it again
            fields = {name: self._value(item, True) for name, item in inner.items()} if is_credential else inner
            scrubbed = self._value(fields)
            return value if scrubbed == inner else dump(scrubbed)
        if is_credential and value:
            return self._blanked(value)
        if not (encoded := _BASE64.fullmatch(value)) or key_shapes(value) == [value]:
            return self.text(value)
        # Binary data holds a key's shape now and then, and a text file may hold a key.
        clean = media.with_text_changed(encoded[2], None, self._secrets.without_any)
        return self._secrets.without_known((encoded[1] or "") + clean)

    def _field(self, name: str, value: Any, holder: Json, within_credential: bool) -> Any:
        if name == "headers" and isinstance(value, dict):
            self._secrets.learn(value.items())
            if not self._is_answer and any(key.endswith("url") for key in holder):  # for an MCP server, say
                return {key: self._value(item, not is_plain_header(key)) for key, item in value.items()}
        return self._value(value, _is_credential(name, value, holder) or (within_credential and name == "value"))

    def _blanked(self, secret: str) -> str:
        self._secrets.learn([("secret", secret)] if secret.lower().startswith(("bearer ", "basic ")) else [])
        if secret.lower() != "password":  # a test's favourite, and the name of its own field
            self._secrets.add([secret])
        # A JSON web token loses only its signature, since its client may read when it expires.
        token = _WEB_TOKEN.fullmatch(secret) if self._is_answer else None
        return f"{token[1]}redacted" if token else REDACTED

    def _markup(self, text: str) -> str:
        for name, value in _ELEMENT.findall(text):
            if _is_credential(name, value, {}):
                self._secrets.add([value, html.unescape(value)])
        clean = self.text(text)
        return clean.replace(REDACTED, html.escape(REDACTED))

    def _lines(self, text: str) -> list[str]:
        """Lines of JSON and server-sent events may spread a secret over many of them."""
        lines = re.findall(r".*\n|.+", text)
        found = {index: match for index, line in enumerate(lines) if (match := _EVENT_LINE.fullmatch(line))}
        events = {index: event for index, match in found.items() if (event := parse_object(match[2])) is not None}
        clean = detach(list(events.values()))
        learn_spread_shapes(clean, self._secrets)
        cut_out_of_events(clean, self._secrets)
        for (index, event), scrubbed in zip(events.items(), self._value(clean), strict=True):
            if scrubbed != event:
                lines[index] = f"{found[index][1] or ''}{dump(scrubbed)}{found[index][3]}"
        return [line if index in events else self.text(line) for index, line in enumerate(lines)]

    def _binary(self, content: bytes) -> bytes:
        """Lengths and offsets stay right."""
        text, clean = content.decode("latin-1"), bytearray(content)
        self._secrets.add(key_shapes(text))
        for start, end in self._secrets.spans(text):
            clean[start:end] = b"*" * (end - start)
        return bytes(clean)


def _is_credential(name: str, value: Any, holder: Json) -> bool:
    if name == "code":  # OAuth's, and not an error's
        return "grant_type" in holder
    if name.lower() == "token" and isinstance(value, str):  # a tokenizer has them too
        return len(value) >= SHORTEST and " " not in value and (not value.isalpha() or len(value) >= 20)
    return is_credential_field(name)


def _is_secret_parameter(name: str, value: str, parameters: Json) -> bool:
    if _IN_QUERIES.fullmatch(name) or (name == "code" and "state" in parameters):
        return len(value) >= SHORTEST
    return bool(value) and _is_credential(name, value, parameters)
