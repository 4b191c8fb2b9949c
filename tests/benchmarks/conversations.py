"""One conversation in each library's own types. Replies are signed, and two in three call a tool."""

import asyncio
import json
import random
from itertools import cycle

from tests.benchmarks.peers import litellm  # isort: split

import httpx
import httpx2
from langchain_anthropic import ChatAnthropic
from langchain_core import messages as chain
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_openai import ChatOpenAI
from litellm.llms.custom_httpx.http_handler import HTTPHandler
from pydantic_ai import messages as agent
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.google import GoogleProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.tools import ToolDefinition

import crossturn as ct
from tests import support
from tests.benchmarks import workloads
from tests.crossturn.bridge.backend import wire_reply
from tests.support import KEY, MODELS

TURNS = 100


def runners(provider, tools, seed):
    """For each library, a function that holds the whole conversation."""
    rng = random.Random(seed)
    replies = [_reply(provider, turn, rng) for turn in range(TURNS)]
    texts = [workloads.prose(rng, 10, 200) for _ in range(TURNS)]
    libraries = {"crossturn": _crossturn, "litellm": _litellm, "pydantic-ai": _pydantic_ai, "LangChain": _langchain}

    def runner(library):
        turn = library(provider, tools, cycle(replies))

        def run():
            history, calls = [], []
            for number, text in enumerate(texts):
                calls = turn(history, calls, text)
                assert len(calls) == (number % 3 < 2)

        return run

    return {name: runner(library) for name, library in libraries.items()}


def _reply(provider, turn, rng):
    calls = [(f"call_{rng.getrandbits(90):x}", {"path": workloads.prose(rng, 1, 4)})] * (turn % 3 < 2)
    body = wire_reply(provider, workloads.prose(rng, 10, 120), calls, rng.randbytes(300).hex())
    if provider == "openai-chat":  # OpenAI's own has no reasoning
        del body["choices"][0]["message"]["reasoning"], body["choices"][0]["message"]["reasoning_details"]
        body |= {"object": "chat.completion", "created": 1, "model": MODELS[provider]}
        body["usage"]["total_tokens"] = 18
    elif provider == "openai-responses":
        body |= {"created_at": 1, "model": MODELS[provider], "tools": [], "tool_choice": "auto"}
        body |= {"parallel_tool_calls": True, "output": [item | {"status": "completed"} for item in body["output"]]}
        details = {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
        body["usage"] |= details | {"total_tokens": 18}
    return json.dumps(body).replace('"look"', '"read_file"').encode()


def _transport(replies, package=httpx2):
    headers = {"content-type": "application/json"}
    return package.MockTransport(lambda _: package.Response(200, content=next(replies), headers=headers))


def _sdk(provider, replies, asynchronous=False):
    http = (httpx2.AsyncClient if asynchronous else httpx2.Client)(transport=_transport(replies))
    if provider == "gemini":
        return support.client(provider, http_options={"httpx_async_client" if asynchronous else "httpx_client": http})
    return support.client(provider, asynchronous, http_client=http)


def _functions(tools):
    return [{"name": each.name, "description": each.description, "parameters": each.parameters} for each in tools]


def _crossturn(provider, tools, replies):
    model = ct.connect(_sdk(provider, replies), model=MODELS[provider], provider=provider)

    def turn(history, calls, text):
        history += [ct.tool_result(call, text) for call in calls] or [ct.user(text)]
        history.append(model.send(history, tools=tools, max_tokens=1024))
        return history[-1].tool_calls

    return turn


def _litellm(provider, tools, replies):
    name = f"{provider.partition('-')[0]}/{MODELS[provider]}"
    is_chat = provider == "openai-chat"
    client = (
        _sdk(provider, replies) if is_chat else HTTPHandler(client=httpx.Client(transport=_transport(replies, httpx)))
    )
    flat = [{"type": "function", **each} for each in _functions(tools)]
    nested = [{"type": "function", "function": each} for each in _functions(tools)]

    def responses_turn(history, calls, text):
        results = [{"type": "function_call_output", "call_id": call["call_id"], "output": text} for call in calls]
        history += results or [{"role": "user", "content": text}]
        reply = litellm.responses(
            model=name, input=history, tools=flat, max_output_tokens=1024, client=client, api_key=KEY
        )
        history += (items := reply.model_dump(exclude_none=True)["output"])
        return [item for item in items if item["type"] == "function_call"]

    def turn(history, calls, text):
        results = [{"role": "tool", "tool_call_id": call["id"], "content": text} for call in calls]
        history += results or [{"role": "user", "content": text}]
        reply = litellm.completion(name, history, tools=nested, max_tokens=1024, client=client, api_key=KEY)
        history.append(reply.choices[0].message.model_dump(exclude_none=True))
        return history[-1].get("tool_calls") or []

    return responses_turn if provider == "openai-responses" else turn


def _pydantic_ai(provider, tools, replies):
    client, name, loop = _sdk(provider, replies, asynchronous=True), MODELS[provider], asyncio.new_event_loop()
    model = {
        "anthropic": lambda: AnthropicModel(name, provider=AnthropicProvider(anthropic_client=client)),
        "openai-chat": lambda: OpenAIChatModel(name, provider=OpenAIProvider(openai_client=client)),
        "openai-responses": lambda: OpenAIResponsesModel(name, provider=OpenAIProvider(openai_client=client)),
        "gemini": lambda: GoogleModel(name, provider=GoogleProvider(client=client)),
    }[provider]()
    definitions = [
        ToolDefinition(name=each.name, description=each.description, parameters_json_schema=each.parameters)
        for each in tools
    ]
    parameters = ModelRequestParameters(function_tools=definitions)

    def turn(history, calls, text):
        results = [agent.ToolReturnPart(call.tool_name, text, call.tool_call_id) for call in calls]
        history.append(agent.ModelRequest(results or [agent.UserPromptPart(text)]))
        history.append(loop.run_until_complete(model.request(history, {"max_tokens": 1024}, parameters)))
        return history[-1].tool_calls

    return turn


def _langchain(provider, tools, replies):
    client, settings = _sdk(provider, replies), {"model": MODELS[provider], "api_key": KEY, "max_tokens": 1024}
    if provider == "anthropic":
        vars(model := ChatAnthropic(**settings))["_client"] = client
    elif provider == "gemini":
        (model := ChatGoogleGenerativeAI(**settings)).client = client
    else:
        responses = provider == "openai-responses"
        model = ChatOpenAI(**settings, client=client.chat.completions, root_client=client, use_responses_api=responses)
    bound = model.bind_tools([{"type": "function", "function": each} for each in _functions(tools)])

    def turn(history, calls, text):
        history += [chain.ToolMessage(text, tool_call_id=call["id"]) for call in calls] or [chain.HumanMessage(text)]
        history.append(bound.invoke(history))
        return history[-1].tool_calls

    return turn
