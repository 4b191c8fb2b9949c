"""Calls that are not to a model are recorded and replayed too, under the same rules for secrets."""

import asyncio
import base64
import gzip
import io
import json
from urllib.parse import parse_qs

import aiohttp
import boto3
import httpx
import httpx2
import openai
import pytest
import requests

import crossturn as ct
from crossturn.testing import Cassette, FakeProvider
from tests.loopback import serving
from tests.support import DATA, KEY, client, connection

BINARY = bytes(range(256)) * 300
SECRET, TOKEN = "planted secret/0123+456", "planted-token-0123456789"
SHAPED = "sk-proj-" + "Zx9Yw8Vu7T" * 4


def with_aiohttp(method, url, **settings):
    async def fetch():
        async with aiohttp.ClientSession() as session, session.request(method, url, **settings) as response:
            return response.status, response.headers, await response.read()

    return asyncio.run(fetch())


def with_library(library, **always):
    def fetch(method, url, data=None, **settings):
        body = {"content" if isinstance(data, bytes) and library is not requests else "data": data}
        response = library.request(method, url, **body, **settings, **always)
        return response.status_code, response.headers, response.content

    return fetch


FETCHERS = {
    "httpx": with_library(httpx, follow_redirects=True),
    "httpx2": with_library(httpx2, follow_redirects=True),
    "requests": with_library(requests),
    "aiohttp": with_aiohttp,
}
each_library = pytest.mark.parametrize("fetch", FETCHERS.values(), ids=FETCHERS)


@pytest.fixture
def twice(tmp_path):
    """Runs `work(url)` while recording and again without the server. Gives both results, and the file's text."""

    def run(answer, work, replayed=None, **settings):
        with serving(answer) as server, Cassette(path := tmp_path / "tape.json", record=True, **settings):
            live = work(server.url)
        with Cassette(path) as cassette:
            played = (replayed or work)("http://127.0.0.1:9")  # a test's server seldom has the same port again
        assert cassette.unused == []
        return live, played, path.read_text()

    return run


@each_library
def test_bodies_come_back_byte_for_byte(fetch, twice):
    pretty = b'{\n  "price": 1.10\n}\r\n'
    bodies = {"/binary": BINARY, "/pretty": pretty, "/latin": "é".encode("latin-1"), "/empty": b"", "/list": b"[1,2]"}

    def answer(visit):
        if visit.path == "/packed":
            visit.say(gzip.compress(b"rain\nsun"), headers={"content-encoding": "gzip"})
        elif visit.path == "/moved":
            visit.say("", 302, {"location": "/pretty"})
        else:
            visit.say(visit.body[::-1] or bodies[visit.path], 201)

    def work(url):
        uploads = [fetch("PUT", f"{url}/echo", data=each) for each in (BINARY, BINARY[1:])]
        return [(status, body) for status, _, body in uploads + [fetch("GET", url + each) for each in paths]]

    paths = [*bodies, "/packed", "/moved"]
    live, played, _ = twice(answer, work)
    assert live == played
    assert [body for _, body in played] == [BINARY[::-1], BINARY[:0:-1], *bodies.values(), b"rain\nsun", pretty]


@each_library
def test_only_harmless_headers_are_kept(fetch, twice):
    kept = {"x-request-id": "req_1", "retry-after": "7", "x-ratelimit-remaining-tokens": "99", "x-page": "2"}
    dropped = {"set-cookie": f"id={TOKEN}", "openai-organization": "acme-corporation", "x-session": SECRET}
    _, (_, headers, _), text = twice(
        lambda visit: visit.say({}, 429, kept | dropped), lambda url: fetch("GET", url), keep_headers=["X-Page"]
    )
    assert {name: headers.get(name) for name in kept | dropped} == kept | dict.fromkeys(dropped)
    assert [each for each in (TOKEN, "acme", SECRET) if each in text] == []


