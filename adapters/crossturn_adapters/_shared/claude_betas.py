"""The betas that a Messages body needs. Without one: "mcp_servers: Extra inputs are not permitted".

The features are what the anthropic SDK's beta types have and its other types lack, which a test checks.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from crossturn.adapter import Json

_MCP_WITHOUT_TOOLSETS = "mcp-client-2025-04-04"
_MCP = "mcp-client-2025-11-20"
_MCP_LISTINGS = "mcp-client-2026-09-15"
_AUTOMATIC_COMPACTION = "compact-2026-01-12"
_COMPACTION_ON_DEMAND = "compact-2026-09-04"
_FALLBACKS = "server-side-fallback-2026-07-01"
_ADVISOR = "advisor-tool-2026-03-01"
_RESUMPTION = "resumption-2026-10-08"

_KEYS = {
    "billing_policy": "user-profiles-billing-2026-10-01",
    "compaction": _COMPACTION_ON_DEMAND,
    "fallback_credit_token": "fallback-credit-2026-07-01",
    "fallbacks": _FALLBACKS,
    "output_format": "structured-outputs-2025-11-13",
    "resumption": _RESUMPTION,
    "server_timeout_minutes": _RESUMPTION,
    "thread": "message-threads-2026-08-12",
}
_MESSAGE_KEYS = {
    "clear_at": "mid-conversation-system-clear-at-2026-08-21",
    "output_config": "mid-conversation-output-config-2026-07-01",
}
_THINKING_DISPLAYS = {"updates": "thinking-display-updates-2026-08-18", "titles": "thinking-display-titles-2026-12-01"}
_TOOLS = {
    "advisor_20260301": _ADVISOR,
    "bash_20241022": "computer-use-2024-10-22",
    "computer_20241022": "computer-use-2024-10-22",
    "computer_20250124": "computer-use-2025-01-24",
    "computer_20251124": "computer-use-2025-11-24",
    "mcp_toolset": _MCP,
    "text_editor_20241022": "computer-use-2024-10-22",
}
_BLOCKS = {"advisor_tool_result": _ADVISOR, "fallback": _FALLBACKS, "mcp_tool_listing": _MCP_LISTINGS}
_PLAIN_BLOCKS = ("text", "tool_use", "tool_result", "thinking")
# A later version of one of these takes the place of an earlier one. Other betas of one name are separate features.
_SUCCESSIVE = ("mcp-client-", "server-side-fallback-", "fallback-credit-")


def with_needed_betas(given: Iterable[str], body: Json, on_bedrock: bool = False) -> list[str]:
    """The caller's own betas, and then those that `body` needs beyond them."""
    betas = list(dict.fromkeys(given))
    needed = {*_for_settings(body), *_for_messages(body)}
    for tool in _objects(body.get("tools")):
        needed.update(_for_tool(tool))
        if on_bedrock:
            needed.update(_for_tool_on_bedrock(tool))
    for beta in sorted(needed, reverse=True):
        family = next((each for each in _SUCCESSIVE if beta.startswith(each)), beta)
        if not any(each.startswith(family) and each >= beta for each in betas):
            betas.append(beta)
    return betas


def _for_settings(body: Json) -> Iterator[str]:
    yield from (beta for key, beta in _KEYS.items() if body.get(key) is not None)
    if body.get("mcp_servers"):
        yield _MCP_WITHOUT_TOOLSETS
    if body.get("speed") == "fast":
        yield "fast-mode-2026-02-01"
    if _object(body.get("output_config")).get("task_budget"):
        yield "task-budgets-2026-03-13"
    if body.get("context_management") is not None:
        edits = _objects(_object(body["context_management"]).get("edits"))
        for kind in [_type(edit) for edit in edits] or [""]:
            yield _AUTOMATIC_COMPACTION if kind.startswith("compact_") else "context-management-2025-06-27"
    thinking = _object(body.get("thinking"))
    if thinking.get("block_binding"):
        yield "thinking-binding-controls-2026-08-01"
    if beta := _THINKING_DISPLAYS.get(str(thinking.get("display"))):
        yield beta
    if type(limit := body.get("max_tokens")) is int:
        # Only a budget for the whole tool loop may be larger than one reply.
        if type(budget := thinking.get("budget_tokens")) is int and budget >= limit:
            yield "interleaved-thinking-2025-05-14"
        if limit > 64_000 and "claude-3-7" in str(body.get("model")):
            yield "output-128k-2025-02-19"


def _for_tool(tool: Json) -> Iterator[str]:
    if beta := _TOOLS.get(_type(tool)):
        yield _MCP_LISTINGS if beta == _MCP and tool.get("tools") is not None else beta


def _for_tool_on_bedrock(tool: Json) -> Iterator[str]:
    """These have left beta at Anthropic itself."""
    if _type(tool).startswith("tool_search_tool_"):
        yield "tool-search-tool-2025-10-19"
    if tool.get("input_examples"):
        yield "tool-examples-2025-10-29"


def _for_messages(body: Json) -> Iterator[str]:
    for message in _objects(body.get("messages")):
        if not message.keys().isdisjoint(_MESSAGE_KEYS):
            yield from (beta for key, beta in _MESSAGE_KEYS.items() if message.get(key) is not None)
        if type(content := message.get("content")) is list:
            for block in content:
                if type(block) is dict and block.get("type") not in _PLAIN_BLOCKS:
                    yield from _for_block(block, body)


def _for_block(block: Json, body: Json) -> Iterator[str]:
    kind = _type(block)
    if kind in _BLOCKS:
        yield _BLOCKS[kind]
    elif kind == "server_tool_use" and block.get("name") == "advisor":
        yield _ADVISOR
    elif kind in ("mcp_tool_use", "mcp_tool_result") and not body.get("mcp_servers"):
        yield _MCP
    elif kind == "compaction":
        yield _COMPACTION_ON_DEMAND if block.get("signature") else _AUTOMATIC_COMPACTION
        for change in _objects(block.get("tool_changes")):
            yield from _for_block(change, body)
    elif kind in ("tool_addition", "tool_removal"):
        if definition := _object(_object(block.get("tool")).get("definition")):
            yield "inline-tools-2026-09-15"
            yield from [_MCP_LISTINGS] if _type(definition) == "mcp_toolset" else _for_tool(definition)
        else:
            yield "mid-conversation-tool-changes-2026-07-01"


# A malformed key is for the provider to refuse, so these do not raise.


def _object(value: Any) -> Json:
    return value if type(value) is dict else {}


def _objects(value: Any) -> list[Json]:
    return list(map(_object, value)) if type(value) is list else []


def _type(wire: Json) -> str:
    return str(wire.get("type"))
