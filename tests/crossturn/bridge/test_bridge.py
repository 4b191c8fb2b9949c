"""Routing, caching, changes, and the requests that no model answers."""

import asyncio
import re
import time

import anthropic
import openai
import pytest
from google.genai import errors as google

import crossturn as ct
from tests.crossturn.bridge.backend import Backend
from tests.crossturn.bridge.programs import CLIENTS, program, sdk
from tests.support import MODELS, connection

HI = [{"role": "user", "content": "Hi"}]
CLAUDE = MODELS["anthropic"]


def test_a_pattern_picks_the_backend_and_a_conversation_can_go_back_and_forth():
    with Backend("anthropic") as large, Backend("gemini") as small:
        bridge = ct.Bridge({re.compile("mini|nano"): small.connect(), "gpt-*": large.connect()})
        create, history = sdk("openai-chat", bridge).chat.completions.create, []
        for model in ("gpt-5", "gpt-5-mini", CLAUDE, "gpt-5-nano"):
            history += [
                *HI,
                {"role": "assistant", "content": create(model=model, messages=history + HI).choices[0].message.content},
            ]
        with pytest.raises(openai.NotFoundError, match=r"mini\|nano, gpt-\*"):
            create(model="o3", messages=HI)
    assert (large.came_back(), small.came_back()) == ([0], [0])
    assert large.signatures[0] not in str(small.bodies)


@pytest.mark.parametrize("source", CLIENTS)
def test_a_client_whose_provider_caches_unasked_gets_caching_on_claude(source):
    with Backend("anthropic") as backend:
        program(source, ct.Bridge(backend.connect())).ask("Hi")
    assert ("cache_control" in backend.bodies[0]) == (source != "anthropic")


def test_changes_are_reported_and_strict_refuses_a_loss():
    reports = []
    with Backend("anthropic") as backend:
        for strict in (False, True):
            create = sdk(
                "openai-chat", ct.Bridge(backend.connect(), on_changes=reports.append, strict=strict)
            ).chat.completions.create
            create(model="m", messages=HI, max_tokens=9)
        create(model="m", messages=HI)
        with pytest.raises(openai.BadRequestError, match=r"would be lost.*seed"):
            create(model="m", messages=HI, max_tokens=9, seed=1)
    assert [[change.code for change in changes] for changes in reports] == [["max-tokens"], ["option"]]
    assert len(backend.bodies) == 3


def test_strict_does_not_refuse_for_reasoning_that_the_bridge_itself_put_back():
    with Backend("anthropic") as large, Backend("gemini") as small:
        bridge = ct.Bridge({"large": large.connect(), "small": small.connect()}, strict=True)
        create = sdk("openai-chat", bridge).chat.completions.create
        turn = {"role": "assistant", "content": create(model="large", messages=HI).choices[0].message.content}
        assert create(model="small", messages=[*HI, turn, *HI]).choices[0].message.content == "Done."
        with pytest.raises(openai.BadRequestError, match="would be lost"):
            create(model="small", messages=[*HI, turn | {"content": "Other.", "reasoning_content": "Mine."}, *HI])


@pytest.mark.parametrize("streamed", [False, True])
def test_a_fault_in_on_changes_is_logged_and_the_client_keeps_its_reply(streamed, caplog):
    with Backend("anthropic", "Hello.") as backend:
        bridge = ct.Bridge(backend.connect(), on_changes=lambda changes: 1 / 0)
        assert program("openai-chat", bridge, streamed, max_retries=2).ask("Hi") == "Hello."
    assert len(backend.bodies) == 1
    assert [(each.name, each.exc_info[0]) for each in caplog.records] == [("crossturn", ZeroDivisionError)]


def test_a_reply_has_the_time_at_which_it_was_made():
    start = int(time.time())
    with Backend("anthropic") as backend:
        client = sdk("openai-chat", ct.Bridge(backend.connect()))
        chat, respond = client.chat.completions.create, client.responses.create
        times = [chat(model="m", messages=HI).created, respond(model="m", input=HI).created_at]
        (streamed,) = {chunk.created for chunk in chat(model="m", messages=HI, stream=True)}
        first, *_, last = respond(model="m", input=HI, stream=True)
    times += streamed, first.response.created_at, last.response.created_at
    assert start <= min(times) <= max(times) <= time.time()


def test_models_are_listed_and_tokens_counted_for_each_sdk():
    bridge = ct.Bridge({"fast": connection("anthropic"), "gpt-*": connection("anthropic")})
    claude, gpt, gemini = (sdk(name, bridge) for name in ("anthropic", "openai-chat", "gemini"))
    assert [each.id for each in claude.models.list()] == [each.id for each in gpt.models.list()] == ["fast", CLAUDE]
    assert [each.name for each in gemini.models.list()] == ["models/fast", f"models/{CLAUDE}"]
    assert (claude.models.retrieve("fast").type, gpt.models.retrieve("gpt-5").object) == ("model", "model")
    assert gemini.models.get(model="fast").name == "models/fast"
    text = "word " * 80
    assert {
        claude.messages.count_tokens(model="m", messages=[{"role": "user", "content": text}]).input_tokens,
        gpt.responses.input_tokens.count(model="m", input=text).input_tokens,
        gemini.models.count_tokens(model="m", contents=text).total_tokens,
    } == {104}


def test_anything_else_is_a_404_in_the_clients_format():
    bridge = ct.Bridge(connection("anthropic"))
    with pytest.raises(anthropic.NotFoundError, match=r"GET.*/v1/messages/batches.*not_found_error"):
        sdk("anthropic", bridge).messages.batches.list()
    with pytest.raises(openai.NotFoundError, match="POST"):
        sdk("openai-chat", bridge).embeddings.create(model="m", input="Hi")
    with pytest.raises(google.ClientError, match="NOT_FOUND"):
        sdk("gemini", bridge).models.embed_content(model="m", contents="Hi")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"{", "not JSON"),
        (b"\xff\xfe\xfd", "not JSON"),
        (b"[]", "expected a JSON object"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"messages": [{"role": "user", "content": 7}]}', "$.messages[0].content"),
    ],
    ids=range(5),
)
def test_a_bad_body_is_a_400_that_names_the_place(content, reason):
    answer = ct.Bridge(connection("anthropic")).http_client().post("http://bridge/v1/chat/completions", content=content)
    assert (answer.status_code, reason in answer.json()["error"]["message"]) == (400, True)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: ct.Bridge("anthropic"), "what `connect` returns"),
        (lambda: ct.Bridge({}), "at least one"),
        (lambda: ct.Bridge({1: connection("anthropic")}), "pattern"),
        (lambda: ct.Bridge(connection("anthropic"), key=""), "not empty"),
        (lambda: ct.Bridge(connection("anthropic"), memory_bytes="1 GB"), "memory_bytes"),
        (lambda: ct.Bridge(connection("anthropic"), on_changes=[]), "plain function"),
        (lambda: ct.Bridge(connection("anthropic"), on_changes=asyncio.sleep), "plain function"),
    ],
)
def test_misuse_is_named(make, reason):
    with pytest.raises(ct.InputError, match=reason):
        make()
