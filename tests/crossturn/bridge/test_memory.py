"""What a bridge restores, and what it must not."""

import asyncio
import gc
import json
import re
import tracemalloc
from base64 import b64encode

import httpx2
import openai
import pytest

import crossturn as ct
from tests import samples
from tests.crossturn.bridge.backend import THOUGHT, Backend, wire_reply
from tests.crossturn.bridge.programs import program, sdk
from tests.support import MODELS, client

RANDOM, COUNTED = [("call_7Hq2LmX9pRw4TzKc", {"item": "pears", "kilos": 2.0})], [("call_0", {"item": "pears"})]


def chat(bridge, system=None):
    running = program("openai-chat", bridge)
    running.history += [{"role": "system", "content": system}] if system else []
    return running


def after_calls(running):
    running.say("How many?")
    running.step()
    return running


def edit_arguments(history):
    history[1]["tool_calls"][0]["function"]["arguments"] = '{"item": "plums", "kilos": 2}'


def edit_text(history):
    history[1]["content"] = "Look ing."


@pytest.mark.parametrize(("edit", "shown"), [(edit_arguments, "plums"), (edit_text, "Look ing.")])
def test_an_edited_turn_is_sent_as_edited_and_the_repair_is_reported(edit, shown):
    changes = []
    with Backend("gemini", RANDOM) as backend:
        running = after_calls(chat(ct.Bridge(backend.connect(), on_changes=changes.extend)))
        edit(running.history)
        running.step()
    assert backend.came_back() == []
    assert shown in json.dumps(backend.bodies[1]["contents"][1])
    assert "placeholder-signature" in [change.code for change in changes]


@pytest.mark.parametrize(("namespace", "restored"), [("shop", [0]), ("farm", [])])
def test_a_call_that_was_moved_to_another_namespace_is_an_edited_call(namespace, restored):
    def calling(handler):
        reply = handler.signed(RANDOM)
        reply["content"][-1]["name"] = "shop__look"
        handler.whole(200, reply)

    look = {"type": "function", "name": "look", "parameters": {"type": "object"}}
    tools = [{"type": "namespace", "name": name, "description": name, "tools": [look]} for name in ("shop", "farm")]
    with Backend("anthropic", calling) as backend:
        create = sdk("openai-responses", ct.Bridge(backend.connect())).responses.create
        history = [{"role": "user", "content": "How many?"}]
        history += [item.to_dict() for item in create(model="m", input=history, tools=tools).output]
        history[-1]["namespace"] = namespace
        history.append({"type": "function_call_output", "call_id": RANDOM[0][0], "output": "7"})
        create(model="m", input=history, tools=tools)
    assert backend.bodies[1]["messages"][1]["content"][-1]["name"] == f"{namespace}__look"
    assert backend.came_back() == restored


def test_a_respelled_turn_is_the_same_turn():
    with Backend("anthropic", RANDOM) as backend:
        running = after_calls(chat(ct.Bridge(backend.connect())))
        _, turn, result = running.history
        turn["content"] = "Looking.\n"
        turn["tool_calls"][0] |= {"id": "mine", "function": {"name": "look", "arguments": '{"kilos":2,"item":"pears"}'}}
        result["tool_call_id"] = "mine"
        running.step()
    assert backend.came_back() == [0]
    assert backend.bodies[1]["messages"][2]["content"][0]["tool_use_id"] == RANDOM[0][0]


@pytest.mark.parametrize("line", [RANDOM, COUNTED, "Yes."], ids=["random id", "counted id", "no call"])
def test_replies_that_read_alike_stay_in_their_own_conversations(line):
    with Backend("anthropic", line, line) as backend:
        bridge = ct.Bridge(backend.connect())
        first, second = after_calls(chat(bridge, "For one.")), after_calls(chat(bridge, "For another."))
        stranger = chat(bridge, "For a third.")
        stranger.history += first.history[1:]
        for running, own in ((first, [0]), (second, [1]), (stranger, [])):
            running.ask("Go on.")
            assert backend.came_back() == own


@pytest.mark.parametrize(("line", "restored"), [(RANDOM, [0, 1]), (COUNTED, [])])
def test_a_random_id_outlasts_a_new_system_prompt(line, restored):
    with Backend("anthropic", line, "Seven.") as backend:
        running = chat(ct.Bridge(backend.connect()), "It is noon.")
        running.ask("How many?")
        running.history[0]["content"] = "It is one o'clock."
        running.ask("Thanks.")
    assert backend.came_back() == restored


def test_a_conversation_keeps_its_beginning_when_another_begins_alike():
    with Backend("anthropic", "Hello.", "Blue.", "Hello.") as backend:
        bridge = ct.Bridge(backend.connect())
        first, second = chat(bridge), chat(bridge)
        first.ask("Hi"), first.ask("Name a colour."), second.ask("Hi")
        first.ask("Another.")
        assert backend.came_back() == [0, 1]
        second.ask("Name a tree.")
        assert backend.came_back() == [2]


