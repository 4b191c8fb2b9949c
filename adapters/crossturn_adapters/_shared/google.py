"""What Gemini's two formats share."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from crossturn import File, Image, ProviderError, Usage
from crossturn.adapter import Json, Notes, Provider, Reader, Serving, Support, count, import_extra, is_url_safe
from crossturn_adapters._shared import schema_dialects
from crossturn_adapters._shared.sdk import made_by, stand_in_key
from crossturn_adapters._shared.serving import saying

HOSTS = ("generativelanguage.googleapis.com",)
LEVELS = ("minimal", "low", "medium", "high", "xhigh")

_TOO_LONG = "The input token count exceeds the maximum number of tokens allowed"
_STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    502: "UNAVAILABLE",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}


def media(*places: Any) -> tuple[Support, ...]:
    """Anything goes in a user's turn. `places` are where else images and documents may stand."""
    sources: Any = ("data", "url", "file_id")
    return (
        Support(("image/*",), sources, ("user", "assistant", *places)),
        Support(("application/pdf", "text/plain"), sources, ("user", *places)),
        Support(("*",), sources),
    )


RULES: dict[str, Any] = {
    **schema_dialects.GEMINI,
    "call_ids": r".{1,128}",
    "tool_names": r"[A-Za-z_][A-Za-z0-9_.:-]{0,127}",
    "must_start_with_user": True,
    "supports_split_turns": True,
    "supports_prefill": False,
    "blank_text": "spaces",
    "rounds_integers": True,
    "media_types": media("tool"),
    "trusts_own_media": True,
    "url_schemes": ("https://", "http://", "gs://"),
    "min_output_tokens": 1,
    "trusts_own_max_tokens": True,
    "supports_strict_tools": False,
    "tool_choice_covers_server_tools": False,
}


class MediaNotes(Notes, frozen=True):
    url_safe: bool = False
    """The base64 was in the URL-safe alphabet, as the SDK sends it."""


class UsageKeys(NamedTuple):
    """Gemini counts thoughts apart from the output, and what its own tools fed the model apart from the prompt."""

    prompt: str
    tool_prompt: str
    cached: str
    output: str
    thoughts: str
    total: str

    def read(self, wire: Json) -> Usage:
        prompt, tool_prompt, cached, output, thoughts, _ = (count(wire, key) for key in self)
        return Usage(
            input_tokens=prompt + tool_prompt,
            output_tokens=output + thoughts,
            cache_read_tokens=cached,
            reasoning_tokens=thoughts,
            raw=wire,
        )

    def write(self, usage: Usage) -> Json:
        return {
            self.prompt: usage.input_tokens,
            self.cached: usage.cache_read_tokens,
            self.output: usage.output_tokens - usage.reasoning_tokens,
            self.thoughts: usage.reasoning_tokens,
            self.total: usage.input_tokens + usage.output_tokens,
        }


def read_media(
    reader: Reader, wire: Json, mime_type: str | None, data: str | None, uri: str | None, **fields: Any
) -> Image | File:
    was_url_safe = data is not None and is_url_safe(data)
    # Only Google can read its Files API and Cloud Storage, so those URIs are ids and not URLs.
    public = uri is not None and uri.startswith(("http://", "https://")) and f"://{HOSTS[0]}/" not in uri
    fields |= {"mime_type": mime_type, "data": data, "url" if public else "file_id": uri}
    is_image = (mime_type or "").startswith("image/")
    block = reader.media(Image, wire, **fields) if is_image else reader.media(File, wire, **fields)
    return reader.spelled(block, MediaNotes(url_safe=True)) if was_url_safe else block


def write_data(block: Image | File) -> str | None:
    if block.data is not None and MediaNotes.of(block).url_safe:
        return block.data.replace("+", "-").replace("/", "_")
    return block.data


def characters(encoded: bytes, offset: int) -> int:
    """A byte offset into UTF-8 text as a count of characters."""
    return len(encoded[:offset].decode(errors="ignore"))


def write_error(provider: Provider, status: int, reason: str) -> Json:
    name = _STATUSES.get(status, "INVALID_ARGUMENT" if status < 500 else "INTERNAL")
    return {"error": {"code": status, "message": reason, "status": name}}


class GoogleServing(Serving):
    key_headers = ("x-goog-api-key", "authorization")
    key_parameter = "key"
    label_keys = ("labels",)

    def explained(self, body: Json, error: ProviderError) -> Json:
        if error.kind == "context_length":
            body["error"]["message"] = saying(_TOO_LONG, error.reason)
        return body


def api_client(client: Any) -> Any:
    """What a google-genai Client, or its `.aio`, sends through; `None` for anything else."""
    return getattr(client, "_api_client", None) if made_by(client, "google.genai") else None


def credentials(api: Any) -> Iterator[tuple[str, object]]:
    yield "api_key", api.api_key
    yield "token", getattr(api._credentials, "token", None)
    yield from (api._http_options.headers or {}).items()


def make_client(base_url: str | None, vertex: bool = False, **options: Any) -> Any:
    key = None if vertex else stand_in_key(base_url, "GEMINI_API_KEY", "GOOGLE_API_KEY")
    return import_extra("google.genai", "google").Client(
        vertexai=vertex, http_options={"base_url": base_url, **options}, api_key=key
    )
