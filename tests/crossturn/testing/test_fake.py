"""Every client that `connect` takes gets answers, errors, and streams that break or stall."""

import asyncio
import json
from typing import get_args

import anthropic
import openai
import pytest
from botocore.exceptions import ClientError, EventStreamError

import crossturn as ct
from crossturn.testing import Broken, Cassette, FakeProvider, Stalled
from tests.loopback import PATIENCE
from tests.support import FORMATS, KEY, MODELS, call, client, connection

HI = [ct.user("Hi")]
NOWHERE = "http://127.0.0.1:9"
KINDS = get_args(ct.ErrorKind)
CLOUDS = {
    "AnthropicBedrock": {"aws_access_key": "dummy", "aws_secret_key": KEY, "aws_region": "us-east-1"},
    "AnthropicBedrockMantle": {"aws_access_key": "dummy", "aws_secret_key": KEY, "aws_region": "us-east-1"},
    "AnthropicVertex": {"access_token": KEY, "project_id": "shop", "region": "us-east5"},
    "AnthropicFoundry": {"api_key": KEY},
}
CLIENTS = [*FORMATS, *CLOUDS, "AzureOpenAI", "vertex"]


def connected(name, asynchronous=False):
    prefix, settings = "Async" * asynchronous, {"base_url": NOWHERE, "max_retries": 0}
    if name in CLOUDS:
        return ct.connect(getattr(anthropic, prefix + name)(**CLOUDS[name], **settings), model=MODELS["anthropic"])
    if name == "AzureOpenAI":
        return ct.connect(getattr(openai, prefix + name)(api_key=KEY, api_version="1", **settings), model="gpt-5")
    if name.startswith(("gemini", "vertex")):
        options = {"base_url": NOWHERE, "retry_options": {"attempts": 1}}
        sdk = client("gemini", vertexai=name == "vertex", http_options=options)
        return ct.connect(sdk, model=MODELS["gemini"], provider=name)
    return connection(name, asynchronous)


def failure(attempt):
    with pytest.raises(ct.ProviderError) as caught:
        attempt()
    return caught.value


@pytest.mark.parametrize("name", CLIENTS)
def test_each_client_is_answered_in_each_manner(name, fake_provider):
    async def both(model):
        return [await model.asend(HI), [event async for event in model.astream(HI)][-1].message]

    fake_provider.script(*[ct.assistant("Looking", call(item="pears"))] * 4)
    model = connected(name)
    replies = [model.send(HI), list(model.stream(HI))[-1].message, *asyncio.run(both(connected(name, True)))]
    assert [(each.text, each.tool_calls[0].arguments) for each in replies] == [("Looking", {"item": "pears"})] * 4


@pytest.mark.parametrize("name", CLIENTS)
def test_each_kind_of_error_arrives_as_that_kind(name):
    model, kinds = connected(name), []
    for kind in KINDS:
        with FakeProvider(*[ct.ProviderError("No.", kind=kind)] * 5):
            kinds.append(failure(lambda: model.send(HI)).kind)
    assert kinds == list(KINDS)


@pytest.mark.parametrize("name", CLIENTS)
def test_an_error_in_mid_stream_keeps_its_kind_and_what_had_arrived(name):
    model, met = connected(name), []
    for kind in KINDS:
        with FakeProvider(Broken("It is", ct.ProviderError("No.", kind=kind))):
            error = failure(lambda: list(model.stream(HI)))
        met.append((error.kind, error.partial.text))
    assert met == [(kind, "It is") for kind in KINDS]


@pytest.mark.parametrize("provider", FORMATS[:4])
def test_retry_after(provider, fake_provider):
    fake_provider.script(ct.ProviderError("Slow down", kind="rate_limit", retry_after=7))
    assert failure(lambda: connected(provider).send(HI)).retry_after == 7


