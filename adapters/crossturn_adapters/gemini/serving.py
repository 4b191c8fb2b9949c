"""What clients of generateContent expect of a server."""

import re
from collections.abc import Mapping

from crossturn import ProviderError
from crossturn.adapter import Framing, Json, ServerSentEvents, SideCall, dump, encode, inner
from crossturn_adapters._shared.google import GoogleServing
from crossturn_adapters._shared.serving import model_call
from crossturn_adapters.gemini.spelling import camel

_COUNT = re.compile(r"/([^/:]+):countTokens$")
_METHODS = ["generateContent", "countTokens"]


class GeminiServing(GoogleServing):
    def claim(self, path: str, headers: Mapping[str, str]) -> int:
        is_googles = "x-goog-api-key" in headers or "x-goog-api-client" in headers or "/v1beta" in path
        return 2 if is_googles and "/openai/" not in path else 0

    def side_call(self, method: str, path: str) -> SideCall | None:
        if method == "POST" and (found := _COUNT.search(path)):
            return SideCall("count_tokens", found[1])
        return model_call(method, path)

    def write_models(self, names: list[str]) -> Json:
        return {"models": list(map(self.write_model, names))}

    def write_model(self, name: str) -> Json:
        return {"name": f"models/{name}", "displayName": name, "supportedGenerationMethods": _METHODS}

    def counted(self, body: Json) -> Json:
        return inner(camel(body), "generateContentRequest") or body

    def write_count(self, tokens: int) -> Json:
        return {"totalTokens": tokens}

    def framing_for(self, query: bytes) -> Framing | None:
        return None if b"alt=sse" in query else CandidateArray()

    def explained(self, body: Json, error: ProviderError) -> Json:
        if error.retry_after is not None:  # its clients read this, and not the header
            delay = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{error.retry_after:g}s"}
            body["error"]["details"] = [delay]
        return super().explained(body, error)


class CandidateEvents(ServerSentEvents):
    def frame(self, event: Json) -> bytes:
        """An error is bare JSON. The JavaScript SDK would take it for one more chunk if it came as an event."""
        return f"{dump(event)}\n".encode(errors="backslashreplace") if "error" in event else super().frame(event)


class CandidateArray(ServerSentEvents):
    """A stream as one JSON array, which is written an element at a time."""

    media_type = "application/json"
    _has_begun = _has_failed = False

    def frame(self, event: Json) -> bytes:
        before = b",\r\n" if self._has_begun else b"["
        self._has_begun, self._has_failed = True, "error" in event
        return before + encode(event) + (b"]" if self._has_failed else b"")  # nothing follows an error

    def closing(self) -> bytes:
        if self._has_failed:
            return b""
        return b"]" if self._has_begun else b"[]"