def test_a_reply_that_continues_a_turn_is_restored_with_it():
    with Backend("openai-responses", "One.", "Two.") as backend:
        running = chat(ct.Bridge(backend.connect()))
        running.ask("Count."), running.step(), running.ask("Thanks.")
    assert backend.came_back() == [0, 1]


def test_server_calls_go_back_though_the_client_saw_only_text():
    with Backend("anthropic", lambda handler: handler.whole(200, samples.ANTHROPIC_REPLY)) as backend:
        completions = sdk("openai-chat", ct.Bridge(backend.connect())).chat.completions
        history = [{"role": "user", "content": "Pears?"}]
        reply = completions.create(model="gpt-5", messages=history).choices[0].message
        history += [reply, *({"role": "tool", "tool_call_id": call.id, "content": "7"} for call in reply.tool_calls)]
        completions.create(model="gpt-5", messages=history)
    assert backend.bodies[1]["messages"][1]["content"] == samples.ANTHROPIC_REPLY["content"]


def test_a_clients_cache_marker_stays_on_the_restored_turn():
    with Backend("anthropic", "Hello.") as backend:
        running = program("anthropic", ct.Bridge(backend.connect()))
        running.ask("Hi")
        running.history[1]["content"] = [{"type": "text", "text": "Hello.", "cache_control": {"type": "ephemeral"}}]
        running.ask("Go on.")
    thinking, text = backend.bodies[1]["messages"][1]["content"]
    assert (thinking["thinking"], text["cache_control"]["type"]) == (THOUGHT, "ephemeral")


def test_the_least_recently_used_goes_first():
    with Backend("anthropic", *["word " * 4000] * 4) as backend:
        bridge = ct.Bridge(backend.connect(), memory_bytes=2 * 80_000)  # room for three of these
        old, idle, *others = (chat(bridge, f"For {number}.") for number in range(4))
        old.ask("Hi"), idle.ask("Hi"), others[0].ask("Hi")
        backend.script.insert(0, "Short.")
        old.ask("Go on."), others[1].ask("Hi")
        old.ask("Go on.")
        assert backend.came_back() == [0, 3]
        idle.ask("Go on.")
        assert backend.came_back() == []


def test_previous_response_id_is_followed_without_the_earlier_instructions():
    with Backend("anthropic", RANDOM, "Seven.") as backend:
        create = sdk("openai-responses", ct.Bridge(backend.connect())).responses.create
        first = create(model="gpt-5", input="How many?", instructions="Be curt.")
        result = {"type": "function_call_output", "call_id": first.output[-1].call_id, "output": "seven"}
        second = create(model="gpt-5", input=[result], previous_response_id=first.id)
        *_, done = create(
            model="gpt-5", input="Sure?", instructions="Be kind.", previous_response_id=second.id, stream=True
        )
        create(model="gpt-5", input="Thanks.", previous_response_id=done.response.id)
        create(model="gpt-5", input="A fork.", previous_response_id=second.id)
    assert [backend.came_back(request) for request in range(5)] == [[], [0], [0, 1], [0, 1, 2], [0, 1]]
    assert [body.get("system") for body in backend.bodies[:3]] == ["Be curt.", None, "Be kind."]
    assert [turn["content"] for turn in backend.bodies[3]["messages"][::2]][2:] == ["Sure?", "Thanks."]


@pytest.mark.parametrize("cause", ["never made", "not stored", "pushed out"])
def test_an_unknown_previous_response_is_refused(cause):
    with Backend("anthropic") as backend:
        create = sdk("openai-responses", ct.Bridge(backend.connect(), memory_bytes=100_000)).responses.create
        reply = create(model="gpt-5", input="word " * 6000, store=cause != "not stored")
        if cause == "pushed out":  # the second link is still here, and the first is not
            reply = create(model="gpt-5", input="word " * 6000, previous_response_id=reply.id)
        sent = len(backend.bodies)
        with pytest.raises(openai.BadRequestError) as refusal:
            create(model="gpt-5", input="So?", previous_response_id="resp_1" if cause == "never made" else reply.id)
    assert (refusal.value.code, len(backend.bodies)) == ("previous_response_not_found", sent)


def test_a_token_count_is_never_made_without_its_history():
    with Backend("anthropic") as backend:
        responses = sdk("openai-responses", ct.Bridge(backend.connect())).responses
        earlier = responses.create(model="m", input="word " * 800)
        count = responses.input_tokens.count
        assert 1000 < count(model="m", input="So?", previous_response_id=earlier.id).input_tokens < 1100
        with pytest.raises(openai.BadRequestError, match="previous response 'resp_1' was not found"):
            count(model="m", input="So?", previous_response_id="resp_1")


def test_items_that_are_only_referred_to_are_followed():
    with Backend("anthropic", "Hello.") as backend:
        create = sdk("openai-responses", ct.Bridge(backend.connect())).responses.create
        history = [{"role": "user", "content": "Hi"}]
        history += [{"type": "item_reference", "id": item.id} for item in create(model="gpt-5", input=history).output]
        create(model="gpt-5", input=[*history, {"role": "user", "content": "Go on."}])
        with pytest.raises(openai.BadRequestError, match="send the whole history"):
            create(model="gpt-5", input=[*history, {"type": "item_reference", "id": "msg_1"}])
        with pytest.raises(openai.BadRequestError, match="send the whole history"):
            create(model="gpt-5", input="Hi", conversation="conv_1")
    assert (len(backend.bodies), backend.came_back()) == (2, [0])


