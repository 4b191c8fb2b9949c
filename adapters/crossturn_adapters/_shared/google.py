"""What Gemini's two formats share."""

from typing import Any

from crossturn import File, Image
from crossturn.adapter import Json, Reader, Support, standard_base64
from crossturn_adapters._shared.sdk import import_sdk, made_by

HOSTS = ("generativelanguage.googleapis.com",)
LEVELS = ("minimal", "low", "medium", "high", "xhigh")

_STATUSES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
}


def media(*places: Any) -> tuple[Support, ...]:
    """Anything goes in a user's turn. `places` are where else images and documents may stand."""
    sources: Any = ("data", "url", "file_id")
    return (
        Support(("image/*",), sources, ("user", "assistant", *places)),
        Support(("application/pdf", "text/plain"), sources, ("user", *places)),
        Support(("*",), sources),
    )


def read_media(
    reader: Reader, wire: Json, mime_type: str | None, data: str | None, uri: str | None, **fields: Any
) -> Image | File:
    if data is not None and ("-" in data or "_" in data):  # the SDK sends the URL-safe alphabet
        data, fields["residue"] = standard_base64(data), reader.hints(url_safe=True)
    # Only Google can read its Files API and Cloud Storage, so those URIs are ids and not URLs.
    public = uri is not None and uri.startswith(("http://", "https://")) and f"://{HOSTS[0]}/" not in uri
    fields |= {"mime_type": mime_type, "data": data, "url" if public else "file_id": uri}
    is_image = (mime_type or "").startswith("image/")
    return reader.media(Image, wire, **fields) if is_image else reader.media(File, wire, **fields)


def url_safe(data: str) -> str:
    return data.replace("+", "-").replace("/", "_")


def characters(encoded: bytes, offset: int) -> int:
    """A byte offset into UTF-8 text as a count of characters."""
    return len(encoded[:offset].decode(errors="ignore"))


def error_body(status: int, reason: str) -> Json:
    return {"error": {"code": status, "message": reason, "status": _STATUSES.get(status, "INTERNAL")}}


def api_client(client: Any) -> Any:
    """What a google-genai Client, or its `.aio`, sends through; `None` for anything else."""
    return getattr(client, "_api_client", None) if made_by(client, "google.genai") else None


def make_client(base_url: str | None, vertex: bool = False) -> Any:
    return import_sdk("google.genai", "google").Client(vertexai=vertex, http_options={"base_url": base_url})
