"""A bridge between a damaged client or a damaged backend. The client always gets an answer that it can read."""

import asyncio
import json
from functools import cache

import httpx2

import crossturn as ct
from tests import samples
from tests.mutation.backend import backend
from tests.mutation.damage import as_bytes, mutated
from tests.mutation.judge import assert_our_words
from tests.mutation.mapping import request_sample
from tests.oracle.sdk_types import assert_reply_fits
from tests.support import KEY, MODELS

PATHS = {
    "anthropic": "/v1/messages",
    "openai-chat": "/v1/chat/completions",
    "openai-responses": "/v1/responses",
    "gemini": f"/v1beta/models/{MODELS['gemini']}:generateContent",
    "gemini-interactions": "/v1beta/interactions",
}
COUNTS = {
    "anthropic": "/v1/messages/count_tokens",
    "openai-responses": "/v1/responses/input_tokens",
    "gemini": f"/v1beta/models/{MODELS['gemini']}:countTokens",
}
PREVIOUS = {"openai-responses": "previous_response_id", "gemini-interactions": "previous_interaction_id"}
ODD_STEPS = ("", "/", "%", "%ff", "%00", "%ed%a0%bd", "é", "..", ":", "models", "a:b", "x" * 3000)


class Caller:
    """A client in some format, which reaches a new bridge in one of the three ways."""

    def __init__(self, rng, provider):
        self.format, self.streams = rng.choice(list(PATHS)), rng.random() < 0.5
        self.way = rng.choice(("client", "async client", "app"))
        self.backend = backend(provider, self.way != "client")
        self.backend.answer = lambda is_stream: (200, sound_reply(provider, is_stream))
        self.bridge = ct.Bridge(self.backend.connection, key=KEY, strict=rng.random() < 0.05)

    def body(self, sample):
        return sample if self.format == "gemini" else sample | {"stream": self.streams}

    def ask(self, content):
        path = PATHS[self.format]
        streamed = path.replace(":generateContent", ":streamGenerateContent?alt=sse")
        return self.send("POST", streamed if self.streams else path, content)

    def send(self, method, path, content=b""):
        request = httpx2.Request(method, f"http://127.0.0.1:9{path}", content=content, headers={"x-api-key": KEY})
        if self.way == "client":
            return self.bridge.http_client().send(request)
        if self.way == "app":
            return asyncio.run(httpx2.AsyncClient(transport=httpx2.ASGITransport(self.bridge.app)).send(request))
        return asyncio.run(self.bridge.async_http_client().send(request))

    def read(self, response, is_copy=False):
        """The reply, or else the error raised. A copy of the backend's own has whatever odd fields that had."""
        raise_any_error(response)
        try:
            if response.headers["content-type"] == "text/event-stream":
                return ct.decode_stream([response.content], self.format)
            if not is_copy:
                assert_reply_fits(as_json(response), self.format)
            return ct.decode_response(as_json(response), self.format)
        except (ct.InputError, ct.IncompleteStream) as error:
            raise AssertionError(f"the client cannot read its answer: {error}") from error


def as_json(response):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(response.content.decode(), parse_constant=refuse)


def raise_any_error(response):
    if response.status_code != 200:
        reason = as_json(response)["error"]["message"]
        assert response.status_code >= 400 and isinstance(reason, str)
        assert_our_words(reason)
        raise ct.ProviderError(reason, status=response.status_code)


@cache
def sound_events(provider):
    return list(ct.encode_stream(ct.decode_response(samples.REPLIES[provider], provider), provider).events)


def framed(events, provider):
    framing = ct.get_provider(provider).framing()
    return b"".join([*(_frame(event, framing) for event in events), framing.closing()])


def _frame(event, framing):
    try:
        return framing.frame(event)
    except (TypeError, LookupError, AttributeError, ValueError):  # the damage took the event's name
        return f"data: {json.dumps(event)}\n\n".encode()


def sound_reply(provider, is_stream):
    return framed(sound_events(provider), provider) if is_stream else json.dumps(samples.REPLIES[provider]).encode()


def client_case(rng, provider):
    caller = Caller(rng, provider)
    body = caller.body(request_sample(rng, caller.format))
    if rng.random() < 0.4:  # a second turn, which the bridge has to recognise
        reply = caller.read(caller.ask(json.dumps(body)))
        request = ct.decode_request(body, caller.format)
        added = (*(ct.tool_result(call, "seven") for call in reply.tool_calls), ct.user("And now?"))
        if caller.format in PREVIOUS and rng.random() < 0.6:
            first = {"type": "item_reference", "id": "rs_1"} if caller.format == "openai-responses" else {}
            result = ct.encode_request([reply, *added], caller.format).body["input"][-len(added) :]
            body |= {PREVIOUS[caller.format]: reply.id, "input": [first, *result] if rng.random() < 0.2 else result}
        else:
            longer = request.replace(messages=(*request.messages, reply, *added))
            body = caller.body(ct.encode_request(longer, caller.format).body)
    response = caller.ask(as_bytes(rng, json.dumps(mutated(rng, body))))
    assert response.status_code < 500, f"the backend is sound, and is blamed: {response.text}"
    caller.read(response, is_copy=provider == caller.format)


def side_case(rng, provider):
    """Counts, model lists, and paths that are nearly those."""
    caller = Caller(rng, provider)
    if caller.format in COUNTS and rng.random() < 0.8:
        body = request_sample(rng, caller.format)
        body = {"generateContentRequest": body} if caller.format == "gemini" and rng.random() < 0.5 else body
        response = caller.send("POST", COUNTS[caller.format], as_bytes(rng, json.dumps(mutated(rng, body))))
    else:
        steps = rng.choice(["/v1/models", "/v1beta/models/a", "/model/a/converse", *PATHS.values()]).split("/")
        steps.insert(rng.randint(1, len(steps)), rng.choice(ODD_STEPS))
        response = caller.send(rng.choice(("GET", "GET", "POST", "DELETE")), "/".join(steps), b"{}")
        if "converse" in steps:  # its errors have another shape
            return as_json(response)
    raise_any_error(response)
    as_json(response)


def backend_case(rng, provider):
    def answer(is_stream):
        if status != 200:
            content = json.dumps(mutated(rng, ct.get_provider(provider).write_error(status, "No.")))
        elif is_stream:
            content = framed(mutated(rng, sound_events(provider)), provider)
        else:
            content = json.dumps(mutated(rng, samples.REPLIES[provider]))
        return status, as_bytes(rng, content)

    caller, status = Caller(rng, provider), 200 if rng.random() < 0.9 else rng.choice((400, 401, 404, 429, 500))
    caller.bridge, caller.backend.answer = ct.Bridge(caller.backend.connection, key=KEY), answer
    asked = ct.encode_request([ct.user("How many?")], caller.format, model=MODELS[caller.format]).body
    response = caller.ask(json.dumps(caller.body(asked)))
    assert status != 200 or not 400 <= response.status_code < 500, f"the client is blamed: {response.text}"
    caller.read(response, is_copy=provider == caller.format)
