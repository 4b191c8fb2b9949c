import asyncio
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

import crossturn as ct
from crossturn.testing import Cassette, FakeProvider
from tests import samples
from tests.support import CASSETTES, FORMATS, MODELS, PNG, call, client, connection
from tests.write_cassettes import QUESTION, WEATHER

HI = [ct.user("Hi")]
PLANTED = {
    "key": "planted-key-0123456789",
    "cookie": "planted-cookie-0123456789",
    "query": "planted-query-0123456789",
    "shaped": "sk-" + "a1" * 16,
    "mcp": "planted-mcp-token",
}
SIGNATURE = "AIza" + "Sy" * 20


@pytest.fixture
def server():
    """A real server on loopback, which sets a cookie and says the key back one character at a time."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            from crossturn._wire.registry import route

            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            provider, (_, streams) = route(f"http://127.0.0.1:{self.server.server_port}{self.path}")
            text = ct.Text(f"Your key is {PLANTED['key']}")
            blocks = [ct.Thinking("Hmm", SIGNATURE, provider.name), text]
            events = [
                ct.BlockEnd(0, blocks[0]),
                ct.BlockStart(1, ct.Text("")),
                *(ct.TextDelta(1, each) for each in text.text),
                ct.BlockEnd(1, text),
            ]
            streamed = streams or body.get("stream")
            stream = ct.encode_stream([*events, ct.Finish(ct.assistant(blocks))], provider)
            self.send_response(200)
            self.send_header("content-type", stream.media_type if streamed else "application/json")
            self.send_header("set-cookie", f"id={PLANTED['cookie']}; Path=/")
            self.end_headers()
            self.wfile.write(
                b"".join(stream)
                if streamed
                else json.dumps(ct.encode_response(ct.assistant(blocks), provider).body).encode()
            )

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize("provider", FORMATS[:5])
def test_a_recording_replays_and_holds_no_secret(provider, asynchronous, server, tmp_path):
    def converse():
        address = (
            {"http_options": {"base_url": server}}
            if "gemini" in provider
            else {"base_url": server, "default_query": {"key": PLANTED["query"]}}
        )
        model = ct.connect(
            client(provider, asynchronous, api_key=PLANTED["key"], **address), model=MODELS[provider], provider=provider
        )
        messages, extra = (
            [ct.user(f"I found {PLANTED['shaped']} and {PLANTED['key']}")],
            {"mcp": [{"authorization_token": PLANTED["mcp"]}]},
        )

        async def both():
            return [
                await model.asend(messages, extra_body=extra),
                [event async for event in model.astream(HI)][-1].message,
            ]

        return (
            asyncio.run(both())
            if asynchronous
            else [model.send(messages, extra_body=extra), list(model.stream(HI))[-1].message]
        )

    with Cassette(path := tmp_path / "new" / "tape.json", record=True):
        assert [each.text for each in converse()] == [f"Your key is {PLANTED['key']}"] * 2
    tape = path.read_text()
    assert not [name for name, secret in PLANTED.items() if secret in tape]
    assert (json.loads(tape)["origin"], json.loads(tape)["source"]) == ("recorded", server.removeprefix("http://"))
    with Cassette(path):
        replies = converse()
    assert [each.text for each in replies] == ["Your key is <redacted>"] * 2
    assert provider == "openai-chat" or [each.content[0].signature for each in replies] == [SIGNATURE] * 2


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize("provider", FORMATS)
def test_a_miss_fails_the_test_with_a_diff_against_the_nearest_request(provider, asynchronous):
    model, messages = (
        connection(provider, asynchronous),
        [ct.system("Be brief."), ct.user(QUESTION.replace("Oslo", "Bergen"))],
    )
    with pytest.raises(pytest.fail.Exception) as caught, Cassette(CASSETTES / "tool-loop.anthropic.json"):
        asyncio.run(model.asend(messages, tools=[WEATHER])) if asynchronous else model.send(messages, tools=[WEATHER])
    removed, added = (line for line in str(caught.value).splitlines() if line.startswith(("- ", "+ ")))
    assert ("Oslo" in removed, "Bergen" in added) == (True, True)


def test_a_swallowed_miss_still_fails_and_a_missing_file_says_how_to_record(tmp_path):
    with (
        pytest.raises(pytest.fail.Exception, match="--crossturn-record"),
        Cassette(tmp_path / "absent.json"),
        suppress(BaseException),
    ):
        connection("anthropic").send(HI)


def test_other_requests_need_a_route():
    with FakeProvider() as fake:
        fake.router.get("https://weather.example/oslo").respond(text="rain")
        assert httpx.get("https://weather.example/oslo").text == "rain"
        with pytest.raises(pytest.fail.Exception, match="not a request to a model"):
            httpx.get("https://weather.example/paris")
        fake.failures.clear()


def test_the_same_request_gets_each_answer_in_turn_and_errors_cross_too(tmp_path):
    with Cassette(path := tmp_path / "tape.json", record=FakeProvider(429, "Now")):
        with pytest.raises(Exception, match="429"):
            connection("anthropic").send(HI)
        connection("anthropic").send(HI)
    with Cassette(path):
        with pytest.raises(Exception, match="429"):
            connection("gemini").send(HI)
        assert [connection("gemini").send(HI).text for _ in range(2)] == ["Now"] * 2


@pytest.mark.parametrize("provider", FORMATS)
@pytest.mark.parametrize("recorded", FORMATS)
def test_a_conversation_that_each_provider_repairs_differently_still_crosses(recorded, provider, tmp_path):
    def converse(model):
        messages, tools = [ct.system("One"), ct.system("Two"), ct.user("Look")], [ct.Tool("shop.look")]
        messages.append(reply := model.send(messages, tools=tools))
        first, second = reply.tool_calls
        messages += [
            ct.tool_result(second, "down", is_error=True),
            ct.tool_result(first, "Here", ct.Image(PNG, "image/png")),
            ct.system("Late"),
        ]
        return first.name, model.send(messages, tools=tools).text

    searched = ct.decode_response(samples.REPLIES[recorded], recorded).content[:-1]
    script = FakeProvider(ct.assistant(searched, call("a.1", "shop.look", n=1), call("a.2", "shop.look", n=2)), "Done")
    with Cassette(path := tmp_path / "tape.json", record=script):
        converse(connection(recorded))
    with Cassette(path):
        assert converse(connection(provider)) == ("shop.look", "Done")


def test_a_failed_test_leaves_the_old_cassette(tmp_path):
    (path := tmp_path / "tape.json").write_text("old")
    with pytest.raises(RuntimeError), Cassette(path, record=FakeProvider("Hello")):
        connection("anthropic").send(HI)
        raise RuntimeError
    assert path.read_text() == "old"


def test_a_newer_cassette_is_refused_by_name(tmp_path):
    (path := tmp_path / "tape.json").write_text('{"crossturn_cassette": 3}')
    with pytest.raises(ct.InputError, match="cassette has format version 3"):
        Cassette(path)


def test_a_gemini_stream_is_recorded_and_played_as_an_array_or_as_events(tmp_path):
    def streamed(query=""):
        url = f"http://localhost/v1beta/models/m:streamGenerateContent{query}"
        return httpx.post(url, json={"contents": [{"role": "user", "parts": [{"text": "Hi"}]}]})

    with Cassette(tmp_path / "array.json", record=FakeProvider("Hello.")):
        chunks = streamed().json()
    assert chunks[0]["candidates"][0]["content"]["parts"] == [{"text": "Hello."}]
    with Cassette(tmp_path / "array.json"):
        assert streamed().json() == chunks
        assert [json.loads(each) for each in streamed("?alt=sse").text.split("data:")[1:]] == chunks
