"""What clients of the Messages API expect of a server."""

from collections.abc import Mapping

from crossturn import ProviderError
from crossturn.adapter import Json, Serving, SideCall
from crossturn_adapters._shared.serving import model_call, saying


class MessagesServing(Serving):
    key_headers = ("x-api-key", "authorization")
    label_keys = ("metadata",)

    def claim(self, path: str, headers: Mapping[str, str]) -> int:
        return 3 if "anthropic-version" in headers or "x-api-key" in headers or "/v1/messages" in path else 0

    def side_call(self, method: str, path: str) -> SideCall | None:
        if method == "POST" and path.endswith("/messages/count_tokens"):
            return SideCall("count_tokens")
        return model_call(method, path)

    def write_models(self, names: list[str]) -> Json:
        first, last = (names[0], names[-1]) if names else (None, None)
        return {"data": list(map(self.write_model, names)), "has_more": False, "first_id": first, "last_id": last}

    def write_model(self, name: str) -> Json:
        return {"type": "model", "id": name, "display_name": name, "created_at": "1970-01-01T00:00:00Z"}

    def write_count(self, tokens: int) -> Json:
        return {"input_tokens": tokens}

    def status_of(self, error: ProviderError) -> int:
        return 529 if error.kind == "overloaded" else super().status_of(error)

    def explained(self, body: Json, error: ProviderError) -> Json:
        if error.kind == "context_length":  # there is no code for it, so agents compact when they read these words
            body["error"]["message"] = saying("prompt is too long", error.reason)
        return body
