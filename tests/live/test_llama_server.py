"""One conversation through a real server's three formats. The same test replays its recording when none is running."""

import os
from contextlib import nullcontext

import anthropic
import openai
import pytest

import crossturn as ct
from crossturn._files.cassettes import read_tape
from crossturn._json import parse
from crossturn.testing import Cassette
from tests.crossturn.bridge.programs import sdk
from tests.crossturn.bridge.test_serve import serving
from tests.support import CASSETTES

SERVER = os.environ.get("LLAMA_SERVER")
TAPE = CASSETTES / "llama-server.json"

WEATHER = ct.Tool("weather", "The weather in a city.", {"type": "object", "properties": {"city": {"type": "string"}}})
CALL = ct.ToolCall("call_1", "weather", {"city": "Paris"})
HISTORY = [
    ct.system("Answer in one short sentence."),
    ct.user("What is the weather in Paris?"),
    ct.assistant(CALL),
    ct.tool_result(CALL, "It is sunny in Paris, and 21 degrees."),
]
FOLLOW_UPS = ["Is it warm?", "Is it raining?", "What country is Paris in?", "Name a river there.", "Thank you."]


def connections(url):
    chat, messages = (
        openai.OpenAI(base_url=f"{url}/v1", api_key="unused"),
        anthropic.Anthropic(base_url=url, api_key="unused"),
    )
    # An unknown model gets the newest Claude's rules, which take no temperature.
    sampled = ct.get_provider("anthropic").derive(supports_sampling=True)
    for client, provider in ((chat, "llama-cpp"), (chat, "openai-responses"), (messages, sampled)):
        yield ct.connect(client, model="smollm2-135m", provider=provider)


def converse(url):
    """Each turn goes to the next format: three plain calls, then three streamed."""
    messages, settings = list(HISTORY), {"tools": [WEATHER], "max_tokens": 24, "temperature": 0}
    # Each format must render the same history, call and result included, as the same prompt.
    prompts = [
        [model.send(messages[:length], **settings).usage.input_tokens for length in (2, 4)]
        for model in connections(url)
    ]
    assert prompts == [prompts[0]] * 3
    assert prompts[0][1] > prompts[0][0] + 20
    for streamed in (False, True):
        for model in connections(url):
            if streamed:
                *events, finish = model.stream(messages, **settings)
                reply = finish.message
                assert "".join(event.text for event in events if isinstance(event, ct.TextDelta)) == reply.text
            else:
                reply = model.send(messages, **settings)
            assert reply.text.strip()
            assert reply.stop_reason in ("stop", "length")
            assert reply.provider.endswith(url.removeprefix("http://"))
            assert not [change for change in reply.changes if change.is_loss]
            messages += [reply, *map(ct.user, FOLLOW_UPS[len(messages) // 2 - 2 :][:1])]
    replies = [message for message in messages if message.usage]
    # The prompt grows with every turn only if each format's server saw all that the others had said.
    assert [each.usage.input_tokens for each in replies] == sorted({each.usage.input_tokens for each in replies})
    return replies


@pytest.mark.skipif(not SERVER, reason="run it with tests/live/llama_server.py")
def test_live(request):
    record = request.config.getoption("--crossturn-record")
    with (
        Cassette(TAPE, record=True, source="llama.cpp's llama-server, running SmolLM2-135M-Instruct")
        if record
        else nullcontext()
    ):
        assert len(converse(SERVER)) == 6


@pytest.mark.skipif(not SERVER, reason="run it with tests/live/llama_server.py")
@pytest.mark.parametrize("streamed", [False, True])
def test_an_sdk_reaches_it_through_serve(streamed):
    """Asked straight, in its own format, the server must see the same prompt and give the same words."""
    question = [{"role": "user", "content": "What is the capital of France?"}]
    settings = {"model": "smollm2-135m", "max_tokens": 16, "messages": question}
    direct = sdk("openai-chat", url=SERVER).chat.completions.create(**settings, temperature=0)
    with serving("llama-cpp", "smollm2-135m", f"{SERVER}/v1") as serve:
        messages, settings = sdk("anthropic", url=serve.url).messages, settings | {"extra_body": {"temperature": 0}}
        if streamed:
            with messages.stream(**settings) as stream:
                reply = stream.get_final_message()
        else:
            reply = messages.create(**settings)
        with pytest.raises(anthropic.BadRequestError, match="prompt is too long"):
            messages.create(**settings | {"system": "word " * 20_000}, stream=streamed)
    assert reply.content[0].text == direct.choices[0].message.content
    assert reply.usage.input_tokens + reply.usage.cache_read_input_tokens == direct.usage.prompt_tokens


def test_recorded():
    tape = read_tape(parse(TAPE.read_bytes()))
    assert tape.origin == "recorded"
    with Cassette(TAPE):
        replies = converse(tape.exchanges[0].url.partition("/v1")[0])
    assert [
        each.text for each in max(ct.load_all(TAPE), key=lambda each: len(each.messages)).messages if each.usage
    ] == [each.text for each in replies]
