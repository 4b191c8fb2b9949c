"""Keeps credentials out of cassettes. Headers and queries are never stored; this is about the bodies."""

import re
from collections.abc import Iterator
from typing import Any

import httpx

REDACTED = "<redacted>"

_SECRET_NAME = re.compile(r"auth|key|token|secret|cookie|password|credential|signature|^sig$", re.IGNORECASE)
# The fields in which a request hands a provider credentials, such as those for an MCP server.
_SECRET_FIELDS = frozenset({"authorization", "authorization_token", "api_key", "apiKey", "access_token", "headers"})
_KEY_SHAPES = re.compile(
    r"\b(?:sk-|gsk_|xai-|AIza|ya29\.)[\w-]{20,}|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|(?:(?<=[?&]key=)|(?<=api_key=))[\w-]{8,}"
)
# Signatures and base64 can contain anything, and are ruined by any edit.
_OPAQUE_FIELD = re.compile(r"signature|encrypted|redacted|^data$|^bytes$|^result$", re.IGNORECASE)
_SHORTEST = 8


class Secrets:
    """Learns the credentials that go by in headers, cookies and queries, and takes them out of JSON values."""

    def __init__(self) -> None:
        self._known: list[str] = []
        """Longest first, since one secret may hold another."""

    def learn(self, message: httpx.Request | httpx.Response) -> None:
        pairs = message.headers.multi_items()
        if isinstance(message, httpx.Request):
            pairs += [*message.url.params.multi_items(), ("password", message.url.password)]
        found = (part for name, value in pairs if _SECRET_NAME.search(name) for part in _parts(name, value))
        known = {*self._known, *(part for part in found if len(part) >= _SHORTEST)}
        self._known = sorted(known, key=len, reverse=True)

    def redact(self, value: Any, field: str = "", in_schema: bool = False) -> Any:
        if isinstance(value, dict):
            in_schema |= field == "properties"  # where `headers` is the name of an argument, and holds no secret
            inherited = field if field == "headers" else None
            return {key: self.redact(item, inherited or key, in_schema) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(self.redact(item, field, in_schema) for item in value)
        if not isinstance(value, str):
            return value
        if field in _SECRET_FIELDS and not in_schema:
            return REDACTED
        for secret in self._known:
            value = value.replace(secret, REDACTED)
        return value if _OPAQUE_FIELD.search(field) and " " not in value else _KEY_SHAPES.sub(REDACTED, value)


def _parts(name: str, value: str) -> Iterator[str]:
    if name.lower() == "set-cookie":
        value = value.partition(";")[0]
    if "cookie" in name.lower():
        yield from (pair.partition("=")[2].strip() for pair in value.split(";"))
    elif not name.lower().startswith(("idempotency", "x-ratelimit", "anthropic-ratelimit")):
        yield value.removeprefix("Bearer ").removeprefix("Basic ")
