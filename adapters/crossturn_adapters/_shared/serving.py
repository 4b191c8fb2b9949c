"""What the servers of several formats have in common."""

import re
from urllib.parse import unquote

from crossturn import ErrorKind, ProviderError
from crossturn.adapter import Json, Serving, SideCall
from crossturn_adapters._shared.failures import needs_money

_MODELS = re.compile(r"/models(?:/(.+))?$")
_OPENAI_CODES: dict[ErrorKind, str] = {
    "auth": "invalid_api_key",
    "not_found": "model_not_found",
    "context_length": "context_length_exceeded",
    "content_filter": "content_filter",
    "rate_limit": "rate_limit_exceeded",
    "overloaded": "server_error",  # Codex gives up at once on `server_is_overloaded`, though it soon passes
    "server": "server_error",
    "timeout": "server_error",
    "connection": "server_error",
}


def model_call(method: str, path: str) -> SideCall | None:
    if method != "GET" or not (found := _MODELS.search(path)):
        return None
    return SideCall("get_model", unquote(found[1])) if found[1] else SideCall("list_models")


def saying(words: str, reason: str) -> str:
    """A backend's reason, led by the words that a client looks for."""
    return reason if words in reason else f"{words}: {reason}"


class OpenAIServing(Serving):
    key_headers = ("authorization", "api-key")
    label_keys = (
        *("user", "metadata", "safety_identifier", "prompt_cache_key", "prompt_cache_retention"),
        *("session_id", "trace", "cache_salt"),  # OpenRouter's and vLLM's
    )
    too_long = "This model's maximum context length is exceeded"

    def explained(self, body: Json, error: ProviderError) -> Json:
        fields = body["error"]
        fields["code"] = error.code or _OPENAI_CODES.get(error.kind)
        if needs_money(error):
            fields["code"] = fields["type"] = "insufficient_quota"
        elif error.kind == "context_length":
            fields["code"], fields["message"] = _OPENAI_CODES[error.kind], saying(self.too_long, error.reason)
        elif error.kind == "rate_limit":
            fields["type"] = "rate_limit_error"
            if error.retry_after is not None and "try again in" not in error.reason:  # a stream has no header for it
                fields["message"] += f" Please try again in {error.retry_after:g}s."
        return body
