"""One tool loop, as each framework's users write it. Each takes a format, a base URL and a manner."""

import asyncio
import json

import pytest

import crossturn as ct
from tests.support import KEY, MODELS

QUESTION, ANSWER = "What is the weather in Oslo?", "The tool says: rain in Oslo"
MANNERS = ["sync", "async", "streamed", "async streamed"]


def weather(city: str) -> str:
    """The weather in a city."""
    return f"rain in {city}"


def model(visit):
    """Calls the tool, and then says its result."""
    last = ct.decode_request(visit.body, visit.asked.provider).messages[-1]
    if last.role == "tool":
        visit.reply(f"The tool says: {'rain in Oslo' if 'rain in Oslo' in last.text else last.text}")
    else:
        visit.reply(ct.ToolCall("call_1", "weather", {"city": "Oslo"}))


async def collected(items):
    return [each async for each in items]


def langchain(provider, url, manner):
    agents = pytest.importorskip("langchain.agents")
    settings = {"model": MODELS[provider], "api_key": KEY, "base_url": url, "max_retries": 0}
    if provider == "anthropic":
        chat = pytest.importorskip("langchain_anthropic").ChatAnthropic(**settings)
    else:
        responses = provider == "openai-responses"
        chat = pytest.importorskip("langchain_openai").ChatOpenAI(**settings, use_responses_api=responses)
    agent, state = agents.create_agent(chat, [weather]), {"messages": [("user", QUESTION)]}
    if manner == "sync":
        return agent.invoke(state)["messages"][-1].text
    if manner == "async":
        return asyncio.run(agent.ainvoke(state))["messages"][-1].text
    if manner == "streamed":
        chunks = agent.stream(state, stream_mode="messages")
    else:
        chunks = asyncio.run(collected(agent.astream(state, stream_mode="messages")))
    return "".join(chunk.text for chunk, about in chunks if about["langgraph_node"] == "model")


def pydantic_ai(provider, url, manner):
    library = pytest.importorskip("pydantic_ai")
    from pydantic_ai.models import anthropic, google, openai
    from pydantic_ai.providers.anthropic import AnthropicProvider
    from pydantic_ai.providers.google import GoogleProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    kind, host = {
        "anthropic": (anthropic.AnthropicModel, AnthropicProvider),
        "gemini": (google.GoogleModel, GoogleProvider),
        "openai-chat": (openai.OpenAIChatModel, OpenAIProvider),
        "openai-responses": (openai.OpenAIResponsesModel, OpenAIProvider),
    }[provider]
    agent = library.Agent(kind(MODELS[provider], provider=host(api_key=KEY, base_url=url)), tools=[weather])

    async def streamed():
        async with agent.run_stream(QUESTION) as result:
            return "".join(await collected(result.stream_text(delta=True)))

    if manner == "sync":
        return agent.run_sync(QUESTION).output
    if manner == "streamed":
        return "".join(agent.run_stream_sync(QUESTION).stream_text(delta=True))
    return asyncio.run(agent.run(QUESTION)).output if manner == "async" else asyncio.run(streamed())


def agents_sdk(provider, url, manner):
    agents = pytest.importorskip("agents")
    from openai import AsyncOpenAI

    agents.set_tracing_disabled(True)
    kind = agents.OpenAIResponsesModel if provider == "openai-responses" else agents.OpenAIChatCompletionsModel
    backend = kind(MODELS[provider], AsyncOpenAI(api_key=KEY, base_url=url, max_retries=0))
    agent = agents.Agent("Forecaster", model=backend, tools=[agents.function_tool(weather)])

    async def streamed():
        events = await collected(agents.Runner.run_streamed(agent, QUESTION).stream_events())
        raw = (event.data for event in events if event.type == "raw_response_event")
        return "".join(each.delta for each in raw if each.type == "response.output_text.delta")

    if manner == "sync":
        return agents.Runner.run_sync(agent, QUESTION).final_output
    if manner == "async":
        return asyncio.run(agents.Runner.run(agent, QUESTION)).final_output
    return asyncio.run(streamed())  # it has only the one way to stream


def litellm(provider, url, manner):
    library = pytest.importorskip("litellm")
    library.telemetry = False
    schema = {"type": "object", "properties": {"city": {"type": "string"}}}
    settings = {
        "model": f"{provider.partition('-')[0]}/{MODELS[provider]}",
        "api_base": url,
        "api_key": KEY,
        "tools": [{"type": "function", "function": {"name": "weather", "parameters": schema}}],
        "stream": "streamed" in manner,
    }

    async def ask(messages):
        if "async" in manner:
            answer = await library.acompletion(messages=messages, **settings)
        else:
            answer = library.completion(messages=messages, **settings)
        if settings["stream"]:
            answer = library.stream_chunk_builder(await collected(answer) if "async" in manner else list(answer))
        return answer.choices[0].message

    async def loop():
        messages = [{"role": "user", "content": QUESTION}]
        while (reply := await ask(messages)).tool_calls:
            (call,) = reply.tool_calls
            result = weather(**json.loads(call.function.arguments))
            messages += [reply, {"role": "tool", "tool_call_id": call.id, "content": result}]
        return reply.content

    return asyncio.run(loop())


FORMATS = {
    langchain: ["openai-chat", "openai-responses", "anthropic"],
    pydantic_ai: ["openai-chat", "openai-responses", "anthropic", "gemini"],
    agents_sdk: ["openai-responses", "openai-chat"],
    litellm: ["openai-chat", "anthropic", "gemini"],
}
