"""A backend's failures, as each SDK meets them."""

import json

import anthropic
import openai
import pytest
from google.genai import errors as google

import crossturn as ct
from tests.crossturn.bridge.backend import BACKEND_KEY, Backend, up_to
from tests.crossturn.bridge.programs import CLIENTS, program, sdk
from tests.support import FORMATS, sse

HI = [{"role": "user", "content": "Hi"}]
FULL = "This model's maximum context length is 8192 tokens."


def refusing(status, message, code=None, **headers):
    return lambda handler: handler.whole(status, {"error": {"message": message, "code": code}}, **headers)


def failure_of(source, line, streamed, target="openai-chat"):
    with Backend(target, *[line] * 3) as backend, pytest.raises(Exception) as caught:
        program(source, ct.Bridge(backend.connect(max_retries=2)), streamed).ask("Hi")
    return caught.value, backend


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    ("line", "messages", "responses", "contents"),
    [
        (refusing(400, FULL), "400 prompt is too long", "400 context_length_exceeded", "400 input token count exceeds"),
        (refusing(400, "No.", "odd"), "400 invalid_request_error", "400 invalid_request_error", "400 INVALID_ARGUMENT"),
        (refusing(400, "Invalid API key"), "401 authentication_error", "401 invalid_api_key", "401 UNAUTHENTICATED"),
        (refusing(403, "No."), "403 permission_error", "403 invalid_request_error", "403 PERMISSION_DENIED"),
        (refusing(404, "No such model"), "404 not_found_error", "404 model_not_found", "404 NOT_FOUND"),
        (refusing(429, "Slow down."), "429 rate_limit_error", "429 rate_limit_exceeded", "429 RESOURCE_EXHAUSTED"),
        (refusing(429, "Pay.", "insufficient_quota"), "429 Pay.", "429 insufficient_quota", "429 RESOURCE_EXHAUSTED"),
        (refusing(503, "Busy."), "529 overloaded_error", "503 server_error", "503 UNAVAILABLE"),
        (refusing(500, "Oops."), "500 api_error", "500 server_error", "500 INTERNAL"),
        (lambda handler: handler.connection.shutdown(2), "502 api_error", "502 server_error", "502 UNAVAILABLE"),
    ],
)
def test_an_error_is_the_clients_own(line, messages, responses, contents, streamed):
    kinds = {
        "anthropic": anthropic.APIStatusError,
        "openai-responses": openai.APIStatusError,
        "gemini": google.APIError,
    }
    for (source, kind), expected in zip(kinds.items(), (messages, responses, contents), strict=True):
        error, backend = failure_of(source, line, streamed)
        status, _, words = expected.partition(" ")
        assert isinstance(error, kind)
        assert (error.response.status_code, words in error.response.text) == (int(status), True)
        assert len(backend.bodies) == 1  # the client's retries are the only ones


def test_a_client_waits_and_retries_as_it_would_at_home():
    with Backend("anthropic", refusing(429, "Slow down.", retry_after_ms=20), "Hello.") as backend:
        assert program("openai-chat", ct.Bridge(backend.connect()), max_retries=1).ask("Hi") == "Hello."
    error, _ = failure_of("anthropic", refusing(429, "Slow down.", retry_after=7), streamed=False)
    assert error.response.headers["retry-after"] == "7"
    error, _ = failure_of("gemini", refusing(429, "Slow down.", retry_after=7), streamed=False)
    assert error.details["error"]["details"][0]["retryDelay"] == "7s"


def test_an_endless_wait_is_no_wait():
    error, _ = failure_of("anthropic", refusing(429, "Slow down.", retry_after="inf"), streamed=False)
    assert (error.status_code, error.response.headers.get("retry-after")) == (429, None)