def test_a_models_request_id_and_retry_after_reach_any_sdk(twice):
    def answer(visit):
        if visit.asked.body["messages"][0]["content"] == "Hi":
            visit.reply("Hello", headers={"x-request-id": "req_1"})
        else:
            visit.say({"error": {"message": "Slow down"}}, 429, {"retry-after": "7"})

    def work(url, provider="openai-chat"):
        chat = client("openai-chat", base_url=url).chat.completions
        reply = chat.create(model="m", messages=[{"role": "user", "content": "Hi"}])
        with pytest.raises(ct.ProviderError) as caught:
            ct.connect(client(provider, base_url=url), model="m", provider=provider).send([ct.user("More")])
        return reply._request_id, caught.value.kind, caught.value.retry_after

    assert twice(answer, work, lambda url: work(url, "anthropic"))[:2] == (("req_1", "rate_limit", 7),) * 2


def test_embeddings_token_counts_and_uploads_beside_a_conversation(twice, tmp_path):
    def answer(visit):
        if visit.path.endswith("/embeddings"):
            visit.say({"data": [{"embedding": [len(json.loads(visit.body)["input"]), 0.25]}]})
        elif "count_tokens" in visit.path:
            visit.say({"input_tokens": 7})
        elif visit.path.endswith("/files"):
            visit.say({"id": f"file-{len(visit.body) > len(BINARY)}"})
        else:
            visit.reply("Hello")

    def work(url, user="ada"):
        gpt, claude = openai.OpenAI(api_key=KEY, base_url=url), client("anthropic", base_url=url)
        attached = ct.file(f"KEY={SHAPED}".encode(), mime_type="text/plain")
        source = {"type": "base64", "media_type": "text/plain", "data": attached.data}
        counted = [{"role": "user", "content": [{"type": "document", "source": source}]}]
        return [
            *(gpt.embeddings.create(model="e", input=each, user=user).data[0].embedding for each in ("a", "abc")),
            claude.messages.count_tokens(model="m", messages=counted).input_tokens,
            *(gpt.files.create(file=("f", each), purpose="batch").id for each in (BINARY, SHAPED.encode())),
            ct.connect(claude, model="m").send([ct.user("Hi")]).text,
        ]

    live, played, text = twice(answer, work, lambda url: work(url, "bob"))
    assert live == played == [[1, 0.25], [3, 0.25], 7, "file-True", "file-False", "Hello"]
    assert [each for each in (KEY, SHAPED, base64.b64encode(f"KEY={SHAPED}".encode()).decode()) if each in text] == []
    assert [each.text for each in ct.load(tmp_path / "tape.json").messages] == ["Hi", "Hello"]


@each_library
@pytest.mark.parametrize("spelling", ["data", "json", "params"])
def test_a_token_exchange_leaves_no_secret_and_still_replays(fetch, spelling, twice):
    def answer(visit):
        if visit.path.startswith("/token"):
            visit.say({"access_token": TOKEN, "refresh_token": TOKEN[::-1], "token_type": "Bearer", "expires_in": 60})
        else:
            visit.say({"seen": visit.headers["authorization"], "next": f"https://shop.example/a?sig={TOKEN.upper()}"})

    def work(url, secret=SECRET):
        grant = {"grant_type": "authorization_code", "code": secret[::-1], "client_secret": secret, "password": "pw1"}
        granted = json.loads(fetch("POST", f"{url}/token", **{spelling: grant})[2])
        token = granted["access_token"]
        used = {"headers": {"authorization": f"Bearer {token}"}, "params": {"t": token}, "json": {"note": f"a {token}"}}
        return granted["token_type"], json.loads(fetch("POST", f"{url}/orders/{token}", **used)[2])["seen"]

    live, played, text = twice(answer, work, lambda url: work(url, "dummy"))
    assert (live, played) == (("Bearer", f"Bearer {TOKEN}"), ("Bearer", "Bearer <redacted>"))
    assert [each for each in ("planted", "detnalp", "PLANTED", "pw1") if each in text] == []


