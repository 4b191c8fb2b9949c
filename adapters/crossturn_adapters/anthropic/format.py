"""The Messages format."""

from typing import Any

from crossturn import Request, ServerTool
from crossturn.adapter import Batch, Detection, Framing, Keys, Provider, Repairs, Report
from crossturn_adapters._shared.cache_control import upgraded_marker
from crossturn_adapters._shared.claude import ThinkingRepairs
from crossturn_adapters._shared.tools import upgraded_server_tool
from crossturn_adapters.anthropic import reply, request, server_tools, stream
from crossturn_adapters.anthropic.framing import MessageEvents
from crossturn_adapters.anthropic.options import OPTIONS
from crossturn_adapters.anthropic.serving import MessagesServing


class Anthropic(Provider):
    format = "anthropic"
    keys = Keys(
        aliases={"document_title": "title"},
        bookkeeping={
            "caller": ...,
            "defer_loading": False,
            "type": ...,
            "is_error": False,
            "strict": False,
            "anthropic_version": ...,
        },
        opaque=frozenset({"signature", "encrypted_content", "encrypted_index", "encrypted_stdout"}),
        enumerated=frozenset({"type", "role", "ttl", "media_type", "effort", "service_tier", "allowed_callers"}),
        fields={
            "id": ("id", "tool_use_id"),
            "tool_call_id": ("tool_use_id",),
            "text": ("text", "content"),
            "cache": ("cache_control",),
            "reasoning": ("thinking",),
            "arguments": ("input",),
            "parameters": ("input_schema",),
            "mime_type": ("media_type",),
        },
    )
    option_keys = OPTIONS
    server_tool_kinds = server_tools.KINDS
    stop_reasons = reply.STOP_REASONS
    reply_id_prefix = "msg_"
    detection = Detection(
        usual="role user assistant model max_tokens temperature top_p stream tools tool_choice type text content "
        "cache_control thinking system stop_sequences top_k input_schema tool_use tool_result tool_use_id "
        "server_tool_use source redacted_thinking signature output_config mcp_servers container anthropic_version",
        model_names=r"^claude",
        settings="anthropic_beta anthropic_version betas billing_policy cache_control compaction container "
        "context_management diagnostics fallback_credit_token fallbacks inference_geo max_tokens mcp_servers messages "
        "metadata model output_config output_format resumption server_timeout_minutes service_tier speed "
        "stop_sequences stream system temperature thinking thread tool_choice tools top_k top_p",
        message_keys="role content clear_at output_config",
        content_keys="cache_control caller citations content context data encrypted_content file_id from id input "
        "is_error name server_name signature source status text thinking title to tool tool_changes tool_use_id "
        "toolset_name transformations trigger type",
        content_types="text image document search_result thinking redacted_thinking tool_use tool_result compaction "
        "container_upload fallback server_tool_use mcp_* *_tool_result tool_addition tool_removal",
        batch=Batch("custom_id", "params", ("result", "message")),
    )

    read_request = request.read_request
    write_request = request.write_request
    read_reply = reply.read_reply
    write_reply = reply.write_reply
    write_error = reply.write_error
    serving = MessagesServing()
    assembler_class = stream.MessageAssembler
    stream_writer_class = stream.MessageWriter

    def framing(self) -> Framing:
        return MessageEvents()

    def repairs(self, request: Request, report: Report, is_home: bool) -> Repairs:
        return ThinkingRepairs(request, report, is_home)

    def upgraded(self, value: Any) -> Any:
        if isinstance(value, ServerTool):
            return upgraded_server_tool(self, value, server_tools.VERSION_1_DEFAULTS.get(value.type, {}))
        return upgraded_marker(self.reader(), value)
