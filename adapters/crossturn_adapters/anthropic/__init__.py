"""Anthropic's Messages API, from Anthropic itself or through a cloud."""

import re
from typing import Any
from urllib.parse import unquote

from crossturn import Request
from crossturn.adapter import Batch, HomeRules, Provider, Report, Route, Support, Transport
from crossturn_adapters._shared import claude
from crossturn_adapters._shared.sdk import PostTransport, import_sdk, made_by, stand_in_key
from crossturn_adapters.anthropic import caching, reply, request, stream

_CLOUD_PATH = re.compile(
    r"/publishers/anthropic/models/([^/:]+):(stream)?rawPredict$|/model/([^/]+)/invoke$", re.IGNORECASE
)


class Anthropic(Provider, frozen=True, kw_only=True, eq=False):
    format = "anthropic"
    model_names = r"^claude"
    batch = Batch("custom_id", "params", ("result", "message"))
    aliases = {"document_title": "title"}
    vocabulary = frozenset(
        "role user assistant model max_tokens temperature top_p stream tools tool_choice type text content "
        "cache_control thinking system stop_sequences top_k input_schema tool_use tool_result tool_use_id "
        "server_tool_use source redacted_thinking signature output_config mcp_servers container "
        "anthropic_version".split()
    )
    bookkeeping = {"caller": ..., "type": ..., "is_error": False, "strict": False, "anthropic_version": ...}

    sdk_client: str = "Anthropic"
    """The SDK's client class for this provider."""

    read_request = request.read_request
    write_request = request.write_request
    read_reply = reply.read_reply
    write_reply = reply.write_reply
    write_error = reply.write_error
    assembler_class = stream.MessageAssembler
    stream_writer_class = stream.MessageWriter
    event_name_key = "type"

    def home_rules(self, request: Request, report: Report) -> HomeRules:
        return caching.CacheMarkers(request, report)

    def route(self, path: str) -> Route | None:
        if cloud := _CLOUD_PATH.search(path):
            return Route(unquote(cloud[1] or cloud[3]), stream=bool(cloud[2]))
        return Route() if path.endswith("/v1/messages") else None

    def transport(self, client: Any) -> Transport | None:
        return PostTransport(client, "anthropic", "/v1/messages") if made_by(client, "anthropic") else None

    def make_client(self, base_url: str | None, asynchronous: bool) -> Any:
        key = self.sdk_client == "Anthropic" and stand_in_key(base_url, "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
        return getattr(import_sdk("anthropic", "anthropic"), "Async" * asynchronous + self.sdk_client)(
            **({"api_key": key} if key else {}), base_url=base_url
        )


_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")

ANTHROPIC = Anthropic(
    name="anthropic",
    hosts=("api.anthropic.com",),
    priority=1,
    models=(*claude.OLDER, (r"claude-(v?2|instant|3-(opus|sonnet|haiku))", {"default_max_tokens": 4096})),
    **claude.NEWEST,
    call_ids=r"[A-Za-z0-9_-]{1,64}",
    own_call_ids=r"[A-Za-z0-9_-]+",
    unique_ids=True,
    tool_names=r"[A-Za-z0-9_-]{1,128}",
    user_first=True,
    splits_turns=True,
    pairs_server_calls=True,
    blank_text="none",
    media=(
        Support((*_IMAGES, "image/[*]", "application/pdf"), ("data", "url", "own_file_id"), ("user", "tool")),
        Support(("text/plain",), ("data", "own_file_id"), ("user", "tool")),
        Support(("*",), ("own_file_id",), ("user", "tool")),
    ),
    decodes_text=True,
    max_image_base64=10 * 2**20,
    server_tools={
        "web_search": {"type": "web_search_20250305", "name": "web_search"},
        "web_fetch": {"type": "web_fetch_20250910", "name": "web_fetch"},
        "code_execution": {"type": "code_execution_20250825", "name": "code_execution"},
    },
    options=frozenset(
        "max_tokens temperature top_p top_k stop tool_choice allowed_tools parallel_calls thinking "
        "show_thinking response_schema strict_schema cache stream".split()
    ),
    max_temperature=1,
    default_max_tokens=8192,
    narrows_tools=False,
    any_json=False,
    stop_reasons={
        "end_turn": "stop",
        "tool_use": "tool_calls",
        "max_tokens": "length",
        "model_context_window_exceeded": "length",
        "stop_sequence": "stop_sequence",
        "pause_turn": "pause_turn",
        "refusal": "refusal",
    },
)

# The clouds have no Files API and fetch no URLs, and their SDK clients move the model into the URL.
_INLINE_ONLY = (Support((*_IMAGES, "application/pdf", "text/plain"), ("data",), ("user", "tool")),)
_CLOUD: dict[str, Any] = {"media": _INLINE_ONLY, "priority": 0, "model_key": None}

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
    server_tools={"web_search": ANTHROPIC.server_tools["web_search"]},
    **_CLOUD,
)
