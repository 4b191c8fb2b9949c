"""The Chat Completions format."""

from typing import Any

from crossturn import Message, Request, ServerTool, Thinking, ToolCall
from crossturn.adapter import Batch, Detection, Framing, Keys, ServerSentEvents
from crossturn_adapters._shared import openai
from crossturn_adapters._shared.cache_control import upgraded_marker
from crossturn_adapters._shared.tools import upgraded_server_tool
from crossturn_adapters.openai_chat import assembler, options, reply, request, stream_writer, tools
from crossturn_adapters.openai_chat.calls import legacy_id
from crossturn_adapters.openai_chat.dialect import WithDialect
from crossturn_adapters.openai_chat.notes import BlockNotes, ReplyNotes, RequestNotes, SearchNotes
from crossturn_adapters.openai_chat.serving import ChatServing


class OpenAIChat(WithDialect):
    format = "openai-chat"
    keys = Keys(
        aliases={
            "max_tokens": "max_completion_tokens",
            "max_completion_tokens": "max_tokens",
            "reasoning": "reasoning_content",
            "reasoning_content": "reasoning",
        },
        bookkeeping={
            "index": ...,
            "prompt_cache_breakpoint": ...,
            "format": {"type": "text"},
            "stream_options": ...,
            "n": 1,
            "detail": "auto",
            "prefix": False,
            "strict": False,
            "store": False,
        },
        echoes=frozenset({"logprobs", "token_ids", "data", "parsed", "parsed_arguments", "tool_choice"}),
        opaque=openai.OPAQUE_KEYS,
        enumerated=openai.ENUMERATED_KEYS,
        fields={
            "text": ("text", "content"),
            "reasoning": ("reasoning_content", "reasoning", "thinking"),
            "data": ("url",),
        },
    )
    option_keys = options.OPTIONS
    server_tool_kinds = tools.KINDS
    stop_reasons = reply.STOP_REASONS
    clients_expect_free_text = False  # the SDK's stream helper fails on one
    reply_id_prefix = "chatcmpl-"
    detection = Detection(
        usual="role user assistant model max_tokens temperature top_p stream tools tool_choice type text content "
        "cache_control thinking system stop n seed function functions tool tool_calls tool_call_id developer "
        "refusal image_url input_audio file max_completion_tokens response_format reasoning reasoning_effort "
        "reasoning_content stream_options parallel_tool_calls web_search_options openrouter:web_search weight",
        model_names=r"^(?!claude)",
        # OpenAI's keys, and then those of the other servers.
        settings="audio frequency_penalty function_call functions logit_bias logprobs max_completion_tokens max_tokens "
        "messages metadata modalities model moderation n parallel_tool_calls prediction presence_penalty "
        "prompt_cache_key prompt_cache_options prompt_cache_retention reasoning_effort response_format "
        "safety_identifier seed service_tier stop store stream stream_options temperature tool_choice tools "
        "top_logprobs top_p user verbosity web_search_options "
        "cache_control chat_template_kwargs clear_thinking data_sources echo enable_thinking extra_body grammar "
        "include_reasoning json_schema min_p models plugins provider random_seed reasoning reasoning_format "
        "repetition_penalty safe_prompt search_parameters search_settings thinking top_k transforms usage",
        message_keys="role content name refusal annotations audio tool_calls tool_call_id function_call weight "
        "reasoning reasoning_content reasoning_details reasoning_signature prefix partial cache_control extra_content",
        content_keys="type text image_url video_url input_audio file refusal document_url document_name thinking "
        "closed signature id index function custom cache_control prompt_cache_breakpoint extra_content",
        content_types="text image_url video_url input_audio file refusal document_url thinking function custom",
        batch=Batch("custom_id", "body", ("response", "body"), (("method", "POST"), ("url", "/v1/chat/completions"))),
    )

    read_request = request.read_request
    write_request = request.write_request
    read_reply = reply.read_reply
    write_reply = reply.write_reply
    write_error = openai.write_error
    serving = ChatServing()
    assembler_class = assembler.ChunkAssembler
    stream_writer_class = stream_writer.ChunkWriter

    def framing(self) -> Framing:
        return ServerSentEvents(end_marker="[DONE]")

    def upgraded(self, value: Any) -> Any:
        reader = self.reader()
        if not isinstance(value, Request | Message | ServerTool):
            value = upgraded_marker(reader, value)
        match value:
            case ServerTool() if not SearchNotes.of(value).option:
                return upgraded_server_tool(self, value, tools.KINDS.definitions().get(value.type, {}))
            case Request() if value.options.thinking is not None and self.dialect.effort_key == "thinking":
                return reader.noted(value, RequestNotes(effort_key="reasoning_effort"))  # all that was read then
            case ToolCall(server=True):
                return reader.marked(value, report_only=True, shares_item=True)
            case ToolCall(residue=residue) if residue and (residue.notes or {}).get("custom"):
                return reader.marked(value, free_text=True)
            case Thinking() if BlockNotes.of(value).key != "content":
                return reader.marked(value, shares_item=True)
            case Message():
                blocks = tuple(map(self._with_legacy_note, value.content))
                value = value.replace(content=blocks)
                return reader.marked(value, other_answers=True) if ReplyNotes.of(value).choices else value
        return value

    def _with_legacy_note(self, block: Any) -> Any:
        """Version 1 knew a call in the old form by its id alone."""
        is_legacy = isinstance(block, ToolCall) and block.id == legacy_id(block.name)
        return self.reader().noted(block, BlockNotes(legacy=True)) if is_legacy else block
