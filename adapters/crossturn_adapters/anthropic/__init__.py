"""Anthropic's Messages API, from Anthropic itself or through a cloud."""

from typing import Any

from crossturn.adapter import Support
from crossturn_adapters._shared import claude
from crossturn_adapters._shared.models.claude import MODELS
from crossturn_adapters.anthropic.endpoint import AnthropicEndpoint
from crossturn_adapters.anthropic.format import Anthropic
from crossturn_adapters.anthropic.server_tools import KINDS

_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def _media(types: tuple[str, ...], *sources: Any, named: bool = True) -> Support:
    return Support(types, sources, places=("user", "tool"), named=("data", "url", "file_id") if named else ())


ANTHROPIC = Anthropic(
    "anthropic",
    endpoint=AnthropicEndpoint(hosts=("api.anthropic.com",), priority=1),
    dialect=claude.ClaudeDialect(),
    **claude.RULES,
    stand_in_signature="dW5zaWduZWQ=",  # "unsigned". With none, pydantic-ai hands the reasoning back as a user's words
    own_call_ids=r"[A-Za-z0-9_-]+",
    unique_ids=True,
    tool_names=r"[A-Za-z0-9_-]{1,128}",
    must_start_with_user=True,
    own_calls_may_open=True,
    supports_deferred_tools=True,
    supports_split_turns=True,
    server_calls_need_results=True,
    blank_text="none",
    media_types=(
        _media((*_IMAGES, "image/[*]"), "data", "url", "own_file_id", named=False),
        _media(("application/pdf",), "data", "url", "own_file_id"),
        _media(("text/plain",), "data", "own_file_id"),
        _media(("*",), "own_file_id"),
    ),
    text_files_as_utf8=True,
    max_image_base64=10 * 2**20,
    server_tools=KINDS.definitions(),
    supports_both_domain_lists=False,
    supports_allowed_tools=False,
    max_temperature=1,
    min_output_tokens=0,
    default_max_tokens=8192,
).with_table(MODELS.rules)

# The clouds have no Files API and fetch no URLs, and their SDK clients move the model into the URL.
_CLOUD: dict[str, Any] = {
    "media_types": (_media(_IMAGES, "data", named=False), _media(("application/pdf", "text/plain"), "data")),
    "priority": 0,
    "model_key": None,
}

ANTHROPIC_BEDROCK = ANTHROPIC.derive(
    "anthropic-bedrock",
    hosts=("bedrock-*.amazonaws.com", "bedrock-*.api.aws"),
    sdk_client="AnthropicBedrock",
    server_tools={},
    max_image_base64=5 * 2**20,
    **_CLOUD,
)
ANTHROPIC_VERTEX = ANTHROPIC.derive(
    "anthropic-vertex",
    hosts=("*aiplatform*.googleapis.com",),
    sdk_client="AnthropicVertex",
    server_tools=KINDS.definitions("web_search"),
    **_CLOUD,
)
