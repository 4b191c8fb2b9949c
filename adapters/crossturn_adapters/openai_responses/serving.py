"""What clients of the Responses API expect of a server."""

from collections.abc import Callable, Mapping
from typing import Any

from crossturn import ProviderError
from crossturn.adapter import Json, SideCall, objects
from crossturn_adapters._shared.serving import OpenAIServing

_DELIVERY_KEYS = ("stream_options", "include")


class ResponsesServing(OpenAIServing):
    previous_key = "previous_response_id"
    too_long = "Your input exceeds the context window of this model"

    def claim(self, path: str, headers: Mapping[str, str]) -> int:
        return 3 if "/responses" in path else 0

    def side_call(self, method: str, path: str) -> SideCall | None:
        return SideCall("count_tokens") if method == "POST" and path.endswith("/responses/input_tokens") else None

    def write_count(self, tokens: int) -> Json:
        return {"object": "response.input_tokens", "input_tokens": tokens}

    def fails_in_stream(self, error: ProviderError, headers: Mapping[str, str]) -> bool:
        """Codex takes any 400 for a fault of its own. It knows a full context only from `response.failed`."""
        return error.kind == "context_length" and headers.get("originator", "").startswith("codex")

    def without_delivery(self, body: Json) -> Json:
        kept = {key: value for key, value in super().without_delivery(body).items() if key not in _DELIVERY_KEYS}
        return kept | {"input": list(map(_without_item_id, kept["input"]))} if type(kept.get("input")) is list else kept

    def set_time(self, written: list[Json], seconds: int) -> None:
        for each in written:
            if "created_at" in (response := each.get("response", each)):
                response["created_at"] = seconds

    def unknown_previous(self, reason: str) -> ProviderError:
        return ProviderError(reason, "previous_response_not_found", kind="invalid_request")

    def referable(self, reply: Json) -> dict[str, Json]:
        return {item["id"]: item for item in objects(reply, "output") if isinstance(item.get("id"), str)}

    def dereferenced(self, body: Json, recall: Callable[[str], Json | None]) -> Json:
        """Vercel's AI SDK sends back the model's turns in this way."""
        if type(items := body.get("input")) is not list:
            return body
        return body | {"input": [(recall(item["id"]) or item) if _is_reference(item) else item for item in items]}


def _without_item_id(item: Any) -> Any:
    """An item that was recorded with no id gets a new one each time that it is played as a stream."""
    if isinstance(item, dict) and item.get("type") in ("function_call", "custom_tool_call", "reasoning"):
        return {key: value for key, value in item.items() if key != "id"}
    return item


def _is_reference(item: Any) -> bool:
    if type(item) is not dict or type(item.get("id")) is not str:
        return False
    return item.get("type") == "item_reference" or (item.get("type") is None and "role" not in item)
