"""The Converse format."""

from typing import Any

from crossturn import Request, ServerTool
from crossturn.adapter import Detection, Framing, Keys, Provider, Repairs, Report
from crossturn_adapters._shared.aws_frames import EventFrames
from crossturn_adapters._shared.tools import upgraded_server_tool
from crossturn_adapters.bedrock import reply, request, server_tools, stream
from crossturn_adapters.bedrock.options import OPTIONS
from crossturn_adapters.bedrock.repairs import ConverseRepairs
from crossturn_adapters.bedrock.serving import BedrockServing, write_error


class Bedrock(Provider):
    format = "bedrock"
    keys = Keys(
        bookkeeping={"status": "success", "type": "tool_use", "strict": False},
        opaque=frozenset({"signature", "redactedContent", "bytes"}),
        enumerated=frozenset({"type", "role", "status", "format", "ttl", "anthropic_beta", "qualifiers", "trace"}),
        fields={
            "id": ("toolUseId",),
            "tool_call_id": ("toolUseId",),
            "reasoning": ("text",),
            "arguments": ("input",),
            "parameters": ("json",),
            "data": ("bytes",),
            "mime_type": ("format",),
        },
    )
    option_keys = OPTIONS
    server_tool_kinds = server_tools.KINDS
    stop_reasons = reply.STOP_REASONS
    detection = Detection(
        usual="role user assistant system text content modelId inferenceConfig toolConfig toolUse toolResult "
        "reasoningContent cachePoint additionalModelRequestFields",
        settings="modelId messages system inferenceConfig toolConfig guardrailConfig projectIdentifier outputConfig "
        "additionalModelRequestFields additionalModelResponseFieldPaths promptVariables requestMetadata "
        "performanceConfig serviceTier",
        message_keys="role content",
        content_keys="text image document video audio toolUse toolResult guardContent cachePoint reasoningContent "
        "citationsContent searchResult toolAddition toolRemoval",
    )

    read_request = request.read_request
    write_request = request.write_request
    read_reply = reply.read_reply
    write_reply = reply.write_reply
    write_error = write_error
    serving = BedrockServing()
    assembler_class = stream.ConverseAssembler
    stream_writer_class = stream.ConverseWriter

    def framing(self) -> Framing:
        return EventFrames()

    def repairs(self, request: Request, report: Report, is_home: bool) -> Repairs:
        return ConverseRepairs(request, report, is_home)

    def upgraded(self, value: Any) -> Any:
        return upgraded_server_tool(self, value, {}) if isinstance(value, ServerTool) else value
