"""HAR files, as browsers and proxies save them."""

from collections.abc import Iterator
from typing import Any

from crossturn.adapter import Capture, Found, Json, Reading, Source, conversations, count, inner, maybe, need, objects


class Har(Source):
    description = "HAR files"

    def recognises(self, document: Any) -> bool:
        return isinstance(document, dict) and isinstance(document.get("log"), dict)

    def read(self, document: Json, reading: Reading) -> Iterator[Found]:
        entries = objects(need(document, "log", dict), "entries", required=True)
        return conversations(map(_capture, entries), reading)


def _capture(entry: Json) -> Capture:
    request, response = need(entry, "request", dict), inner(entry, "response")
    return Capture(
        url=need(request, "url", str),
        request=inner(request, "postData").get("text"),
        status=count(response, "status"),
        response=_body(inner(response, "content")),
    )


def _body(content: Json) -> str | bytes | None:
    text = maybe(content, "text", str)
    return Capture.decoded(text) if text and content.get("encoding") == "base64" else text
