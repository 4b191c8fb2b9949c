import asyncio
import json
from itertools import cycle

import anthropic
import httpx2
import openai
import pytest
from google import genai

import crossturn as ct
from crossturn._bridge.answers import as_json
from crossturn.testing import Cassette, FakeProvider
from tests import samples
from tests.support import CASSETTES, FORMATS, KEY, MODELS, SIGNATURE, call, client, connection
from tests.write_cassettes import ANSWER, FORECASTS, LOOP_SCRIPT, tool_loop

MANNERS = ["send", "stream", "asend", "astream"]
HI = [ct.user("Hi")]


def sender(provider, manner, model=None):
    """Each of the four ways to call, as a plain function."""
    model = model or connection(provider, asynchronous=manner.startswith("a"))

    def checked(stream, events):
        assert "".join(each.text for each in events if isinstance(each, ct.TextDelta)) == stream.message.text
        assert [each for each in events if isinstance(each, ct.Finish)] == [events[-1]] == [ct.Finish(stream.message)]
        assert stream.changes == stream.message.changes
        return stream.message

    async def read(stream):
        return checked(stream, [event async for event in stream])

    def send(messages, **options):
        result = getattr(model, manner)(messages, **options)
        if manner == "stream":
            return checked(result, list(result))
        return result if manner == "send" else asyncio.run(read(result) if manner == "astream" else result)

    return send


class Recorder(FakeProvider):
    """Keeps the bodies that arrive, and answers with the script's dicts as they are."""

    def __init__(self, *script):
        super().__init__(*script)
        self.asked = []

    def answer(self, asked, request):
        self.asked.append(asked)
        if not isinstance(self._script[0], dict):
            return super().answer(asked, request)
        body = self._script.popleft()
        return asked.reply(ct.decode_response(body, asked.provider)) if asked.stream else as_json(200, body)


@pytest.mark.parametrize("manner", MANNERS)
@pytest.mark.parametrize("provider", FORMATS)
def test_one_unchanged_loop(provider, manner):
    with FakeProvider(*LOOP_SCRIPT) as fake:
        assert tool_loop(sender(provider, manner))[-1].text == ANSWER
    assert [each.text for each in fake.requests[1].messages[-2:]] == list(FORECASTS.values())


@pytest.mark.parametrize("manner", MANNERS)
def test_the_loop_with_another_provider_at_every_turn(manner):
    def thinks_and_calls(request):
        thought = ct.Thinking("Hmm", f"{SIGNATURE}{request.provider}", request.provider)
        return ct.assistant(thought, call("fn.call:0", "weather", city="Oslo"))

    senders = cycle([sender(provider, manner) for provider in FORMATS])
    with FakeProvider(*[thinks_and_calls] * 12, ANSWER) as fake:
        assert tool_loop(lambda messages, **options: next(senders)(messages, **options))[-1].text == ANSWER
    assert [sum(each.role == "tool" for each in request.messages) for request in fake.requests] == list(range(13))
    for request in fake.requests:
        assert all(f'{SIGNATURE}{other}"' not in ct.dumps(request) for other in FORMATS if other != request.provider)


@pytest.mark.parametrize("manner", MANNERS)
@pytest.mark.parametrize("provider", FORMATS)
@pytest.mark.parametrize("recorded", FORMATS)
def test_a_cassette_from_each_format_replays_through_each_other(recorded, provider, manner):
    with Cassette(CASSETTES / f"tool-loop.{recorded}.json"):
        assert tool_loop(sender(provider, manner))[-1].text == ANSWER


@pytest.mark.parametrize("manner", MANNERS)
@pytest.mark.parametrize("provider", FORMATS)
def test_the_body_arrives_exactly_as_encoded_and_the_reply_is_read_whole(provider, manner):
    request = ct.decode_request(samples.REQUESTS[provider], provider)
    with Recorder(samples.REPLIES[provider]) as fake:
        reply = sender(provider, manner)(request)
    arrived = {key: value for key, value in fake.asked[0].body.items() if key not in ("stream", "stream_options")}
    assert arrived == {key: value for key, value in samples.REQUESTS[provider].items() if key != "modelId"}
    assert reply == ct.decode_response(samples.REPLIES[provider], provider)


