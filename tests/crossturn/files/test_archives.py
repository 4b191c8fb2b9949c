import gzip
import io
import json
import zipfile

import pytest
import yaml

import crossturn as ct
from crossturn._files import archives

ROW = json.dumps({"messages": [{"role": "user", "content": "Hi"}]}).encode() + b"\n"
LIMIT = 2**16


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr("crossturn._json.MAX_DOCUMENT_BYTES", LIMIT)
    monkeypatch.setattr(archives, "MAX_DOCUMENT_BYTES", LIMIT)


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        lambda content: gzip.compress(content[:9]) + gzip.compress(content[9:]),
        lambda content: zipped({"chats/": b"", "chats/a.jsonl": content, "__MACOSX/chats/._a.jsonl": b"\0"}),
    ],
)
def test_a_packed_file_reads_like_a_plain_one_and_stays_open(pack):
    handle = io.BytesIO(pack(ROW * 3))
    assert list(ct.load_all(handle)) == list(ct.load_all(io.BytesIO(ROW * 3)))
    assert not handle.closed


@pytest.mark.parametrize(
    "bomb",
    [
        gzip.compress(b"\n" * (LIMIT + 1)),
        zipped({"a.json": b" " * (LIMIT + 1)}),
        zipped({f"{number}.json": b" " * (LIMIT // 2) for number in range(3)}),
    ],
    ids=["gzip", "one member", "many members"],
)
def test_what_unpacks_past_the_limit_is_refused(small_limit, bomb):
    with pytest.raises(ct.InputError, match="over the limit"):
        ct.load(io.BytesIO(bomb))


def test_a_recordings_packed_bodies_share_the_limit(small_limit):
    exchange = {"request": {"url": "https://a.example"}, "response": {"body": gzip.compress(b" " * (LIMIT // 2))}}
    with pytest.raises(ct.InputError, match="over the limit"):
        ct.load(io.BytesIO(yaml.safe_dump({"interactions": [exchange] * 3}).encode()))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(ROW)[:-12], "gzipped file is damaged"),
        (b"\x1f\x8bnothing of the kind", "gzipped file is damaged"),
        (zipped({"a.json": ROW})[:-30], "zip cannot be read"),
        (zipped({"a.json": ROW}, zipfile.ZIP_STORED).replace(b"Hi", b"Ho"), "zip cannot be read: Bad CRC"),
        (zipped({"a.json": ROW}, zipfile.ZIP_BZIP2), "unpack it first"),
        (zipped({"a.json": ROW, "b.json": ROW}), "2 files"),
    ],
    ids=range(6),
)
def test_an_archive_that_cannot_be_read_says_why(content, cause):
    with pytest.raises(ct.InputError, match=cause):
        ct.load(io.BytesIO(content))
