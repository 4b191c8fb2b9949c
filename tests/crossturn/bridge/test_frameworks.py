"""Frameworks run a tool loop on Claude, with the line that the manual gives."""

import asyncio
from itertools import product

import pytest

import crossturn as ct
from tests.crossturn.bridge.backend import Backend
from tests.crossturn.bridge.programs import CLIENT_KEY, sdk
from tests.crossturn.bridge.test_loops import CALLS


def look(item: str, kilos: int = 1) -> str:
    """Look an item up."""
    return f"seven {item}"


async def langchain(bridge, responses):
    create_agent = pytest.importorskip("langchain.agents").create_agent
    clients = {"http_client": bridge.http_client(), "http_async_client": bridge.async_http_client()}
    chat = pytest.importorskip("langchain_openai").ChatOpenAI
    model = chat(model="gpt-5", api_key=CLIENT_KEY, use_responses_api=responses, streaming=True, **clients)
    return (await create_agent(model, [look]).ainvoke({"messages": [("user", "How many?")]}))["messages"][-1].text


async def pydantic_ai(bridge, responses):
    models = pytest.importorskip("pydantic_ai.models.openai")
    from pydantic_ai import Agent
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(openai_client=sdk("openai-chat", bridge, asynchronous=True))
    model = (models.OpenAIResponsesModel if responses else models.OpenAIChatModel)("gpt-6", provider=provider)
    return (await Agent(model, tools=[look]).run("How many?")).output


async def pydantic_ai_for_claude(bridge, _):
    model = pytest.importorskip("pydantic_ai.models.anthropic").AnthropicModel
    from pydantic_ai import Agent
    from pydantic_ai.providers.anthropic import AnthropicProvider

    provider = AnthropicProvider(anthropic_client=sdk("anthropic", bridge, asynchronous=True))
    return (await Agent(model("claude-opus-5", provider=provider), tools=[look]).run("How many?")).output


async def agents_sdk(bridge, responses):
    agents = pytest.importorskip("agents")
    kind = agents.OpenAIResponsesModel if responses else agents.OpenAIChatCompletionsModel
    model = kind("gpt-5", openai_client=sdk("openai-chat", bridge, asynchronous=True))
    agent = agents.Agent("counter", model=model, tools=[agents.function_tool(look)])
    run = agents.Runner.run_streamed(agent, "How many?", run_config=agents.RunConfig(tracing_disabled=True))
    async for _ in run.stream_events():
        pass
    return run.final_output


@pytest.mark.parametrize(
    ("framework", "responses"),
    [*product((langchain, pydantic_ai, agents_sdk), (False, True)), (pydantic_ai_for_claude, None)],
)
def test_a_framework_keeps_claudes_signature(framework, responses, monkeypatch):
    for name, value in (
        ("LANGSMITH_TRACING", "false"),
        ("OPENAI_AGENTS_DISABLE_TRACING", "1"),
        ("PYDANTIC_AI_NO_BANNER", "1"),
    ):
        monkeypatch.setenv(name, value)
    with Backend("anthropic", CALLS, "Seven of each.") as backend:
        assert asyncio.run(framework(ct.Bridge(backend.connect()), responses)) == "Seven of each."
    assert backend.came_back() == [0]
    assert [each["content"] for each in backend.bodies[1]["messages"][2]["content"]] == ["seven pears", "seven figs"]
