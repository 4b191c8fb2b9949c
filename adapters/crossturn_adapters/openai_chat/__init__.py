"""OpenAI's Chat Completions. The other servers that speak it are profiles, in `servers`."""

import os
import re
from typing import Any

from crossturn import InputError, Request
from crossturn.adapter import Batch, HomeRules, Report, Route, Support, Transport
from crossturn_adapters._shared import openai
from crossturn_adapters._shared.sdk import PostTransport, made_by, stand_in_key
from crossturn_adapters.openai_chat import assembler, dialect, reply, request, stream_writer


class OpenAIChat(dialect.Dialect, frozen=True, kw_only=True, eq=False):
    format = "openai-chat"
    model_names = r"^(?!claude)"
    batch = Batch("custom_id", "body", ("response", "body"), (("method", "POST"), ("url", "/v1/chat/completions")))
    aliases = {
        "max_tokens": "max_completion_tokens",
        "max_completion_tokens": "max_tokens",
        "reasoning": "reasoning_content",
        "reasoning_content": "reasoning",
    }
    vocabulary = frozenset(
        "role user assistant model max_tokens temperature top_p stream tools tool_choice type text content "
        "cache_control thinking system stop n seed function functions tool tool_calls tool_call_id developer "
        "refusal image_url input_audio file max_completion_tokens response_format reasoning reasoning_effort "
        "reasoning_content stream_options parallel_tool_calls web_search_options openrouter:web_search weight".split()
    )
    bookkeeping = {"index": ..., "stream_options": ..., "n": 1, "detail": "auto", "prefix": False, "strict": False}

    read_request = request.read_request
    write_request = request.write_request
    read_reply = reply.read_reply
    write_reply = reply.write_reply
    write_error = openai.write_error
    assembler_class = assembler.ChunkAssembler
    stream_writer_class = stream_writer.ChunkWriter
    last_event = "[DONE]"

    def home_rules(self, request: Request, report: Report) -> HomeRules:
        return dialect.RefusedKeys(request, report, self.refused_keys)

    def route(self, path: str) -> Route | None:
        deployment = re.search(r"/deployments/([^/]+)/", path)
        return Route(deployment[1] if deployment else None) if path.endswith("/chat/completions") else None

    def transport(self, client: Any) -> Transport | None:
        if not made_by(client, "openai"):
            return None
        usage = {"stream_options": {"include_usage": True}} if self.takes_stream_options else None
        return PostTransport(client, "openai", "/chat/completions", usage)

    def make_client(self, base_url: str | None, asynchronous: bool) -> Any:
        url = base_url or self.base_url
        if not url and self.key_variable != "OPENAI_API_KEY":
            raise InputError(f"{self.name} has no address of its own; give a base URL or a client")
        # Left to itself, the SDK would send OpenAI's key to whichever server this is.
        variable = self.key_variable or "CROSSTURN_API_KEY"
        if not (key := os.environ.get(variable) or stand_in_key(base_url if self.key_variable else url)):
            raise InputError(f"{self.name} needs its API key in {variable}")
        return openai.make_client(url, key, asynchronous)


IMAGES = Support(openai.IMAGE_TYPES, ("data", "url"))
AUDIO = Support(tuple(openai.AUDIO_FORMATS), ("data",))
_FILES = (Support(("image/*", "audio/*", "video/*"), ()), Support(("*",), ("data", "file_id")))

OPENAI_CHAT = OpenAIChat(
    name="openai-chat",
    **openai.RULES,
    models=(
        *openai.MODELS,
        (openai.TEXT_ONLY_MODELS, {"media": (IMAGES, *_FILES)}),
        (r"-search", {"server_tools": {"web_search": {}}}),
    ),
    key_variable="OPENAI_API_KEY",
    call_ids=r".{1,40}",
    own_call_ids=r".{1,64}",
    media=(IMAGES, AUDIO, *_FILES),
    shares_files_with=("openai-responses", "openai"),
    options=frozenset(
        "max_tokens temperature top_p seed stop tool_choice allowed_tools parallel_calls thinking "
        "response_schema strict_schema stream".split()
    ),
    max_stops=4,
    refused_keys=("tool_calls",),  # as a leftover, it can only be an empty list
    stop_reasons={
        "stop": "stop",
        "tool_calls": "tool_calls",
        "function_call": "tool_calls",
        "length": "length",
        "model_length": "length",
        "content_filter": "content_filter",
    },
)
