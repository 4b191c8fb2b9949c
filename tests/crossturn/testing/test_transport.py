"""Recording goes through the client's own transport, and changes nothing about when things happen."""

import asyncio
import datetime
import ipaddress
import json
import select
import socket
import ssl
import threading
from contextlib import aclosing

import aiohttp
import openai
import pytest
import requests
from botocore.config import Config
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import crossturn as ct
from crossturn.testing import Cassette
from tests.loopback import PATIENCE, serving
from tests.support import KEY, MODELS

HI = [ct.user("Hi")]
LIBRARIES = ["httpx", "async httpx", "aiohttp", "boto3"]


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    """The files of a private CA's certificate, and of a server's that it has signed."""
    keys = {name: ec.generate_private_key(ec.SECP256R1()) for name in ("authority", "server")}
    now, folder = datetime.datetime.now(datetime.UTC), tmp_path_factory.mktemp("certificates")

    def signed(name, *extensions):
        builder = x509.CertificateBuilder(
            issuer_name=x509.Name.from_rfc4514_string("CN=authority"),
            subject_name=x509.Name.from_rfc4514_string(f"CN={name}"),
            public_key=keys[name].public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=now - datetime.timedelta(days=1),
            not_valid_after=now + datetime.timedelta(days=1),
        )
        for each in (
            x509.SubjectKeyIdentifier.from_public_key(keys[name].public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(keys["authority"].public_key()),
            *extensions,
        ):
            builder = builder.add_extension(each, critical=isinstance(each, x509.BasicConstraints))
        return builder.sign(keys["authority"], hashes.SHA256()).public_bytes(serialization.Encoding.PEM)

    signs_certificates = x509.KeyUsage(*[False] * 5, True, *[False] * 3)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    private = keys["server"].private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (folder / "ca.pem").write_bytes(signed("authority", x509.BasicConstraints(True, None), signs_certificates))
    (folder / "server.pem").write_bytes(private + signed("server", address))
    return str(folder / "ca.pem"), str(folder / "server.pem")


def talk(library, url, conversation, ca=None, proxy=None, timeout=PATIENCE):
    """Run `conversation(model)`, a coroutine, with a client of this library."""

    async def run():
        if library == "boto3":
            import boto3

            proxies = proxy and {"https": proxy}
            settings = Config(retries={"total_max_attempts": 1}, read_timeout=timeout, proxies=proxies)
            keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": KEY, "region_name": "us-east-1"}
            client = boto3.client("bedrock-runtime", endpoint_url=url, verify=ca, config=settings, **keys)
            return await conversation(ct.connect(client, model=MODELS["bedrock"]))
        make = {
            "httpx": openai.DefaultHttpxClient,
            "async httpx": openai.DefaultAsyncHttpxClient,
            "aiohttp": openai.DefaultAioHttpClient,
        }[library]
        http = make(verify=ssl.create_default_context(cafile=ca) if ca else True, proxy=proxy)
        kind = openai.OpenAI if library == "httpx" else openai.AsyncOpenAI
        client = kind(api_key=KEY, base_url=url, http_client=http, max_retries=0, timeout=timeout)
        try:
            return await conversation(ct.connect(client, model="m", provider="openai-chat"))
        finally:
            client.close() if library == "httpx" else await client.close()

    return asyncio.run(run())


async def greet(model):
    return (await model.asend(HI)).text


async def failure(model):
    with pytest.raises(ct.ProviderError) as caught:
        await model.asend(HI)
    return caught.value.kind


def tunnel(visit):
    with socket.create_connection(("127.0.0.1", int(visit.path.rpartition(":")[2]))) as far:
        visit.send_response(200)
        visit.end_headers()
        other = {far: visit.connection, visit.connection: far}
        while (ready := select.select(list(other), [], [], PATIENCE)[0]) and (data := ready[0].recv(65536)):
            other[ready[0]].sendall(data)


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_private_ca_and_a_proxy_hold(library, authority, tmp_path):
    ca, certificate = authority
    with serving(lambda visit: visit.reply("Hello"), certificate) as server, serving(tunnel) as proxy:
        with Cassette(tmp_path / "distrusted.json", record=True):
            refusal = talk(library, server.url, failure)
        with Cassette(path := tmp_path / "tape.json", record=True):
            assert talk(library, server.url, greet, ca, proxy.url) == "Hello"
    assert [(each.command, each.path) for each in proxy.visits] == [("CONNECT", server.url.removeprefix("https://"))]
    assert (len(server.visits), len(json.loads(path.read_text())["exchanges"])) == (1, 1)
    with Cassette(path):
        assert talk(library, server.url, greet, ca, proxy.url) == "Hello"
    with Cassette(tmp_path / "distrusted.json"):
        assert talk(library, server.url, failure) == refusal


def test_they_hold_for_requests_and_plain_aiohttp_too(authority, tmp_path):
    ca, certificate = authority

    async def with_aiohttp():
        async with aiohttp.ClientSession() as session:
            response = await session.get(server.url, proxy=proxy.url, ssl=ssl.create_default_context(cafile=ca))
            return await response.text()

    def both():
        return requests.get(server.url, verify=ca, proxies={"https": proxy.url}).text, asyncio.run(with_aiohttp())

    recording = Cassette(tmp_path / "tape.json", record=True)
    with serving(lambda visit: visit.say("rain"), certificate) as server, serving(tunnel) as proxy, recording:
        assert both() == ("rain", "rain")
    with Cassette(tmp_path / "tape.json"):
        assert (both(), len(proxy.visits)) == (("rain", "rain"), 2)


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_time_out_holds_and_is_replayed_at_once(library, tmp_path):
    released = threading.Event()
    with serving(lambda visit: released.wait(PATIENCE) and visit.reply("Too late")) as server:
        with Cassette(path := tmp_path / "tape.json", record=True):
            assert talk(library, server.url, failure, timeout=0.1) == "timeout"
        released.set()
    with Cassette(path):
        assert talk(library, server.url, failure, timeout=3600) == "timeout"


@pytest.mark.parametrize("library", LIBRARIES)
def test_calls_stay_concurrent(library, tmp_path):
    all_there, questions = threading.Barrier(3, timeout=PATIENCE), ["One", "Two", "Three"]

    def answer(visit):
        all_there.wait()  # nobody is answered until all have asked
        visit.reply(ct.decode_request(visit.body, visit.asked.provider).messages[0].text)

    async def ask_all(model):
        return [each.text for each in await asyncio.gather(*(model.asend([ct.user(each)]) for each in questions))]

    with serving(answer) as server, Cassette(path := tmp_path / "tape.json", record=True):
        assert talk(library, server.url, ask_all) == questions
    questions.reverse()
    with Cassette(path):
        assert talk(library, server.url, ask_all) == questions


def streaming(then):
    """Sends the first word, and the second if `then()` says so."""

    def events(visit):
        yield from (ct.BlockStart(0, ct.Text("")), ct.TextDelta(0, "It "))
        if not then():
            raise ConnectionResetError
        yield from (ct.TextDelta(0, "rains"), ct.BlockEnd(0, ct.Text("It rains")), ct.Finish(ct.assistant("It rains")))

    def answer(visit):
        stream = ct.encode_stream(events(visit), visit.asked.provider, model="m")
        visit.begin_chunks(stream.media_type)
        for frame in stream:
            visit.chunk(frame)
        visit.chunk(b"")

    return answer


def reading(on_word):
    async def read(model):
        words = []
        try:
            async with aclosing(model.astream(HI)) as events:
                async for event in events:
                    if isinstance(event, ct.TextDelta):
                        words.append(event.text)
                        on_word()
        except ct.ProviderError as error:
            words.append(error.kind)
        return words

    return read


@pytest.mark.parametrize("breaks", [False, True])
@pytest.mark.parametrize("library", LIBRARIES)
def test_a_stream_reaches_the_test_as_it_arrives_and_replays_as_it_ended(library, breaks, tmp_path):
    seen, expected = threading.Event(), ["It ", "connection" if breaks else "rains"]
    answer = streaming(lambda: seen.wait(PATIENCE) and not breaks)
    with serving(answer) as server, Cassette(path := tmp_path / "tape.json", record=True):
        assert talk(library, server.url, reading(seen.set), timeout=PATIENCE / 2) == expected
    with Cassette(path):
        assert talk(library, server.url, reading(seen.set)) == expected
    with Cassette(path):
        words = talk("httpx" if library == "boto3" else "boto3", server.url, reading(seen.set))
    assert "".join(words) == "".join(expected)


@pytest.mark.parametrize("library", ["async httpx", "aiohttp"])
def test_a_call_that_the_test_cancelled_waits_to_be_cancelled_again(library, tmp_path):
    arrived, released = threading.Event(), threading.Event()

    async def give_up(model):
        task = asyncio.create_task(model.asend(HI))
        await asyncio.to_thread(arrived.wait, PATIENCE)
        done, _ = await asyncio.wait([task], timeout=0.2)
        task.cancel()
        await asyncio.wait([task])
        return done

    with serving(lambda visit: arrived.set() or released.wait(PATIENCE)) as server:
        with Cassette(path := tmp_path / "tape.json", record=True):
            assert not talk(library, server.url, give_up)
        released.set()
    assert json.loads(path.read_text())["exchanges"][0]["fault"] == "cancelled"
    with Cassette(path):
        assert not talk(library, server.url, give_up)
