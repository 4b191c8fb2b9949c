"""Finds credentials, and takes them out of text."""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote, quote_plus

REDACTED = "<redacted>"
SHORTEST = 8
"""A shorter value would match ordinary words."""

_SECRET_NAME = re.compile(r"auth|key|token|secret|cookie|password|credential|signature|^sig$", re.IGNORECASE)
_HARMLESS_NAME = re.compile(r"idempotency|rate-?limit|authenticate", re.IGNORECASE)
# A key begins a word. In JSON, a URL or a terminal's output, the escape before it ends in a letter or digit.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[bfnrt])|(?<=\\u[0-9a-fA-F]{4})|(?<=%[0-9A-F]{2})|(?<=[\d\[]m))"
_KEY_SHAPES = re.compile(
    rf"{_WORD_START}(?:(?:sk-|gsk_|xai-|AIza|ya29\.)[\w-]{{20,}}|(?:AKIA|ASIA)[A-Z0-9]{{16}}(?![A-Za-z0-9])"
    r"|(?:gh[opsu]_|github_pat_|hf_)(?=[a-z_]*[A-Z0-9])\w{30,}|xox[abp]-[\w-]{20,})"
    r"|(?<=hooks\.slack\.com/services/)[\w/]{20,}|(?<=/bot)\d{6,12}:[\w-]{30,}"  # keys that go in a URL's path
    r"|(?:(?<=[?&]key=)|(?<=api_key=))[\w-]{8,}",
    re.ASCII,
)
# A body's names are anybody's words, such as `author`, `keyword` and `max_tokens`, so fewer of them count.
_CREDENTIAL_FIELD = re.compile(
    r"(token|secret(string|binary|value|text)?|password|passwd|passphrase|credentials?|authorization|assertion|jwt"
    r"|(api|access|secret|private|signing|subscription|auth|app|license|master)key|accesskeyid|codeverifier"
    r"|connectionstring|cookie)s?$"
)
_OTHER_TOKEN = re.compile(r"(page|next|continuation|cursor|sync|client|idempotency|bos|eos|pad|unk|stop)token$|tokens$")
_SIGNER = re.compile(r"\bCredential=([^/,\s]+)")


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _HARMLESS_NAME.search(name)


def is_credential_field(name: str) -> bool:
    """Whether a field of a form, a query or any JSON holds a credential, as far as its name tells."""
    letters = re.sub("[^a-z]", "", name.lower())
    return bool(_CREDENTIAL_FIELD.search(letters)) and not _OTHER_TOKEN.search(letters)


def key_shapes(text: str) -> list[str]:
    """What has the shape of a well-known API key."""
    return _KEY_SHAPES.findall(text)


class Secrets:
    """The credentials that have gone by."""

    def __init__(self) -> None:
        self._known: set[str] = set()
        self._compiled: re.Pattern[str] | None = None

    @property
    def _pattern(self) -> re.Pattern[str] | None:
        if self._compiled is None and self._known:
            longest_first = sorted(self._known, key=len, reverse=True)  # one secret may hold another
            self._compiled = re.compile("|".join(map(re.escape, longest_first)))
        return self._compiled

    def add(self, secrets: Iterable[str]) -> None:
        long_enough = (secret for secret in secrets if len(secret) >= SHORTEST and REDACTED not in secret)
        spellings = {spelling for secret in long_enough for spelling in _spellings(secret)}
        if not spellings <= self._known:
            self._known |= spellings
            self._compiled = None

    def learn(self, named: Iterable[tuple[str, object]]) -> None:
        """Add those of some headers, query parameters or settings whose names say that they are secret."""
        pairs = ((name.lower(), value) for name, value in named if isinstance(value, str) and is_secret_name(name))
        self.add(secret for name, value in pairs for secret in _secrets_in(name, value))

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [found.span() for found in self._pattern.finditer(text)] if self._pattern else []

    def without_known(self, value: Any) -> Any:
        """A text or a JSON value, without the secrets that have been added."""
        if isinstance(value, str):
            return self._pattern.sub(REDACTED, value) if self._pattern else value
        if isinstance(value, dict):
            return {self.without_known(key): self.without_known(item) for key, item in value.items()}
        return [self.without_known(item) for item in value] if isinstance(value, list | tuple) else value

    def without_any(self, text: str) -> str:
        """A text without those, and without whatever looks like a key."""
        return _KEY_SHAPES.sub(REDACTED, self.without_known(text))


def _spellings(secret: str) -> set[str]:
    in_json = json.dumps(secret)[1:-1]
    in_urls = (quoted(secret, safe="", errors="replace") for quoted in (quote, quote_plus))
    return {secret, in_json, in_json.replace("/", "\\/"), *in_urls}


def _secrets_in(name: str, value: str) -> Iterator[str]:
    if "cookie" in name:
        pairs = value.split(";")[:1] if name == "set-cookie" else value.split(";")
        yield from (pair.partition("=")[2].strip() for pair in pairs)
        return
    scheme, _, credential = value.partition(" ")
    signer = _SIGNER.search(credential)  # the rest of a signed header is new each time, and opens nothing else
    yield signer[1] if signer else credential or value
    if scheme.lower() == "basic":
        with suppress(ValueError):
            yield base64.b64decode(credential).decode().partition(":")[2]
