"""The Interactions format."""

from typing import Any

from crossturn import ServerTool
from crossturn.adapter import Detection, Framing, Keys, Provider, ServerSentEvents
from crossturn_adapters._shared import google
from crossturn_adapters._shared.tools import upgraded_server_tool
from crossturn_adapters.gemini_interactions import reply, request, steps, stream
from crossturn_adapters.gemini_interactions.serving import InteractionsServing


class GeminiInteractions(Provider):
    format = "gemini-interactions"
    messages_key = "input"
    system_key = "system_instruction"
    keys = Keys(
        bookkeeping={"is_error": False},
        opaque=frozenset({"signature"}),
        enumerated=frozenset({"type", "status", "mime_type", "resolution", "mode"}),
        fields={"id": ("id", "call_id"), "tool_call_id": ("call_id",), "reasoning": ("summary",)},
    )
    option_keys = request.OPTIONS
    server_tool_kinds = steps.KINDS
    stop_reasons = reply.STOP_REASONS
    reply_id_prefix = "v1_"
    detection = Detection(
        usual="content text system_instruction generation_config response_format previous_interaction_id user_input "
        "model_output thought function_call function_result google_search url_context",
        model_names=r"gemini|gemma",
        settings="agent agent_config background cache_control cached_content continuation_token environment "
        "generation_config input input_mode labels model previous_interaction_id response_format response_mime_type "
        "response_modalities safety_settings service_tier store stream system_instruction tools webhook_config",
        content_types="text image audio video document thought model_output *_input *_call *_result",
    )

    read_request = request.read_request
    write_request = request.write_request
    read_reply = reply.read_reply
    write_reply = reply.write_reply
    write_error = google.write_error
    serving = InteractionsServing()
    assembler_class = stream.InteractionAssembler
    stream_writer_class = stream.InteractionWriter

    def framing(self) -> Framing:
        return ServerSentEvents(name_key="event_type")

    def upgraded(self, value: Any) -> Any:
        if isinstance(value, ServerTool):
            return upgraded_server_tool(self, value, steps.KINDS.definitions().get(value.type, {}))
        if value.residue and isinstance(
            step := (value.residue.notes or {}).get("step"), dict
        ):  # an output's other keys
            notes = {name: note for name, note in value.residue.notes.items() if name != "step"} or None
            return self.reader().keep_envelope(value.replace(residue=value.residue.replace(notes=notes)), step, {})
        return value
