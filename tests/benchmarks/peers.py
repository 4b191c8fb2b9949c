"""The same work, done by other libraries. Importing this module leaves only loopback: some of them download things."""

# ruff: noqa: E402
import logging
import os
import socket


def _loopback_only(function, host_of):
    def guarded(*arguments, **options):
        if host_of(*arguments) != "127.0.0.1":
            raise OSError("the benchmark has no network")
        return function(*arguments, **options)

    return guarded


os.environ |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True"}
logging.disable(logging.WARNING)  # LangChain warns about each schema on each turn, which would be timed
os.environ["PYDANTIC_AI_NO_BANNER"] = "1"
socket.getaddrinfo = _loopback_only(socket.getaddrinfo, lambda host, *_: host)
socket.socket.connect = _loopback_only(socket.socket.connect, lambda _, address: address[0])

import litellm
import openai
from anthropic._models import construct_type
from anthropic.lib.streaming._messages import accumulate_event
from anthropic.types import RawMessageStreamEvent
from google.genai import types as gemini_types
from litellm.completion_extras.litellm_responses_transformation.transformation import (
    LiteLLMResponsesTransformationHandler,
)
from litellm.google_genai.adapters.transformation import GoogleGenAIAdapter
from litellm.llms.anthropic.messages.adapters.transformation import LiteLLMAnthropicMessagesAdapter
from litellm.llms.vertex_ai.gemini.transformation import _transform_request_body
from litellm.responses.litellm_completion_transformation.transformation import LiteLLMCompletionResponsesConfig
from llm_rosetta.pipeline import ConversionPipeline
from openai.lib.streaming.chat import ChatCompletionStreamState
from openai.lib.streaming.responses._responses import ResponseStreamState
from openai.types.chat import ChatCompletionChunk
from openai.types.responses import ResponseStreamEvent

from tests.support import MODELS

ROSETTA_NAMES = {
    "anthropic": "anthropic",
    "openai-chat": "openai_chat",
    "openai-responses": "openai_responses",
    "gemini": "google",
}


def rosetta(source, target):
    return lambda body: ConversionPipeline(ROSETTA_NAMES[source], ROSETTA_NAMES[target]).convert_request(body)


def litellm_translate(source, target):
    """litellm's own transformations, called directly: into its Chat form, and out of it."""
    return lambda body: _from_chat(_to_chat(body, source), target, MODELS[target])


def _to_chat(body, source):
    model = MODELS[source]
    if source == "anthropic":
        return LiteLLMAnthropicMessagesAdapter().translate_anthropic_to_openai(body)[0]
    if source == "openai-responses":
        return LiteLLMCompletionResponsesConfig.transform_responses_api_request_to_chat_completion_request(
            model, body["input"], body
        )
    if source == "gemini":
        rest = {key: body[key] for key in ("tools", "systemInstruction")}
        return GoogleGenAIAdapter().translate_generate_content_to_completion(
            model, body["contents"], body["generationConfig"], **rest
        )
    return body


def _from_chat(chat, target, model):
    messages, options = list(chat["messages"]), {"tools": chat["tools"], "max_tokens": 1024}
    if target == "anthropic":
        config = litellm.AnthropicConfig()
        return config.transform_request(model, messages, config.map_openai_params(options, {}, model, True), {}, {})
    if target == "openai-responses":
        return LiteLLMResponsesTransformationHandler().transform_request(model, messages, options, {}, {}, None)
    if target == "gemini":
        mapped = litellm.GoogleAIStudioGeminiConfig().map_openai_params(options, {}, model, True)
        return _transform_request_body(messages, model, mapped, "gemini", {}, None)
    return chat


def sdk_fold(provider):
    """The SDK's way from parsed events to a reply: it builds a typed event of each, and accumulates those."""

    def anthropic_fold(events):
        snapshot, buffers = None, {}
        for event in events:
            typed = construct_type(type_=RawMessageStreamEvent, value=event)
            snapshot = accumulate_event(event=typed, current_snapshot=snapshot, json_bufs=buffers)
        return snapshot

    def chat_fold(events):
        state = ChatCompletionStreamState()
        for event in events:
            state.handle_chunk(openai._models.construct_type(type_=ChatCompletionChunk, value=event))
        return state.get_final_completion()

    def responses_fold(events):
        state = ResponseStreamState(input_tools=openai.omit, text_format=openai.omit)
        return [
            state.handle_event(openai._models.construct_type(type_=ResponseStreamEvent, value=each)) for each in events
        ][-1]

    def gemini_fold(events):  # google-genai has no accumulator: its users collect the typed chunks' parts
        chunks = map(gemini_types.GenerateContentResponse.model_validate, events)
        return [part for chunk in chunks for part in chunk.candidates[0].content.parts]

    return {
        "anthropic": anthropic_fold,
        "openai-chat": chat_fold,
        "openai-responses": responses_fold,
        "gemini": gemini_fold,
    }[provider]


def litellm_chunks(chat_events):
    return [litellm.ModelResponseStream(**event) for event in chat_events]


litellm_fold = litellm.stream_chunk_builder
