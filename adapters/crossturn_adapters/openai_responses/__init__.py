"""OpenAI's Responses API."""

from typing import Any

from crossturn import Request
from crossturn.adapter import Batch, HomeRules, Provider, Report, Route, Support, Transport
from crossturn_adapters._shared import openai
from crossturn_adapters._shared.sdk import PostTransport, made_by, stand_in_key
from crossturn_adapters.openai_responses import reply, request, stream
from crossturn_adapters.openai_responses.home_rules import ItemRules


class OpenAIResponses(Provider, frozen=True, kw_only=True, eq=False):
    format = "openai-responses"
    messages_key = "input"
    system_key = "instructions"
    model_names = r"^(?!claude|gemini|gemma)."
    batch = Batch("custom_id", "body", ("response", "body"), (("method", "POST"), ("url", "/v1/responses")))
    aliases = {"filename": "title"}
    vocabulary = frozenset(
        "role user assistant content message instructions reasoning text include max_output_tokens "
        "temperature tool_choice previous_response_id input_text output_text input_image input_file "
        "function_call function_call_output web_search code_interpreter image_generation strict".split()
    )
    bookkeeping = dict.fromkeys(("id", "type", "status", "phase", "include", "execution"), ...) | {"detail": "auto"}

    read_request = request.read_request
    write_request = request.write_request
    read_reply = reply.read_reply
    write_reply = reply.write_reply
    write_error = openai.write_error
    assembler_class = stream.ResponseAssembler
    stream_writer_class = stream.ResponseWriter
    event_name_key = "type"

    def home_rules(self, request: Request, report: Report) -> HomeRules:
        return ItemRules(request, report)

    def route(self, path: str) -> Route | None:
        return Route() if path.endswith("/responses") else None

    def transport(self, client: Any) -> Transport | None:
        return PostTransport(client, "openai", "/responses") if made_by(client, "openai") else None

    def make_client(self, base_url: str | None, asynchronous: bool) -> Any:
        return openai.make_client(base_url, stand_in_key(base_url, "OPENAI_API_KEY"), asynchronous)


_IMAGES = Support(openai.IMAGE_TYPES, ("data", "url", "file_id"), ("user", "tool"))
_FILES = (Support(("image/*", "audio/*", "video/*"), ()), Support(("*",), ("data", "url", "file_id"), ("user", "tool")))
_OPTIONS = frozenset(
    "max_tokens temperature top_p tool_choice allowed_tools parallel_calls thinking show_thinking "
    "response_schema strict_schema stream".split()
)

OPENAI_RESPONSES = OpenAIResponses(
    name="openai-responses",
    **openai.RULES,
    models=(
        *openai.MODELS,
        (openai.TEXT_ONLY_MODELS, {"media": (_IMAGES, *_FILES)}),
        (r"^(gpt-[34]|chatgpt)", {"options": _OPTIONS - {"show_thinking"}}),
    ),
    priority=1,
    call_ids=r".{1,64}",
    splits_turns=True,
    replies_unsigned=False,
    media=(_IMAGES, Support(tuple(openai.AUDIO_FORMATS), ("data",)), *_FILES),
    trusts_own_media=True,
    shares_files_with=("openai-chat", "openai"),
    server_tools={
        "web_search": {"type": "web_search"},
        "code_execution": {"type": "code_interpreter", "container": {"type": "auto"}},
        "image_generation": {"type": "image_generation"},
    },
    options=_OPTIONS,
    stop_reasons={"completed": "stop", "max_output_tokens": "length", "content_filter": "content_filter"},
)