@pytest.mark.parametrize("manner", MANNERS)
def test_a_renamed_tool_comes_back_under_its_name_and_the_change_is_reachable(manner):
    with FakeProvider(ct.assistant(call(name="shop.look"))) as fake:
        reply = sender("openai-chat", manner)(HI, tools=[ct.Tool("shop.look")])
    assert fake.requests[0].tools[0].name != "shop.look" == reply.tool_calls[0].name
    assert [change.code for change in reply.changes] == ["tool-name"]


def vertex():
    from google.oauth2.credentials import Credentials

    return genai.Client(vertexai=True, project="p", location="us-central1", credentials=Credentials(KEY))


@pytest.mark.parametrize("manner", ["send", "stream"])
@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: client("anthropic"), "anthropic"),
        (lambda: client("anthropic", base_url="https://proxy.example/claude"), "anthropic@proxy.example"),
        (lambda: anthropic.AnthropicVertex(region="us-east5", project_id="p", access_token=KEY), "anthropic-vertex"),
        (lambda: anthropic.AnthropicFoundry(resource="r", api_key=KEY), "anthropic@r.services.ai.azure.com"),
        (lambda: client("openai-chat"), "openai-responses"),
        (lambda: client("openai-chat", base_url="https://api.groq.com/openai/v1"), "groq"),
        (lambda: client("openai-chat", base_url="http://user:pass@127.0.0.1:9/v1"), "openai-compatible@127.0.0.1:9"),
        (
            lambda: openai.AzureOpenAI(azure_endpoint="https://r.openai.azure.com", api_version="v", api_key=KEY),
            "azure",
        ),
        (lambda: client("gemini"), "gemini"),
        (vertex, "vertex"),
        (lambda: client("bedrock"), "bedrock"),
    ],
)
def test_a_clients_address_decides_its_provider(make, name, manner):
    model = ct.connect(make(), model="some-model")
    with FakeProvider("Hello") as fake:
        reply = sender(name, manner, model)(HI)
    assert (model.provider.name, reply.provider, reply.text, fake.requests[0].model) == (
        name,
        name,
        "Hello",
        "some-model",
    )


def test_claude_on_bedrock_through_anthropics_sdk():
    model = ct.connect(anthropic.AnthropicBedrock(aws_region="us-east-1", api_key=KEY), model="anthropic.claude-opus-5")
    with FakeProvider("Hello") as fake:
        assert model.send(HI).provider == fake.requests[0].provider == "anthropic-bedrock"


def test_another_host_does_not_get_the_signatures():
    history = [*HI, ct.assistant(ct.Thinking("Hmm", SIGNATURE, "anthropic"), "Yes"), *HI]
    with Recorder("A", "B") as fake:
        for url in (None, "https://proxy.example"):
            ct.connect(client("anthropic", base_url=url), model="claude-opus-5").send(history)
    assert [SIGNATURE in str(each.body) for each in fake.asked] == [True, False]


@pytest.mark.parametrize("manner", MANNERS)
def test_connecting_by_name_uses_that_providers_key_alone(monkeypatch, manner):
    monkeypatch.setenv("OPENAI_API_KEY", "openai-secret")
    with pytest.raises(ct.InputError, match="GROQ_API_KEY"):
        ct.connect("groq", model="m")
    keys = []

    class Listener(FakeProvider):
        def answer(self, asked, request):
            keys.append(request.headers["authorization"])
            return super().answer(asked, request)

    monkeypatch.setenv("GROQ_API_KEY", KEY)
    with Listener("A", "B", "C"):
        for name, url in (
            ("groq", None),
            ("vllm", "http://127.0.0.1:9/v1"),
            ("openai-responses", "http://127.0.0.1:9/v1"),
        ):
            sender(name, manner, ct.connect(name, model="m", base_url=url))(HI)
    assert keys == [f"Bearer {KEY}", "Bearer unused", "Bearer openai-secret"]


