"""Amazon Bedrock's Converse and ConverseStream."""

import re
from typing import Any
from urllib.parse import unquote

from crossturn.adapter import Framing, Json, Provider, Route, Support, Transport
from crossturn_adapters._shared import claude
from crossturn_adapters._shared.sdk import import_sdk, made_by
from crossturn_adapters.bedrock import reply, request, stream
from crossturn_adapters.bedrock.blocks import FORMATS
from crossturn_adapters.bedrock.framing import EventFrames
from crossturn_adapters.bedrock.transport import Boto3Transport, boto3_arguments

__all__ = ["BEDROCK", "Bedrock", "boto3_arguments"]

_PATH = re.compile(r"/model/(.+)/converse(-stream)?$")


class Bedrock(Provider, frozen=True, kw_only=True, eq=False):
    format = "bedrock"
    vocabulary = frozenset(
        "role user assistant system text content modelId inferenceConfig toolConfig toolUse toolResult "
        "reasoningContent cachePoint additionalModelRequestFields".split()
    )
    bookkeeping = {"status": "success", "type": "tool_use", "strict": False}

    read_request = request.read_request
    write_request = request.write_request
    read_reply = reply.read_reply
    write_reply = reply.write_reply
    assembler_class = stream.ConverseAssembler
    stream_writer_class = stream.ConverseWriter

    def write_error(self, status: int, reason: str) -> Json:
        return {"message": reason, "__type": "ValidationException" if status == 400 else "InternalServerException"}

    def framing(self) -> Framing:
        return EventFrames()

    def route(self, path: str) -> Route | None:
        return Route(unquote(found[1]), stream=bool(found[2])) if (found := _PATH.search(path)) else None

    def transport(self, client: Any) -> Transport | None:
        return Boto3Transport(client) if made_by(client, "botocore") and hasattr(client, "converse") else None

    def make_client(self, base_url: str | None, asynchronous: bool) -> Any:
        return import_sdk("boto3", "bedrock").client("bedrock-runtime", endpoint_url=base_url)


def _media(sources: Any, **places: Any) -> tuple[Support, ...]:
    return tuple(Support(tuple(FORMATS[kind].values()), sources, where) for kind, where in places.items())


_ANYWHERE, _USER = ("user", "tool"), ("user",)
_OPTIONS = frozenset(
    "max_tokens temperature top_p stop tool_choice allowed_tools response_schema strict_schema cache".split()
)
_THINKING = _OPTIONS | {"thinking", "show_thinking"}

BEDROCK = Bedrock(
    name="bedrock",
    hosts=("bedrock-runtime*.amazonaws.com",),
    model_key=None,
    models=(
        (r"^(?!arn:).", {"options": _OPTIONS}),  # behind an ARN there may be any model
        (
            r"claude",
            {**claude.NEWEST, "options": _THINKING, "media": _media(("data",), image=_ANYWHERE, document=_ANYWHERE)},
        ),
        *claude.OLDER,
        (r"nova", {"server_tools": {"code_execution": {"systemTool": {"name": "nova_code_interpreter"}}}}),
    ),
    unique_ids=True,
    own_call_ids=r"[A-Za-z0-9_.:-]{1,64}",
    system="own",
    user_first=True,
    alternates=True,
    splits_turns=True,
    blank_text="none",
    replies_cite=True,
    media=_media(("data", "url"), image=_ANYWHERE, document=_USER, video=_USER, audio=_USER),
    trusts_own_media=True,
    captions_files=True,
    url_schemes=("s3://",),
    schemas=frozenset({"object-root", "closed"}),
    declares_called_tools=True,
    options=_THINKING,
    efforts=claude.NEWEST["efforts"],
    budgets=(1024, 128_000),
    max_temperature=1,
    forbids_tools=False,
    narrows_tools=False,
    any_json=False,
    stop_reasons={
        "end_turn": "stop",
        "tool_use": "tool_calls",
        "max_tokens": "length",
        "model_context_window_exceeded": "length",
        "stop_sequence": "stop_sequence",
        "content_filtered": "content_filter",
        "guardrail_intervened": "content_filter",
    },
)
