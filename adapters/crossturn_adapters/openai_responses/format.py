"""The Responses format."""

from typing import Any

from crossturn import Message, Request, ServerTool, ToolCall
from crossturn.adapter import Batch, Detection, Framing, Keys, Repairs, Report, ServerSentEvents
from crossturn_adapters._shared import openai
from crossturn_adapters._shared.tools import upgraded_server_tool
from crossturn_adapters.openai_responses import (
    assembler,
    client_tools,
    options,
    reply,
    request,
    server_tools,
    stream_writer,
)
from crossturn_adapters.openai_responses.dialect import WithDialect
from crossturn_adapters.openai_responses.notes import ItemNotes
from crossturn_adapters.openai_responses.repairs import ItemRepairs
from crossturn_adapters.openai_responses.serving import ResponsesServing


class OpenAIResponses(WithDialect):
    format = "openai-responses"
    messages_key = "input"
    system_key = "instructions"
    keys = Keys(
        aliases={"filename": "title"},
        bookkeeping=dict.fromkeys(
            ("id", "type", "status", "phase", "include", "execution", "prompt_cache_breakpoint"), ...
        )
        | {"detail": "auto", "defer_loading": False, "format": {"type": "text"}, "container": {"type": "auto"}},
        echoes=frozenset({"logprobs", "parsed", "parsed_arguments", "tool_choice"}),
        opaque=openai.OPAQUE_KEYS | {"fingerprint"},
        enumerated=openai.ENUMERATED_KEYS,
        fields={
            "id": ("call_id", "id"),
            "tool_call_id": ("call_id",),
            "text": ("text", "content"),
            "reasoning": ("summary",),
            "data": ("image_url", "file_data"),
        },
    )
    option_keys = options.OPTIONS
    server_tool_kinds = server_tools.KINDS
    stop_reasons = reply.STOP_REASONS
    reply_id_prefix = "resp_"
    detection = Detection(
        usual="role user assistant content message instructions reasoning text include max_output_tokens "
        "temperature tool_choice previous_response_id input_text output_text input_image input_file "
        "function_call function_call_output web_search code_interpreter image_generation strict",
        model_names=r"^(?!claude|gemini|gemma).",
        settings="access_programs background background_options client_metadata context_management conversation image "
        "include input instructions max_output_tokens max_tool_calls metadata model moderation parallel_tool_calls "
        "previous_response_id prompt prompt_cache_key prompt_cache_options prompt_cache_retention reasoning "
        "safety_identifier service_tier storage_routing store stream stream_options temperature text tool_choice "
        "tools top_logprobs top_p truncation user",
        message_keys="role content type id status phase tools",
        content_keys="annotations audio_url detail file_data file_id file_url filename format image_url logprobs "
        "prompt_cache_breakpoint refusal text type",
        content_types="message reasoning* input_text input_image input_file input_* output_text text refusal program "
        "item_reference additional_tools compaction* configuration_update current_time_reminder mcp_* *_call *_output",
        batch=Batch("custom_id", "body", ("response", "body"), (("method", "POST"), ("url", "/v1/responses"))),
    )

    read_request = request.read_request
    write_request = request.write_request
    read_reply = reply.read_reply
    write_reply = reply.write_reply
    write_error = openai.write_error
    serving = ResponsesServing()
    assembler_class = assembler.ResponseAssembler
    stream_writer_class = stream_writer.ResponseWriter

    def framing(self) -> Framing:
        return ServerSentEvents(name_key="type")

    def repairs(self, request: Request, report: Report, is_home: bool) -> Repairs:
        return ItemRepairs(request, report, is_home)

    def upgraded(self, value: Any) -> Any:
        if isinstance(value, ServerTool):
            return upgraded_server_tool(self, value, server_tools.KINDS.definitions().get(value.type, {}))
        if isinstance(value, ToolCall) and ItemNotes.of(value).item == "custom_tool_call":
            return self.reader().marked(value, free_text=True)
        if isinstance(value, Message) and value.role == "tool" and not value.is_error:
            kind = ItemNotes.of(value).item or "function_call_output"
            return value.replace(is_error=client_tools.has_failed(kind, client_tools.write_output(value, kind)))
        return value
