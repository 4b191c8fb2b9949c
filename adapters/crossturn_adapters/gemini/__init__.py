"""Gemini's generateContent, from the Gemini API or Vertex AI. Each refuses the other's signatures."""

import re
from typing import Any

from crossturn import Message
from crossturn.adapter import Batch, Json, Route, Transport, restore_envelope
from crossturn_adapters._shared import google
from crossturn_adapters.gemini import reply, request, spelling, stream
from crossturn_adapters.gemini.host import Host
from crossturn_adapters.gemini.transport import GeminiTransport

_PATH = re.compile(r"/([^/:]+):(generate|streamGenerate)Content$")


class Gemini(Host, frozen=True, kw_only=True, eq=False):
    format = "gemini"
    messages_key = "contents"
    system_key = "systemInstruction"
    batch = Batch("key", "request", ("response",))
    aliases = spelling.ALIASES
    vocabulary = frozenset("parts role user model text".split())
    bookkeeping = {
        "role": ...,
        "id": ...,
        "thought": False,
        "responseModalities": ["TEXT"],
        "includeServerSideToolInvocations": ...,
    }

    read_request = request.read_request
    write_request = request.write_request
    read_reply = reply.read_reply
    write_reply = reply.write_reply
    write_error = google.write_error
    assembler_class = stream.CandidateAssembler
    stream_writer_class = stream.CandidateWriter

    def route(self, path: str) -> Route | None:
        return Route(found[1], stream=found[2] != "generate") if (found := _PATH.search(path)) else None

    def transport(self, client: Any) -> Transport | None:
        api = google.api_client(client)
        return GeminiTransport(client, api) if api and bool(api.vertexai) == self.vertex else None

    def make_client(self, base_url: str | None, asynchronous: bool) -> Any:
        return google.make_client(base_url, self.vertex)

    def continuation(self, body: Json, reply: Message) -> Json | None:
        candidate = restore_envelope({"candidates": [{}]}, reply.residue).get("candidates", [{}])[0]
        return body | {"continuationToken": token} if (token := candidate.get("continuationToken")) else None


_OPTIONS = frozenset(
    "max_tokens temperature top_p top_k seed stop tool_choice allowed_tools thinking show_thinking "
    "response_schema strict_schema".split()
)

GEMINI = Gemini(
    name="gemini",
    **google.RULES,
    priority=2,
    model_key=None,
    models=(
        (
            r"gemini-[12]",
            {"signature_placeholder": None, "mixes_tools": False, "media": google.media(), "efforts": ("none", "auto")},
        ),
        (r"gemini-(1|2\.0)(?!.*thinking)", {"options": _OPTIONS - {"thinking", "show_thinking"}}),
    ),
    system="leading",
    orders_results=True,
    signature_placeholder="c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=",  # base64 of skip_thought_signature_validator
    shares_files_with=("gemini-interactions",),
    server_tools={
        "web_search": {"googleSearch": {}},
        "web_fetch": {"urlContext": {}},
        "code_execution": {"codeExecution": {}},
    },
    options=_OPTIONS,
    efforts=("none", "auto", *google.LEVELS),
    budgets=(1, 32_768),
    max_stops=5,
    stop_reasons={
        "STOP": "stop",
        "MAX_TOKENS": "length",
        "CONTINUATION": "continuation",
        **dict.fromkeys(
            ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR", "IMAGE_SAFETY"),
            "content_filter",
        ),
    },
)

VERTEX = GEMINI.derive("vertex", hosts=("*aiplatform*.googleapis.com",), priority=1, vertex=True)
