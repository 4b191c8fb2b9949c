"""No key reaches a cassette, wherever it stands and however it is cut up; and nothing else is taken for one."""

import base64
import json

import httpx
import pytest

import crossturn as ct
from crossturn._bridge.answers import stream_piece
from crossturn.testing import Cassette, FakeProvider
from tests.support import FORMATS, KEY, call, connection, loop

HI = [ct.user("Hi")]
SHAPED = "sk-proj-" + "Zx9Yw8Vu7T" * 4


def recorded(tmp_path, provider, fake, messages=HI, manner="send", **options):
    """What is written, and the reply or events that it then plays."""
    path = tmp_path / "cassette.json"
    for record in (fake, False):
        with Cassette(path, record=record):
            answer = getattr(connection(provider), manner)(messages, **options)
            answer = list(answer) if manner == "stream" else answer
    return path.read_text(), answer


class InPieces(FakeProvider):
    def __init__(self, start, delta, pieces, end):
        super().__init__()
        deltas = [delta(0, piece) for piece in pieces]
        self.events = [ct.BlockStart(0, start), *deltas, ct.BlockEnd(0, end), ct.Finish(ct.assistant(end))]

    def answer(self, asked, request):
        events = ct.encode_stream(self.events, asked.provider, model="m").events
        return stream_piece(asked.framing(), events, closes=True)


def cut(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


@pytest.mark.parametrize("size", [3, 40])
@pytest.mark.parametrize("secret", [KEY, SHAPED], ids=["the client's", "by its shape"])
@pytest.mark.parametrize("provider", FORMATS)
def test_a_key_in_text_deltas(tmp_path, provider, secret, size):
    if provider == "bedrock" and secret == KEY:
        secret = SHAPED  # its secret only signs, and is never on the wire
    text = f"Your key is {secret} ok"
    fake = InPieces(ct.Text(""), ct.TextDelta, cut(text, size), ct.Text(text))
    written, events = recorded(tmp_path, provider, fake, manner="stream")
    shown = "".join(event.text for event in events if isinstance(event, ct.TextDelta))
    assert shown == events[-1].message.text == "Your key is <redacted> ok"
    assert secret[-8:] not in written


@pytest.mark.parametrize("provider", FORMATS)
def test_a_key_in_argument_deltas_after_an_escaped_newline(tmp_path, provider):
    whole = call(text=f"key:\n{SHAPED}")
    fake = InPieces(call(), ct.ArgumentsDelta, cut(json.dumps(whole.arguments), 7), whole)
    _, events = recorded(tmp_path, provider, fake, manner="stream")
    assert events[-1].message.tool_calls[0].arguments == {"text": "key:\n<redacted>"}
    assert "Zx9" not in "".join(event.text for event in events if isinstance(event, ct.ArgumentsDelta))


@pytest.mark.parametrize("key", ["data", "result", "signature", "encrypted_content", "bytes"])
@pytest.mark.parametrize("provider", FORMATS)
def test_an_argument_is_not_opaque_for_its_name(tmp_path, provider, key):
    asking = call(**{key: SHAPED})
    history = loop(asking, result=json.dumps({key: SHAPED}))
    assert SHAPED not in recorded(tmp_path, provider, FakeProvider(ct.assistant(asking)), history)[0]


@pytest.mark.parametrize("provider", FORMATS)
def test_a_key_in_an_attached_text_file(tmp_path, provider):
    attached = ct.file(f"API_KEY={SHAPED}\n".encode(), mime_type="text/plain")
    recorded(tmp_path, provider, FakeProvider("Read."), [ct.user("Read", attached)])
    block = ct.load(tmp_path / "cassette.json").messages[0].content[1]
    assert "API_KEY=<redacted>" in (block.text if isinstance(block, ct.Text) else base64.b64decode(block.data).decode())


@pytest.mark.parametrize("provider", FORMATS)
def test_a_tools_own_headers_are_not_credentials(tmp_path, provider):
    table = call(headers=["Name", "Age"], authorization="pending")
    tool = ct.Tool("look", parameters={"type": "object", "properties": {"headers": {"description": "Columns"}}})
    written, reply = recorded(tmp_path, provider, FakeProvider(ct.assistant(table)), loop(table), tools=[tool])
    assert reply.tool_calls[0].arguments == table.arguments
    assert "redacted" not in written


def test_an_mcp_servers_headers_are(tmp_path):
    server = {"type": "mcp", "server_label": "shop", "headers": {"X-Shop": "shop-password-1"}}
    fake = FakeProvider("I used shop-password-1")
    written, reply = recorded(tmp_path, "openai-responses", fake, extra_body={"tools": [server]})
    assert ("shop-password-1" in written, reply.text) == (False, "I used <redacted>")


@pytest.mark.parametrize("provider", ["anthropic", "openai-responses", "gemini", "bedrock"])
def test_a_signature_that_looks_like_a_key_is_kept_whole(tmp_path, provider):
    signature = "c2ln+AIza" + "SyAb" * 9 + "c2k"
    fake = FakeProvider(ct.assistant(ct.Thinking("Hmm", signature, provider), "Yes"))
    assert recorded(tmp_path, provider, fake)[1].content[0].signature == signature


class Answering(FakeProvider):
    def __init__(self, **response):
        super().__init__()
        self.response = response

    def answer(self, asked, request):
        return httpx.Response(200, **self.response)


def test_logprobs_do_not_spell_a_key_out(tmp_path):
    tokens = [{"token": piece, "logprob": 0, "bytes": list(piece.encode())} for piece in cut(SHAPED, 4)]
    choice = {"message": {"role": "assistant", "content": SHAPED}, "logprobs": {"content": tokens}}
    written, _ = recorded(tmp_path, "openai-chat", Answering(json={"choices": [choice]}))
    assert "Zx9Y" not in written
    assert "bytes" not in written


def test_a_stream_that_broke_off_is_scrubbed_too(tmp_path):
    chunks = [{"choices": [{"index": 0, "delta": {"content": piece}}]} for piece in cut(f"It is {SHAPED}", 5)]
    fake = Answering(content="".join(f"data: {json.dumps(each)}\n\n" for each in chunks))
    with Cassette(path := tmp_path / "cassette.json", record=fake), pytest.raises(ct.IncompleteStream):
        list(connection("openai-chat").stream(HI))
    events = json.loads(path.read_text())["exchanges"][0]["events"]
    assert "".join(each["choices"][0]["delta"]["content"] for each in events) == "It is <redacted>"
