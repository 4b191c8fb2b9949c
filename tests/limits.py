"""Input past each limit in the manual, and some that is large and allowed. One runs under a cap on memory and time:

python -m tests.limits NAME
"""

import asyncio
import gc
import gzip
import io
import random
import resource
import struct
import sys
import tracemalloc
import zipfile
import zlib
from base64 import b64encode
from itertools import chain, repeat

import crossturn as ct
from tests.source_samples import SOURCES
from tests.support import KEY

MIB = 2**20
MEMORY_CAP, SECONDS_CAP = 1536 * MIB, 30
ROW = b'{"messages": [{"role": "user", "content": "Hi"}]}\n'


class Chunks(io.RawIOBase):
    """A file that need not end."""

    def __init__(self, *chunks):
        self._chunks, self._rest = chain(*chunks), memoryview(b"")

    def readable(self):
        return True

    def readinto(self, buffer):
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def load(*chunks):
    return list(ct.load_all(Chunks(*chunks)))


def endless(piece):
    return repeat(piece * (MIB // len(piece)))


def feed(provider, *chunks):
    decoder = ct.StreamDecoder(provider)
    for chunk in chain(*chunks):
        decoder.feed(chunk)


def packed(mebibytes):
    """Gzip allows one member after another."""
    return gzip.compress(b" " * MIB) * mebibytes


def zip_of(files, mebibytes):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(files):
            archive.writestr(f"{number}.json", b" " * mebibytes * MIB)
    return file.getvalue()


def packed_bodies():
    body = {"base64_string": b64encode(zlib.compress(b" " * 16 * MIB)).decode()}
    exchange = {"request": {"url": "https://a.example"}, "response": {"body": body}}
    ct.load({"interactions": [exchange] * 100})


def attachments():
    log = SOURCES["inspect"](1)
    asked = {"role": "user", "content": "attachment://1f"}
    log["samples"][0] |= {"attachments": {"1f": "x" * MIB}, "messages": [asked] * 1000}
    ct.load(log)


def cassette(item, doublings, copies=0):
    """Each request has the items of the one before it twice. Then come some that have them once."""
    rows = [[item], *([{"$repeat": 2**n}] * 2 for n in range(doublings)), *[[{"$repeat": 2**doublings}]] * copies]
    exchanges = [{"url": "https://a.example", "request": {"input": row}, "status": 200} for row in rows]
    ct.load({"crossturn_cassette": 2, "origin": "written", "source": "", "exchanges": exchanges})


def aws_frame():
    lengths = struct.pack(">II", 65 * MIB, 0)
    feed("bedrock", [lengths + zlib.crc32(lengths).to_bytes(4)], endless(b"x"))


def yaml_aliases():
    doublings = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    load([f"a0: &a0 [x]\n{doublings}interactions: *a60".encode()])


def bridge(**options):
    """Its backend's answers are long, and all different."""
    import httpx2

    from tests.support import client

    def answer(_):
        message = {"role": "assistant", "content": random.randbytes(MIB).hex()}
        return httpx2.Response(200, json={"choices": [{"message": message, "finish_reason": "stop"}]})

    http = httpx2.Client(transport=httpx2.MockTransport(answer), trust_env=False)
    sdk = client("openai-chat", http_client=http, base_url="http://127.0.0.1:9")
    return ct.Bridge(ct.connect(sdk, model="m"), key=KEY, **options)


def bridge_body(*headers):
    async def receive():
        return {"type": "http.request", "body": b" " * MIB, "more_body": True}

    async def send(message):
        sent.append(message)

    scope = {
        "type": "http",
        "method": "POST",
        "path": "/v1/messages",
        "headers": [(b"x-api-key", KEY.encode()), *headers],
    }
    sent = []
    asyncio.run(bridge().app(scope, receive, send))
    return f"{sent[0]['status']} {sent[1]['body'].decode()}"


def bridge_memory():
    """It is given many times what it may keep."""
    http = bridge(memory_bytes=16 * MIB).http_client()

    def ask(**fields):
        return http.post("http://127.0.0.1:9/v1/responses", json={"model": "m", "input": "Hi", **fields})

    ask()
    tracemalloc.start()
    first, *_, last = (ask(input=str(number)).json()["id"] for number in range(40))
    gc.collect()
    assert tracemalloc.get_traced_memory()[0] < 20 * MIB
    statuses = [ask(previous_response_id=each).status_code for each in (first, last)]
    return f"the first and the last: {statuses}"


def long_request(mebibytes):
    return ROW.replace(b"Hi", b"x" * mebibytes * MIB)


def long_event(mebibytes):
    start = b'data: {"candidates": [{"finishReason": "STOP", "content": {"parts": [{"text": "'
    return ct.decode_stream([start, *[b"x" * 2**14] * 64 * mebibytes, b'"}]}}]}\n\n'], "gemini")


def long_bridge_body(mebibytes):
    import httpx2

    http = httpx2.AsyncClient(transport=httpx2.ASGITransport(bridge().app), headers={"x-api-key": KEY})
    return asyncio.run(http.post("http://127.0.0.1:9/v1/chat/completions", content=long_request(mebibytes)))


TOO_LARGE, TOO_LONG, TOO_DEEP = "limit of 512 MiB", "limit of 64 MiB", "nested too deeply"
# What to run, and what it has to say.
TRIALS = {
    "stored text": (lambda: ct.loads(b" " * (512 * MIB + 1)), TOO_LARGE),
    "one line": (lambda: load(endless(b"x")), TOO_LARGE),
    "short lines": (lambda: load([b"[\n"], endless(b"1,\n")), TOO_LARGE),
    "a transcript": (lambda: load(endless(b'{"type": "user", "sessionId": "s"}\n')), TOO_LARGE),
    "a line of a data set": (lambda: load([ROW * 3], endless(b"x")), TOO_LARGE),
    "gzip": (lambda: load([packed(2000)]), TOO_LARGE),
    "late in a gzip": (
        lambda: load([gzip.compress(random.randbytes(3 * MIB).hex().encode()), packed(2000)]),
        TOO_LARGE,
    ),
    "a packed zip": (lambda: load([b"PK\x03\x04"], endless(b"x")), TOO_LARGE),
    "an unpacked zip": (lambda: load([zip_of(33, 16)]), TOO_LARGE),
    "packed bodies": (packed_bodies, TOO_LARGE),
    "attachments": (attachments, TOO_LARGE),
    "an event's line": (lambda: feed("anthropic", [b"data: "], endless(b"x")), TOO_LONG),
    "an event's lines": (lambda: feed("gemini", repeat(b"data: " + b"x" * MIB + b"\n")), TOO_LONG),
    "an event's frame": (aws_frame, TOO_LONG),
    "nested JSON": (lambda: load([b"[" * MIB]), TOO_DEEP),
    "nested YAML": (lambda: load([b"interactions:\n" + b"- " * MIB]), TOO_DEEP),
    "YAML aliases": (yaml_aliases, "aliases expand"),
    "a cassette's request": (lambda: cassette("x" * MIB, 40), TOO_LARGE),
    "a cassette's list": (lambda: cassette(1, 40), "1,000,000 items"),
    "a cassette's repeats": (lambda: cassette(1, 19, copies=1000), "50,000,000 repeated"),
    "a bridge's body": (bridge_body, "413"),
    "a bridge's announced body": (lambda: bridge_body((b"content-length", b"9" * 30)), "413"),
    "a bridge's memory": (bridge_memory, "[400, 200]"),
    "a document of 256 MiB": (lambda: len(load([long_request(256)])[0].messages[0].text), str(256 * MIB)),
    "an event of 63 MiB": (lambda: len(long_event(63).text), str(63 * MIB)),
    "a bridge's body of 63 MiB": (lambda: long_bridge_body(63), "200 OK"),
    "many blank lines": (lambda: load([b"\n" * 20 * MIB, ROW])[0].messages[0].text, "Hi"),
    "a long YAML number": (lambda: load([b"interactions: " + b"1:" * MIB + b"1"]), "expected a list"),
}

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP, SECONDS_CAP))
    try:
        print(TRIALS[sys.argv[1]][0]())
    except ct.InputError as error:
        print(error)
