"""Events reach the client as they come, and a client that leaves takes the backend's request with it."""

import asyncio

import pytest

import crossturn as ct
from tests.crossturn.bridge.backend import Backend, up_to
from tests.crossturn.bridge.programs import CLIENTS, sdk
from tests.crossturn.bridge.test_errors import HI, events_of, overloaded_midway
from tests.support import FORMATS


def pausing(handler):
    first, rest = up_to(handler.frames("Half"), "Half")
    handler.stream(first)
    if handler.server.go_on.wait(10):
        handler.stream(rest)
    handler.stream([b""])


def stalling(handler):
    handler.stream(up_to(handler.frames("Half"), "Half")[0])
    handler.wait_for_hang_up()


@pytest.mark.parametrize("source", CLIENTS)
def test_text_arrives_before_the_backend_has_finished(source):
    with Backend("anthropic", pausing) as backend:
        for event in events_of(source, ct.Bridge(backend.connect())):
            if "Half" in repr(event):
                backend.go_on.set()
        assert backend.go_on.is_set()


@pytest.mark.parametrize("target", FORMATS[:-1])
def test_a_client_that_leaves_ends_the_request(target):
    with Backend(target, stalling) as backend:
        completions = sdk("openai-chat", ct.Bridge(backend.connect())).chat.completions
        with completions.create(model="m", messages=HI, stream=True) as chunks:
            next(chunks)
        assert backend.hung_up.wait(10)


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("target", FORMATS[:-1])
def test_a_cancelled_task_ends_the_request(target, streamed):
    async def leave(backend):
        completions = sdk("openai-chat", ct.Bridge(backend.connect(True)), asynchronous=True).chat.completions

        async def read():
            async with await completions.create(model="m", messages=HI, stream=streamed) as chunks:
                async for chunk in chunks:
                    if chunk.choices[0].delta.content:
                        backend.go_on.set()

        task = asyncio.create_task(read())
        assert await asyncio.to_thread(backend.go_on.wait, 10)
        task.cancel()
        assert await asyncio.to_thread(backend.hung_up.wait, 10)

    def silent(handler):
        handler.server.go_on.set()
        handler.wait_for_hang_up()

    with Backend(target, stalling if streamed else silent) as backend:
        asyncio.run(leave(backend))


@pytest.mark.parametrize("target", ["anthropic", "bedrock"])
def test_a_backend_with_only_a_sync_client_serves_async_clients(target):
    async def read(bridge):
        async with sdk("anthropic", bridge, asynchronous=True).messages.stream(
            model="m", max_tokens=9, messages=HI
        ) as stream:
            return await stream.get_final_text()

    with Backend(target, "Hello.") as backend:
        assert asyncio.run(read(ct.Bridge(backend.connect()))) == "Hello."


def test_only_a_client_that_asked_gets_a_usage_chunk():
    with Backend("anthropic") as backend:
        create = sdk("openai-chat", ct.Bridge(backend.connect())).chat.completions.create
        assert all(chunk.choices for chunk in create(model="m", messages=HI, stream=True))
        *_, last = create(model="m", messages=HI, stream=True, stream_options={"include_usage": True})
    assert (last.choices, last.usage.prompt_tokens, last.usage.completion_tokens) == ([], 11, 7)


GEMINI_STREAM, CONTENTS = (
    "http://bridge/v1beta/models/m:streamGenerateContent",
    {"contents": [{"parts": [{"text": "Hi"}]}]},
)


def test_a_gemini_stream_is_a_json_array_unless_events_are_asked_for():
    with Backend("anthropic", "Hello.", overloaded_midway) as backend:
        post = ct.Bridge(backend.connect()).http_client().post
        whole, broken, events = (post(GEMINI_STREAM + query, json=CONTENTS) for query in ("", "?alt=json", "?alt=sse"))
    parts = [part for chunk in whole.json() for part in chunk["candidates"][0]["content"]["parts"]]
    assert "".join(part["text"] for part in parts if not part.get("thought")) == "Hello."
    assert broken.json()[-1]["error"]["status"] == "UNAVAILABLE"
    assert (whole.headers["content-type"], events.headers["content-type"]) == ("application/json", "text/event-stream")


def test_reasoning_without_text_makes_no_block_for_the_client():
    def secretive(handler):
        reply = handler.signed("Hello.")
        reply["output"][0]["summary"] = []
        handler.stream(list(ct.encode_stream(ct.decode_response(reply, "openai-responses"), "openai-responses")))
        handler.stream([b""])

    with Backend("openai-responses", secretive) as backend:
        messages = sdk("anthropic", ct.Bridge(backend.connect())).messages
        with messages.stream(model="m", max_tokens=99, messages=HI) as stream:
            assert [block.type for block in stream.get_final_message().content] == ["text"]
