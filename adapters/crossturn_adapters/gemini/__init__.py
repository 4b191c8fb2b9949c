"""Gemini's generateContent, from the Gemini API or Vertex AI. Each refuses the other's signatures."""

import re
from typing import Any

from crossturn import Message
from crossturn.adapter import Assembler, Batch, Json, Route, StreamWriter, Transport, restore_envelope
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

    def write_error(self, status: int, reason: str) -> Json:
        return google.error_body(status, reason)

    def assembler(self) -> Assembler:
        return stream.CandidateAssembler(self)

    def stream_writer(self) -> StreamWriter:
        return stream.CandidateWriter()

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
    [
        "max_tokens",
        "temperature",
        "top_p",
        "top_k",
        "seed",
        "stop",
        "tool_choice",
        "allowed_tools",
        "thinking",
        "show_thinking",
        "response_schema",
        "strict_schema",
    ]
)

GEMINI = Gemini(
    name="gemini",
    hosts=google.HOSTS,
    priority=1,
    model_key=None,
    models=(
        (
            r"gemini-[12]",
            {"signature_placeholder": None, "mixes_tools": False, "media": google.media(), "efforts": ("none", "auto")},
        ),
        (r"gemini-(1|2\.0)(?!.*thinking)", {"options": _OPTIONS - {"thinking", "show_thinking"}}),
    ),
    call_ids=r".{1,128}",
    tool_names=r"[A-Za-z_][A-Za-z0-9_.:-]{0,127}",
    system="leading",
    user_first=True,
    splits_turns=True,
    orders_results=True,
    prefills=False,
    blank_text="spaces",
    rounds_integers=True,
    signature_placeholder="c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=",  # base64 of skip_thought_signature_validator
    media=google.media("tool"),
    trusts_own_media=True,
    url_schemes=("https://", "http://", "gs://"),
    shares_files_with=("gemini-interactions",),
    server_tools={
        "web_search": {"googleSearch": {}},
        "web_fetch": {"urlContext": {}},
        "code_execution": {"codeExecution": {}},
    },
    strict_tools=False,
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

VERTEX = GEMINI.derive("vertex", hosts=("*aiplatform*.googleapis.com",), priority=0, vertex=True, shares_files_with=())
