"""The cassettes of VCR.py, Ruby's VCR and go-vcr, in YAML or JSON."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import starmap
from typing import Any

from crossturn import InputError
from crossturn.adapter import (
    TOO_DEEP,
    Capture,
    Found,
    Json,
    Reading,
    Source,
    conversations,
    count,
    import_extra,
    inner,
    maybe,
    need,
    objects,
)

_LIST_KEYS = ("interactions", "http_interactions")

MAX_YAML_DEPTH = 400
MAX_YAML_ALIASED_NODES = 1_000_000
_LONGEST_NUMBER = 300


class Vcr(Source):
    description = "VCR cassettes from Python, Ruby or Go"

    def parse(self, text: str) -> Any:
        return _parse_yaml(text) if "interactions:" in text or ("requests:" in text and "responses:" in text) else None

    def recognises(self, document: Any) -> bool:
        if not isinstance(document, dict):
            return False
        return not document.keys().isdisjoint(_LIST_KEYS) or document.keys() == {"requests", "responses"}

    def read(self, document: Json, reading: Reading) -> Iterator[Found]:
        if key := next((key for key in _LIST_KEYS if key in document), None):
            entries = objects(document, key, required=True)
            halves = [(need(entry, "request", dict), inner(entry, "response")) for entry in entries]
        else:  # as LangChain's tests save theirs
            halves = list(zip(objects(document, "requests"), objects(document, "responses"), strict=False))
        return conversations(starmap(_capture, halves), reading)


def _capture(request: Json, response: Json) -> Capture:
    status = response.get("status")
    code = (
        count(status, "code") if isinstance(status, dict) else count(response, "status_code") or count(response, "code")
    )
    url = maybe(request, "url", str) or need(request, "uri", str)
    return Capture(url=url, request=_body(request), status=code, response=_body(response))


def _body(half: Json) -> Any:
    body = next((half[key] for key in ("parsed_body", "body", "content") if half.get(key)), None)
    if not isinstance(body, dict):
        return body
    if body.keys() == {"state"} and isinstance(state := body["state"], list) and state:  # botocore sends a BytesIO
        return state[0]
    if not body.keys() <= {"encoding", "string", "base64_string"}:
        return body
    exact = maybe(body, "base64_string", str)  # Ruby's
    return Capture.decoded(exact) if exact else body.get("string")


def _parse_yaml(text: str) -> Any:
    yaml = import_extra("yaml", "testing")
    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    for tag in ("tag:yaml.org,2002:binary", "!binary"):  # the second is Ruby's spelling
        loader.add_constructor(tag, lambda loader, node: Capture.decoded(loader.construct_scalar(node)))
    loader.add_constructor("tag:yaml.org,2002:timestamp", _as_plain_data)
    for kind in ("int", "float", "bool"):
        tag = f"tag:yaml.org,2002:{kind}"
        loader.add_constructor(tag, partial(_as_scalar, yaml.SafeLoader.yaml_constructors[tag]))
    loader.add_constructor(None, _as_plain_data)
    try:
        _refuse_explosive(yaml.parse(text, loader), yaml)
        return yaml.load(text, loader)
    except yaml.YAMLError as error:
        raise InputError(f"not YAML: {' '.join(str(error).split())}") from None


def _as_scalar(construct: Any, loader: Any, node: Any) -> Any:
    """What is not the number or boolean that its tag says stays text. So does `1:1:1:...`, whose value takes hours."""
    with suppress(ValueError, LookupError):
        if len(node.value) <= _LONGEST_NUMBER:
            return construct(loader, node)
    return loader.construct_scalar(node)


def _as_plain_data(loader: Any, node: Any) -> Any:
    """Recorders tag values with their Python or Ruby classes. None is ever imported or made."""
    if node.id == "scalar":
        return loader.construct_scalar(node)
    return loader.construct_sequence(node) if node.id == "sequence" else loader.construct_mapping(node)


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