def test_an_sdk_tries_again_after_a_broken_connection(fake_provider):
    fake_provider.script(Broken(), "Hello")
    assert ct.connect(client("anthropic", max_retries=1), model="m").send(HI).text == "Hello"


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize("name", [*FORMATS, "AnthropicBedrock"])
def test_a_stalled_stream_goes_on_when_the_test_says_so(name, asynchronous, fake_provider):
    fake_provider.script(stalled := Stalled("It is ", "raining"))
    model, words = connected(name, asynchronous), []

    def see(event):
        if isinstance(event, ct.TextDelta):
            words.append(event.text)
            stalled.resume()
        return event

    async def read():
        return [see(event) async for event in model.astream(HI, timeout=PATIENCE)]

    events = asyncio.run(read()) if asynchronous else list(map(see, model.stream(HI, timeout=PATIENCE)))
    assert (words, events[-1].message.text) == (["It is ", "raining"], "It is raining")


@pytest.mark.parametrize("name", [*FORMATS, "AnthropicBedrock"])
def test_a_stall_meets_the_clients_time_out(name, fake_provider):
    fake_provider.script(*[Stalled("It is")] * 5)
    error = failure(lambda: list(connected(name).stream(HI, timeout=0.05)))
    assert (error.kind, error.partial.text) == ("timeout", "It is")
    assert failure(lambda: connected(name).send(HI, timeout=0.05)).kind == "timeout"


def test_a_stall_holds_up_no_other_task_and_can_be_cancelled(fake_provider):
    async def run():
        model = connected("anthropic", asynchronous=True)
        events = model.astream(HI)
        while not isinstance(await anext(events), ct.TextDelta):
            pass
        waiting = asyncio.ensure_future(anext(events))
        reply = await model.asend(HI)
        assert waiting.cancel()
        await asyncio.wait([waiting])
        return reply.text

    fake_provider.script(Stalled("It is"), "Meanwhile")
    assert asyncio.run(run()) == "Meanwhile"


BEDROCKS = {
    "auth": "AccessDeniedException",
    "not_found": "ResourceNotFoundException",
    "context_length": "ValidationException",
    "rate_limit": "ThrottlingException",
    "overloaded": "ServiceUnavailableException",
    "server": "InternalServerException",
}


@pytest.mark.parametrize("kind", BEDROCKS)
def test_boto3_raises_its_own_exceptions(kind, fake_provider):
    error, boto3, model = ct.ProviderError("Nö.", kind=kind), client("bedrock"), MODELS["bedrock"]
    converse = {"modelId": model, "messages": [{"role": "user", "content": [{"text": "Hi"}]}]}
    invoke = {"modelId": model, "body": json.dumps({"max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]})}
    fake_provider.script(error, error, Broken("It", error), Broken("It", error))
    for attempt in (lambda: boto3.converse(**converse), lambda: boto3.invoke_model(**invoke)):
        with pytest.raises(getattr(boto3.exceptions, BEDROCKS[kind]), match="Nö") as whole:
            attempt()
        assert isinstance(whole.value, ClientError)
    for events in (
        boto3.converse_stream(**converse)["stream"],
        boto3.invoke_model_with_response_stream(**invoke)["body"],
    ):
        with pytest.raises(EventStreamError, match="Nö") as broken:
            list(events)
        assert broken.value.response["Error"]["Code"].lower() == BEDROCKS[kind].lower()


@pytest.mark.parametrize("played", ["bedrock", "AnthropicBedrock", "openai-chat"])
@pytest.mark.parametrize("recorded", ["bedrock", "AnthropicBedrock", "openai-responses"])
def test_a_cassette_keeps_an_error_in_mid_stream(recorded, played, tmp_path):
    fake = FakeProvider(Broken("It is", ct.ProviderError("Busy", kind="overloaded")))
    for record, name in ((fake, recorded), (False, played)):
        with Cassette(tmp_path / "tape.json", record=record):
            assert failure(lambda name=name: list(connected(name).stream(HI))).kind == "overloaded"


@pytest.mark.parametrize(
    ("line", "words"), [(3.5, "expected a message"), (ct.ProviderError("No.", kind="ratelimit"), "'rate_limit'")]
)
def test_a_bad_line_is_named(line, words):
    with pytest.raises(pytest.fail.Exception, match=words), FakeProvider(line):
        connection("anthropic").send(HI)


@pytest.mark.parametrize("status", [200, True])
def test_a_status_that_is_no_error_fails_the_test(status):
    with pytest.raises(pytest.fail.Exception, match=f"from 300 to 599, got {status}"), FakeProvider(status):
        connection("anthropic").send([ct.user("Hi")])
