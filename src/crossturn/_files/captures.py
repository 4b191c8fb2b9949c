"""Other tools' recordings of HTTP traffic: VCR.py cassettes and HAR files."""

import base64
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from crossturn._errors import InputError
from crossturn._json import MAX_DOCUMENT_BYTES, TOO_DEEP, Json, refuse_oversize
from crossturn._wire.shape import count, inner, need, objects

MAX_YAML_DEPTH = 400
MAX_YAML_ALIASED_NODES = 1_000_000


class Capture(NamedTuple):
    """An exchange whose bodies are text, bytes or already parsed."""

    url: str
    request: Any
    status: int
    response: Any


def from_har(document: Json) -> Iterator[Capture]:
    for entry in objects(need(document, "log", dict), "entries", required=True):
        request, response = need(entry, "request", dict), inner(entry, "response")
        content = inner(response, "content")
        body = content.get("text")
        if body and content.get("encoding") == "base64":
            body = _unzipped(base64.b64decode(body))
        yield Capture(
            need(request, "url", str), inner(request, "postData").get("text"), count(response, "status"), body
        )


def from_vcr(document: Json) -> Iterator[Capture]:
    for entry in objects(document, "interactions", required=True):
        request, response = need(entry, "request", dict), inner(entry, "response")
        status = response.get("status")
        code = count(status, "code") if isinstance(status, dict) else count(response, "status_code")
        yield Capture(need(request, "uri", str), _vcr_body(request), code, _vcr_body(response))


def _vcr_body(half: Json) -> Any:
    body = next((half[key] for key in ("parsed_body", "body", "content") if half.get(key)), None)
    body = body["string"] if isinstance(body, dict) and body.keys() == {"string"} else body
    return _unzipped(body) if isinstance(body, bytes) else body


def _unzipped(body: bytes) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    try:
        body = zlib.decompressobj(wbits=31).decompress(body, MAX_DOCUMENT_BYTES + 1)
    except zlib.error as error:
        raise InputError(f"a gzipped body is damaged: {error}") from None
    refuse_oversize(len(body))
    return body


def parse_yaml(text: str) -> Any:
    try:
        import yaml
    except ImportError as error:
        raise InputError("a YAML cassette needs PyYAML; install crossturn's `testing` extra") from error
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        _refuse_explosive(yaml.parse(text, loader), yaml)
        return yaml.load(text, loader)
    except (yaml.YAMLError, ValueError) as error:
        raise (
            error if isinstance(error, InputError) else InputError(f"not YAML: {' '.join(str(error).split())}")
        ) from None


def _refuse_explosive(events: Any, yaml: Any) -> None:
    """Aliases can multiply a small file without bound, and deep nesting overflows libyaml's stack."""
    sizes: dict[str, int] = {}
    opened: list[tuple[str, int]] = []
    nodes = aliased = 0
    for event in events:
        if isinstance(event, yaml.AliasEvent):
            size = sizes.get(event.anchor, 1)
            nodes, aliased = nodes + size, aliased + size
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, nodes))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = nodes - start
        nodes += 1
        if len(opened) > MAX_YAML_DEPTH:
            raise InputError(TOO_DEEP)
        if aliased > MAX_YAML_ALIASED_NODES:
            raise InputError(f"the YAML aliases expand to more than {MAX_YAML_ALIASED_NODES} values")
