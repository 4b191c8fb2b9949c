"""Gemini's Interactions API."""

from typing import Any

from crossturn import Message
from crossturn.adapter import Json, Provider, Route, Transport, restore_envelope
from crossturn_adapters._shared import google
from crossturn_adapters.gemini_interactions import reply, request, stream
from crossturn_adapters.gemini_interactions.transport import InteractionsTransport


class GeminiInteractions(Provider, frozen=True, kw_only=True, eq=False):
    format = "gemini-interactions"
    messages_key = "input"
    system_key = "system_instruction"
    model_names = r"gemini|gemma"
    vocabulary = frozenset(
        "content text system_instruction generation_config response_format previous_interaction_id user_input "
        "model_output thought function_call function_result google_search url_context".split()
    )
    bookkeeping = {"is_error": False}

    read_request = request.read_request
    write_request = request.write_request
    read_reply = reply.read_reply
    write_reply = reply.write_reply
    write_error = google.write_error
    assembler_class = stream.InteractionAssembler
    stream_writer_class = stream.InteractionWriter
    event_name_key = "event_type"

    def route(self, path: str) -> Route | None:
        return Route() if path.endswith("/interactions") else None

    def transport(self, client: Any) -> Transport | None:
        return InteractionsTransport(client, api) if (api := google.api_client(client)) else None

    def make_client(self, base_url: str | None, asynchronous: bool) -> Any:
        return google.make_client(base_url)

    def continuation(self, body: Json, reply: Message) -> Json | None:
        if not (token := restore_envelope({}, reply.residue).get("continuation_token")):
            return None
        if body.get("store") is False:
            return body | {"continuation_token": token}
        return body | {"continuation_token": token, "previous_interaction_id": reply.id, "input": []}


GEMINI_INTERACTIONS = GeminiInteractions(
    name="gemini-interactions",
    **google.RULES,
    system="own",
    replies_cite=True,
    shares_files_with=("gemini",),
    server_tools={
        "web_search": {"type": "google_search"},
        "web_fetch": {"type": "url_context"},
        "code_execution": {"type": "code_execution"},
    },
    options=frozenset(
        "max_tokens temperature top_p seed stop tool_choice allowed_tools thinking show_thinking "
        "response_schema strict_schema stream".split()
    ),
    efforts=google.LEVELS,
    stop_reasons={
        "completed": "stop",
        "requires_action": "tool_calls",
        "incomplete": "length",
        "requires_continuation": "continuation",
    },
)