@pytest.mark.parametrize(
    ("content", "status", "name"),
    [(json.dumps({"max_tokens": 9, "messages": HI}), 429, "ThrottlingException"), ("{", 400, "ValidationException")],
)
def test_invoke_model_is_refused_as_bedrock_would(content, status, name):
    with Backend("gemini", refusing(429, "Slow down.")) as backend:
        post = ct.Bridge(backend.connect()).http_client().post
        answer = post("http://bridge/model/anthropic.claude-sonnet-4-5/invoke", content=content)
    assert (answer.status_code, answer.json()["__type"]) == (status, name)


def test_no_client_retries_for_money():
    line = refusing(429, "Pay.", "insufficient_quota")
    with Backend("openai-chat", line) as backend, pytest.raises(anthropic.RateLimitError):
        program("anthropic", ct.Bridge(backend.connect()), max_retries=2).ask("Hi")


def test_the_backends_key_is_in_no_error():
    error, _ = failure_of("anthropic", refusing(401, f"Incorrect API key: {BACKEND_KEY}"), streamed=False)
    assert BACKEND_KEY not in error.response.text


def overloaded_midway(handler):
    error = sse({"type": "error", "error": {"type": "overloaded_error", "message": "Busy."}})
    handler.stream([b"".join(up_to(handler.frames("Half"), "Half")[0]) + error])
    handler.stream([b""])


def cut_short(handler):
    handler.stream(up_to(handler.frames("Half"), "Half")[0])
    handler.stream([b""])


def events_of(source, bridge):
    client = sdk(source, bridge)
    if source == "anthropic":
        yield from client.messages.create(model="m", max_tokens=9, messages=HI, stream=True)
    elif source == "openai-chat":
        yield from client.chat.completions.create(model="m", messages=HI, stream=True)
    elif source == "openai-responses":
        yield from client.responses.create(model="m", input=HI, stream=True)
    elif source == "gemini":
        yield from client.models.generate_content_stream(model="m", contents="Hi")
    else:
        for event in client.interactions.create(model="m", input="Hi", stream=True):
            assert event.event_type != "error", event  # this SDK leaves it to the program
            yield event


@pytest.mark.parametrize(
    ("source", "words"),
    list(
        zip(
            CLIENTS,
            ["overloaded_error", "server_error", "server_error", "UNAVAILABLE", "UNAVAILABLE"],
            strict=True,
        )
    ),
)
def test_an_error_in_mid_stream_follows_what_had_come(source, words):
    events = []
    with Backend("anthropic", overloaded_midway) as backend, pytest.raises(Exception, match="Busy") as caught:
        events.extend(events_of(source, ct.Bridge(backend.connect())))
    assert "Half" in repr(events)
    assert words in f"{caught.value} {getattr(caught.value, 'body', '')}"


@pytest.mark.parametrize(("source", "target"), list(zip([*CLIENTS, "anthropic"], reversed(FORMATS), strict=True)))
def test_a_stream_that_is_cut_short_does_not_pass_for_whole(source, target):
    with Backend(target, cut_short) as backend, pytest.raises(Exception, match="ended before the reply was complete"):
        list(events_of(source, ct.Bridge(backend.connect())))


def test_codex_learns_of_a_full_context_from_the_stream():
    with Backend("anthropic", refusing(400, "prompt is too long")) as backend:
        body, headers = {"model": "m", "input": "Hi", "stream": True}, {"originator": "codex_exec"}
        answer = (
            ct.Bridge(backend.connect()).http_client().post("http://bridge/v1/responses", json=body, headers=headers)
        )
    last = openai.types.responses.ResponseFailedEvent.construct(**json.loads(answer.text.rpartition("data:")[2]))
    assert (answer.status_code, last.response.error.code) == (200, "context_length_exceeded")


def test_the_clients_own_time_out_holds():
    with Backend("anthropic", lambda handler: handler.wait_for_hang_up()) as backend:
        with pytest.raises(openai.APITimeoutError):
            program("openai-chat", ct.Bridge(backend.connect()), timeout=0.05).ask("Hi")
        assert backend.hung_up.wait(10)