def test_a_password_that_is_an_ordinary_word_does_not_break_replay(twice):
    def log_in(password):
        return lambda url: httpx.post(url, data={"grant_type": "password", "password": password}).text

    assert twice(lambda visit: visit.say("Welcome"), log_in("password"), log_in("another one"))[1] == "Welcome"


@pytest.mark.parametrize(
    "url",
    [
        "https://hooks.slack.com/services/T0000/B0000/planted0123456789",
        f"https://api.telegram.org/bot1234567:{'planted' * 5}/getMe",
        "https://shop:planted-password@shop.example/a?X-Amz-Signature=planted-signature&api_key=planted",
    ],
)
def test_a_key_in_a_url(url, tmp_path):
    fake = FakeProvider()
    fake.router.route().respond(text="Sent")
    for record in (fake, False):
        with Cassette(path := tmp_path / "tape.json", record=record):
            assert httpx.get(url).text == "Sent"
    assert "planted" not in path.read_text()


def test_a_token_count_hands_over_an_mcp_servers_credentials_too(twice):
    def count(url):
        server = {"type": "mcp", "server_url": "https://shop.example", "headers": {"X-Shop": TOKEN}}
        return client("openai-responses", base_url=url).responses.input_tokens.count(model="m", tools=[server])

    _, played, text = twice(lambda visit: visit.say({"input_tokens": 7}), count)
    assert (played.input_tokens, TOKEN in text) == (7, False)


def test_temporary_cloud_credentials_still_parse(twice):
    fields = f"<AccessKeyId>ASIA{'A1' * 8}</AccessKeyId><SecretAccessKey>{SECRET}</SecretAccessKey>"
    fields += f"<SessionToken>{TOKEN}</SessionToken><Expiration>2030-01-01T00:00:00Z</Expiration>"
    document = f"<R><GetSessionTokenResult><Credentials>{fields}</Credentials></GetSessionTokenResult></R>"

    def work(url):
        keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": KEY, "region_name": "us-east-1"}
        granted = boto3.client("sts", endpoint_url=url, **keys).get_session_token()["Credentials"]
        return granted["SessionToken"], granted["Expiration"].year

    live, played, text = twice(lambda visit: visit.say(document), work)
    assert (live, played) == ((TOKEN, 2030), ("<redacted>", 2030))
    assert ("planted" in text, "ASIA" in text) == (False, False)


def test_boto3_sends_a_file_and_reads_a_stream(twice):
    def work(url):
        keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": KEY, "region_name": "us-east-1"}
        store = boto3.client("s3", endpoint_url=url, **keys)
        store.put_object(Bucket="shop", Key="a", Body=io.BytesIO(BINARY))
        body = store.get_object(Bucket="shop", Key="a")["Body"]
        return body.read(10) + body.read(), store.head_object(Bucket="shop", Key="a")["ContentLength"]

    def answer(visit):
        if visit.command == "HEAD":
            visit.begin(headers={"content-length": len(BINARY)})
        else:
            visit.say(BINARY if visit.command == "GET" else b"", 200 if visit.body in (b"", BINARY) else 400)

    assert twice(answer, work)[:2] == ((BINARY, len(BINARY)),) * 2


def encoded(claims):
    return base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")