PAUSES = {
    "anthropic": {
        "content": [{"type": "text", "text": "Half, "}],
        "stop_reason": "pause_turn",
        "usage": {"output_tokens": 5},
    },
    "gemini": {
        "candidates": [
            {"content": {"parts": [{"text": "Half, "}]}, "finishReason": "CONTINUATION", "continuationToken": "dG9r"}
        ],
        "usageMetadata": {"candidatesTokenCount": 5},
    },
    "gemini-interactions": {
        "id": "i1",
        "status": "requires_continuation",
        "continuation_token": "dG9r",
        "steps": [{"type": "model_output", "content": [{"type": "text", "text": "Half, "}]}],
        "usage": {"total_output_tokens": 5},
    },
}


@pytest.mark.parametrize("manner", MANNERS)
@pytest.mark.parametrize("provider", PAUSES)
def test_a_paused_reply_is_resumed_and_never_passes_as_finished(provider, manner):
    rest = ct.encode_response(ct.assistant("and the rest.").replace(usage=ct.Usage(0, 2)), provider).body
    with Recorder(PAUSES[provider], rest) as fake:
        reply = sender(provider, manner)(HI)
    assert (reply.text, reply.stop_reason, reply.usage.output_tokens) == ("Half, and the rest.", "stop", 7)
    assert ("Half, " if provider == "anthropic" else "dG9r") in json.dumps(fake.asked[1].body)
    with Recorder(*[PAUSES[provider]] * 2), pytest.raises(ct.IncompleteStream) as caught:
        sender(provider, manner)(HI, max_continuations=1)
    assert caught.value.partial.text == "Half, Half, "


def test_retries_and_errors_stay_the_sdks():
    replies = iter(
        [
            httpx2.Response(500, headers={"retry-after-ms": "1"}),
            httpx2.Response(200, json=samples.CHAT_REPLY),
            httpx2.Response(401, json={}),
        ]
    )
    http = httpx2.Client(transport=httpx2.MockTransport(lambda request: next(replies)))
    model = ct.connect(client("openai-chat", http_client=http, max_retries=1), model="gpt-5", provider="openai-chat")
    assert model.send(HI).text == samples.ANSWER
    with pytest.raises(ct.ProviderError, match="401"):
        model.send(HI)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: ct.connect(object(), model="m"), "is not a client"),
        (lambda: ct.connect(client("anthropic"), model="m", provider="gemini"), "is not a client for gemini"),
        (lambda: connection("anthropic", asynchronous=True).send(HI), "use asend"),
        (lambda: connection("anthropic").send(HI, temprature=1), "did you mean 'temperature'"),
        (lambda: connection("anthropic").send(HI, max_tokens="9"), "max_tokens"),
        (lambda: connection("anthropic").stream(HI).message, "not been read"),
    ],
)
def test_misuse_is_named(attempt, cause):
    with pytest.raises(ct.InputError, match=cause):
        attempt()


def test_strict_sends_nothing():
    with FakeProvider() as fake, pytest.raises(ct.LossError):
        connection("anthropic").send([ct.user("Hi", ct.File("UklGRg==", "audio/wav"))], strict=True)
    assert not fake.requests


def test_bedrock_names_the_model_in_its_url():
    with FakeProvider("Hello") as fake:
        connection("bedrock").send(HI)
    assert fake.requests[0].model == MODELS["bedrock"]


@pytest.mark.parametrize("manner", MANNERS)
def test_a_function_is_a_tool_in_every_call(manner):
    def weather(city: str):
        """The weather in a city."""

    with FakeProvider("Hello") as fake:
        sender("anthropic", manner)(HI, tools=[weather])
    assert [(tool.name, tool.parameters["required"]) for tool in fake.requests[0].tools] == [("weather", ["city"])]


@pytest.mark.parametrize("provider", ["anthropic", "openai-chat"])
def test_a_sync_client_serves_async_calls(provider):
    async def converse(model):
        return (await model.asend(HI)).text, [event async for event in model.astream(HI)][-1].message.text

    with FakeProvider("One", "Two"):
        assert asyncio.run(converse(connection(provider))) == ("One", "Two")