def in_process(answer, asynchronous=True, provider="anthropic"):
    """A connection to the provider's own address, which a function stands in for."""
    kind = httpx2.AsyncClient if asynchronous else httpx2.Client
    sdk_client = client(provider, asynchronous, http_client=kind(transport=httpx2.MockTransport(answer)))
    return ct.connect(sdk_client, model=MODELS[provider], provider=provider)


def test_at_home_a_request_passes_whole_and_the_backend_follows_its_own_ids():
    bodies = []

    def answer(request):
        bodies.append(json.loads(request.content))
        return httpx2.Response(200, json=samples.RESPONSES_REPLY)

    post = ct.Bridge(in_process(answer, False, "openai-responses")).http_client().post
    body = samples.RESPONSES_REQUEST | {"previous_response_id": "resp_elsewhere"}
    assert post("https://api.openai.com/v1/responses", json=body).json()["output"] == samples.RESPONSES_REPLY["output"]
    assert bodies == [body]


def test_at_home_a_streamed_reply_to_the_backends_own_history_can_be_continued():
    bodies = []

    def answer(request):
        bodies.append(json.loads(request.content))
        reply = wire_reply("openai-responses", "So.", [], "c2ln") | {"id": f"resp_{len(bodies)}"}
        stream = ct.encode_stream(ct.decode_response(reply, "openai-responses"), "openai-responses")
        return httpx2.Response(200, content=b"".join(stream), headers={"content-type": "text/event-stream"})

    responses = sdk("openai-responses", ct.Bridge(in_process(answer, False, "openai-responses"))).responses
    *_, done = responses.create(model="m", input="Hi", previous_response_id="resp_0", stream=True)
    list(responses.create(model="m", input="Go on.", previous_response_id=done.response.id, stream=True))
    assert [body["previous_response_id"] for body in bodies] == ["resp_0", "resp_1"]


def test_the_stand_in_for_a_signature_never_reaches_the_clients_own_provider():
    bodies = []

    def answer(request):
        bodies.append(json.loads(request.content))
        return httpx2.Response(200, json=samples.ANTHROPIC_REPLY | {"stop_reason": "end_turn"})

    with Backend("gemini", "Hello.") as backend:
        running = program("anthropic", ct.Bridge(backend.connect()))
        running.ask("Hi")
    assert running.history[1]["content"][0].signature
    running.client = sdk("anthropic", ct.Bridge(in_process(answer, asynchronous=False)))
    running.say("Go on.")
    running.client.messages.create(model="m", max_tokens=9, messages=running.history)
    assert "thinking" not in json.dumps(bodies)


def test_200_conversations_at_once_never_see_each_others_turns():
    """All get the same words and the same call id, so that only their histories tell them apart."""
    faults, arrived = [], []

    def signature(who, turn):
        return b64encode(f"{who} turn {turn}".encode()).decode()

    async def converse():
        together = asyncio.Barrier(200)

        async def answer(request):
            messages = json.loads(request.content)["messages"]
            who, turn = messages[0]["content"], len(messages) // 2
            if re.findall(r'"signature": "(.*?)"', json.dumps(messages)) != [
                signature(who, each) for each in range(turn)
            ]:
                faults.append(who)
            arrived.append(who)
            await together.wait()
            return httpx2.Response(200, json=wire_reply("anthropic", "So.", RANDOM * (turn == 1), signature(who, turn)))

        completions = sdk("openai-chat", ct.Bridge(in_process(answer)), asynchronous=True).chat.completions

        async def one(who):
            history = [{"role": "user", "content": who}]
            for _ in range(4):
                reply = (await completions.create(model="gpt-5", messages=history)).choices[0].message
                history.append(reply.model_dump(include={"role", "content", "tool_calls"}))
                results = [{"role": "tool", "tool_call_id": call.id, "content": "7"} for call in reply.tool_calls or []]
                history += results or [{"role": "user", "content": "Go on."}]

        await asyncio.gather(*(one(f"Person {number}") for number in range(200)))

    asyncio.run(converse())
    assert (faults, len(arrived)) == ([], 800)


def test_the_bound_is_on_real_memory():
    def answer(request):
        return httpx2.Response(200, json=wire_reply("anthropic", "Ça va 🍐 " * 50, RANDOM, "c2ln" * 100))

    connection, bound = in_process(answer, asynchronous=False), 400_000

    def filled(requests):
        bridge = ct.Bridge(connection, memory_bytes=bound)
        for number in range(requests):
            bridge.http_client().post("http://bridge/v1/responses", json={"model": "m", "input": f"Question {number}"})
        return bridge

    filled(1)
    tracemalloc.start()
    bridge = filled(150)
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    del bridge
    gc.collect()
    freed = held - tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert bound / 3 < freed < bound
