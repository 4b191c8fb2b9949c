import base64
import io
import os

import pytest

import crossturn as ct
from crossturn.content import from_block, to_block, to_dict
from tests.support import DATA

PATH = DATA / "checker.png"
RAW = PATH.read_bytes()
BASE64 = base64.b64encode(RAW).decode()


class Attachment(os.PathLike):
    def __fspath__(self):
        return str(PATH)


@pytest.mark.parametrize("source", [str(PATH), PATH, Attachment()])
def test_a_path_is_read_at_once_and_only_its_name_is_kept(source):
    assert to_dict(ct.image(source)) == {
        "type": "image",
        "mimeType": "image/png",
        "data": BASE64,
        "name": "checker.png",
    }


@pytest.mark.parametrize("wrap", [bytes, bytearray, memoryview, io.BytesIO])
def test_bytes_need_a_media_type(wrap):
    assert ct.image(wrap(RAW), mime_type="image/png").data == BASE64
    with pytest.raises(ct.ContentPartError, match="pass mime_type="):
        ct.image(wrap(RAW))


def test_a_handle_gives_its_name_and_stays_open():
    with PATH.open("rb") as handle:
        assert ct.image(handle).mimeType == "image/png"
        assert not handle.closed


@pytest.mark.parametrize(
    ("url", "mime_type"),
    [("https://example.com/a.PNG?v=1.pdf#x.gif", "image/png"), ("HTTP://example.com/b.jpeg", "image/jpeg")],
)
def test_a_url_is_kept_and_its_query_does_not_hide_its_extension(url, mime_type):
    assert to_dict(ct.image(url)) == {"type": "image", "mimeType": mime_type, "url": url}


def test_a_data_url_becomes_data():
    assert to_dict(ct.image(f"data:image/png;base64,{BASE64}")) == {
        "type": "image",
        "mimeType": "image/png",
        "data": BASE64,
    }
    assert base64.b64decode(ct.file("data:text/plain,a%20b").data) == b"a b"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (
            lambda: ct.part(type="image", mimeType="image/png", data="AAAA", url="https://e.example/x.png"),
            "both data and url",
        ),
        (lambda: ct.part(type="image", mimeType="image/png"), "neither data nor url"),
        (lambda: ct.part(type="image", data="AAAA"), "needs a mimeType"),
        (lambda: ct.part(type="image", mimeType="image/png", data="AAAA" * 100 + "!!!!"), "not base64"),
        (lambda: ct.part(type="video"), "unknown part type"),
        (lambda: ct.image("holiday.heic"), '".heic"'),
        (lambda: ct.image("https://example.com"), "no extension"),
        (lambda: ct.image("missing.png"), "cannot read"),
        (lambda: ct.image(io.StringIO("x"), mime_type="image/png"), "binary mode"),
        (lambda: ct.image(7, mime_type="image/png"), "got int"),
        (lambda: ct.image(PATH, max_part_bytes=10), "over the maxPartBytes limit of 10"),
        (lambda: ct.user(ct.ContentPart("image", mimeType="image/png")), "neither data nor url"),
    ],
)
def test_a_broken_rule_is_named(make, cause):
    with pytest.raises(ct.ContentPartError, match=cause):
        make()


def test_an_endless_handle_is_refused_without_being_read_to_its_end():
    class Endless:
        def read(self, size):
            return b"x" * min(size, 3)

    with pytest.raises(ct.ContentPartError, match="limit of 10"):
        ct.file(Endless(), mime_type="application/pdf", max_part_bytes=10)


def test_the_process_limit_holds_at_the_edge_and_again_at_assembly():
    message = ct.user("Look", ct.image(PATH))
    ct.set_max_part_bytes(len(RAW))
    assert ct.encode_request([message], "gemini").body["contents"][0]["parts"][1]["inlineData"]["data"] == BASE64
    ct.set_max_part_bytes(len(RAW) - 1)
    with pytest.raises(ct.ContentPartError, match="maxPartBytes"):
        ct.image(PATH, max_part_bytes=10**6)
    with pytest.raises(ct.ContentPartError, match=r"\$\.messages\[0\]\.content\[1\]"):
        ct.encode_request([message], "gemini")


def test_token_estimates():
    parts = [ct.text("a" * 400), ct.image(PATH), ct.image(bytes(750_000), mime_type="image/png")]
    assert list(map(ct.estimate_tokens, parts)) == [100, 85, 1000]


@pytest.mark.parametrize(
    "part", [ct.text("Hi"), ct.image(PATH), ct.audio(b"RIFF", name="a.wav"), ct.file("https://example.com/a.pdf")]
)
def test_parts_and_blocks_convert_both_ways(part):
    assert from_block(to_block(part)) == part