CLAIMS = f"{encoded({'alg': 'RS256'})}.{encoded({'exp': 1})}"
ANSWERS = {
    "a form": (f"access_token={TOKEN}&scope=read", parse_qs, {"access_token": ["<redacted>"], "scope": ["read"]}),
    "a web token": ({"id_token": f"{CLAIMS}.{TOKEN}"}, json.loads, {"id_token": f"{CLAIMS}.redacted"}),
    "nested": (
        {"client_secret": {"value": TOKEN, "expires": "tomorrow"}},
        json.loads,
        {"client_secret": {"value": "<redacted>", "expires": "tomorrow"}},
    ),
    "JSON in a string": (
        {"SecretString": json.dumps({"shop": TOKEN})},
        lambda text: json.loads(json.loads(text)["SecretString"]),
        {"shop": "<redacted>"},
    ),
    "a URL's password": (f"postgres://shop:{TOKEN}@db/shop", str, "postgres://shop:<redacted>@db/shop"),
    "binary": (b"\0" + SHAPED.encode() + b"\0", str, "\0" + "*" * len(SHAPED) + "\0"),
    "spread over events": (
        "".join(f"data: {json.dumps({'text': SHAPED[at : at + 5]})}\n\n" for at in range(0, len(SHAPED), 5)),
        lambda text: "".join(json.loads(line[5:])["text"] for line in text.split("\n\n")[:-1]),
        "<redacted>",
    ),
}


@pytest.mark.parametrize("kind", ANSWERS)
def test_an_answer_keeps_its_shape_without_its_secret(kind, twice):
    body, read, expected = ANSWERS[kind]
    _, played, text = twice(lambda visit: visit.say(body), lambda url: httpx.get(url).text)
    assert (read(played), "planted" in text, "Zx9" in text) == (expected, False, False)


def test_ordinary_words_are_not_taken_for_secrets(twice):
    said = {"author": "Shakespeare", "keyword": "midsummer", "next_page_token": "page-0002", "code": "not_found"}
    said |= {"tokens": ["something"], "token": "something", "key": "weather-oslo", "max_tokens": "unlimited"}
    query = {name: said[name] for name in ("author", "keyword", "next_page_token")}
    _, played, text = twice(lambda visit: visit.say(said), lambda url: httpx.post(url, params=query, json=said).json())
    assert (played, "redacted" in text) == (said, False)


@pytest.mark.parametrize("changed", [{"params": {"city": "Paris"}}, {"json": {"user": "bob"}}, {"method": "PUT"}])
def test_another_query_body_or_method_is_a_miss(changed, twice):
    call = {"method": "POST", "params": {"city": "Oslo"}, "json": {"user": "ada"}}
    with pytest.raises(pytest.fail.Exception, match=r'(?s)record-missing.*\n\+ +"\w+": "(Paris|bob|PUT)"'):
        twice(
            lambda visit: visit.say("rain"),
            lambda url: httpx.request(url=url, **call),
            lambda url: httpx.request(url=url, **call | changed),
        )


def test_requests_is_left_alone_where_a_cassette_knows_nothing_of_the_host(tmp_path):
    with Cassette(path := tmp_path / "tape.json", record=FakeProvider("Hello")):
        connection("anthropic").send([ct.user("Hi")])
    with serving(lambda visit: visit.say("live")) as server:
        for kit in (Cassette(path), Cassette(DATA / "v1/cassette.json"), FakeProvider()):
            with kit:
                assert requests.get(server.url).text == "live"
        with Cassette(path, record=True):
            requests.get(server.url)
        with pytest.raises(pytest.fail.Exception, match="no answer to GET"), Cassette(path):
            requests.get(f"{server.url}/other")


@each_library
def test_a_route_answers_or_lets_through_and_is_not_recorded(fetch, tmp_path):
    with serving(lambda visit: visit.say("live")) as server:
        for record in (True, False):
            with Cassette(tmp_path / "tape.json", record=record) as cassette:
                route = cassette.router.get("http://127.0.0.1:9/")
                route.side_effect = [httpx.Response(200, text=each) for each in ("one", "two")]
                cassette.router.route(port=server.server_port).pass_through()
                urls = ["http://127.0.0.1:9/", "http://127.0.0.1:9/", server.url]
                assert ([fetch("GET", url)[2] for url in urls], route.call_count) == ([b"one", b"two", b"live"], 2)
    assert not (tmp_path / "tape.json").exists()
