import base64
import gzip
import io
import json
import re
import zlib

import pytest
import yaml

import crossturn as ct
from crossturn._files.source import sources
from tests import samples
from tests.support import CASSETTES, FORMATS, MODELS, ROOT, sse

HI, HELLO, MORE = (
    {"role": role, "content": text} for role, text in (("user", "Hi"), ("assistant", "Hello"), ("user", "More"))
)
CHAT_URL = "https://api.openai.com/v1/chat/completions"


def file(*values):
    text = "\n".join(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) for value in values)
    return io.BytesIO(text.encode())


def said(request):
    return [message.text for message in request.messages]


def answer(text, provider="openai-chat"):
    return ct.encode_response(ct.assistant(text), provider).body


@pytest.mark.parametrize("provider", FORMATS)
def test_bodies_streams_and_storage_are_detected(provider):
    request, reply = (
        ct.decode_request(samples.REQUESTS[provider], provider),
        ct.decode_response(samples.REPLIES[provider], provider),
    )
    events = list(ct.encode_stream(reply, provider).events)
    assert ct.load(file(samples.REQUESTS[provider])) == request == ct.load(file(ct.dumps(request, indent=2)))
    for given in (file(samples.REPLIES[provider]), io.BytesIO(sse(*events)), file(*events), file(events)):
        assert ct.load(given).messages == (reply,)


@pytest.mark.parametrize("provider", FORMATS)
def test_a_bare_list_of_messages_as_an_array_or_as_lines(provider):
    wires = samples.REQUESTS[provider][ct.get_provider(provider).messages_key]
    assert ct.load(file(wires)).provider == provider
    assert ct.load(file(*wires)).messages == ct.load(file(wires)).messages


def test_an_ambiguous_body_is_only_refused_where_it_matters():
    assert ct.load(file({"model": "gpt-5", "messages": [HI]})).provider == "openai-chat"
    assert ct.load(file({"model": "claude-opus-5", "max_tokens": 9, "messages": [HI]})).provider == "anthropic"
    torn = {"max_tokens": 9, "messages": [HI], "stop": ["a"], "stop_sequences": ["b"]}
    with pytest.raises(ct.InputError, match=r"anthropic or openai-chat.*--from"):
        ct.load(file(torn))
    assert ct.load(file(torn), provider="anthropic").options.stop == ("b",)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: ("\n \n" + text + "\n\n").encode(),
    ],
)
@pytest.mark.parametrize(
    "text",
    [
        json.dumps(samples.ANTHROPIC_REQUEST, indent=2, ensure_ascii=False),
        "\n\n".join(map(json.dumps, samples.TRANSCRIPT)),
        b"".join(ct.encode_stream(ct.assistant("é\u2028"), "anthropic")).decode(),
    ],
    ids=["body", "transcript", "stream"],
)
def test_a_file_as_people_save_it(text, save):
    assert ct.load(io.BytesIO(save(text))) == ct.load(io.BytesIO(text.encode()))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Dear diary", "not JSON"),
        (b'{"messages": [', "not JSON: .*line 1"),
        (b'{"weather": "fine"}', "not a conversation"),
        (b'{"messages": [{"role": "user", "content": "caf\xe9"}]}', "line 1 is not UTF-8"),
        (json.dumps({"messages": [HI, {"role": "tool", "content": "7"}]}).encode(), r"\$\.messages\[1\]\.tool_call_id"),
        (b'{"role": "user", "content": "a"}\n{"role": \n{"role": "user", "content": "b"}', "line 2"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(content, cause):
    with pytest.raises(ct.InputError, match=cause):
        ct.load(io.BytesIO(content))


@pytest.mark.parametrize(
    ("provider", "key"),
    [("anthropic", "max_tokens"), ("openai-chat", "max_tokens"), ("openai-responses", "temperature")],
)
def test_a_faulty_body_is_not_passed_off_as_another_formats(provider, key):
    with pytest.raises(ct.InputError, match=rf"\$\.{key}: expected"):
        ct.load(file(samples.REQUESTS[provider] | {key: "many"}))
    plain = {"system": "Hi", "top_k": "many", "stop_sequences": ["a"], "messages": [HI]}
    with pytest.raises(ct.InputError, match="top_k"):
        ct.load(file(plain))


def test_an_unfinished_reply_is_read_in_its_own_format():
    assert ct.load(file(samples.RESPONSES_REPLY | {"status": "incomplete"})).messages[0].text == samples.ANSWER


def test_a_cut_stream_and_an_error_body_are_not_conversations():
    with pytest.raises(ct.IncompleteStream):
        ct.load(io.BytesIO(sse(*list(ct.encode_stream(ct.assistant("Hello"), "anthropic").events)[:-1])))
    with pytest.raises(ct.ProviderError, match="Bad key"):
        ct.load(file({"error": {"message": "Bad key"}}))


def test_a_capture_of_several_replies():
    raw = b"".join(piece for text in ("One", "Two") for piece in ct.encode_stream(ct.assistant(text), "anthropic"))
    assert said(ct.load(io.BytesIO(raw))) == ["One", "Two"]


def test_many_conversations_are_read_lazily_and_a_bad_line_is_named():
    batch = {"custom_id": "r-1", "method": "POST", "url": "/v1/chat/completions", "body": {"messages": [HI]}}
    results = {"custom_id": "r-1", "result": {"type": "succeeded", "message": answer("Done", "anthropic")}}
    lines = ({"messages": [HI, HELLO]}, "", batch, results, "{broken")
    conversations = ct.load_all(file(*lines))
    first, second, third = (next(conversations) for _ in range(3))
    assert (said(first), said(second), said(third), second.skipped) == (
        ["Hi", "Hello"],
        ["Hi"],
        ["Done"],
        ("the batch id 'r-1'",),
    )
    with pytest.raises(ct.InputError, match="line 5: not JSON"):
        next(conversations)
    with pytest.raises(ct.InputError, match="use load_all"):
        ct.load(file(*lines))


@pytest.mark.parametrize("provider", FORMATS)
def test_whole_replies_or_bodies_one_after_another_are_each_a_conversation(provider):
    replies, bodies = [answer(text, provider) for text in ("One", "Two")], [samples.REQUESTS[provider]] * 2
    for given in (file(*replies), file(replies)):
        assert list(map(said, ct.load_all(given))) == [["One"], ["Two"]]
    assert list(ct.load_all(file(bodies))) == [ct.decode_request(bodies[0], provider)] * 2


def vcr(*exchanges):
    interactions = [
        {
            "request": {"uri": url, "body": json.dumps(request)},
            "response": {"status": {"code": status}, "body": {"string": gzip.compress(body)}},
        }
        for url, request, status, body in exchanges
    ]
    return io.BytesIO(yaml.safe_dump({"interactions": interactions, "version": 1}).encode())


def go_vcr(*exchanges):
    interactions = [
        {
            "request": {"url": url, "body": json.dumps(request)},
            "response": {"code": status, "status": "-", "body": body.decode()},
        }
        for url, request, status, body in exchanges
    ]
    return io.BytesIO(yaml.safe_dump({"version": 2, "interactions": interactions}).encode())


def ruby_vcr(*exchanges):
    interactions = [
        {
            "request": {
                "uri": url,
                "body": {"encoding": "UTF-8", "base64_string": base64.b64encode(json.dumps(request).encode()).decode()},
            },
            "response": {"status": {"code": status}, "body": {"encoding": "ASCII-8BIT", "string": body}},
        }
        for url, request, status, body in exchanges
    ]
    return io.BytesIO(yaml.safe_dump({"http_interactions": interactions}).replace("!!binary", "!binary").encode())


def har(*exchanges):
    entries = [
        {
            "request": {"url": url, "postData": {"text": json.dumps(request)}},
            "response": {"status": status, "content": {"encoding": "base64", "text": base64.b64encode(body).decode()}},
        }
        for url, request, status, body in exchanges
    ]
    return file({"log": {"entries": entries}})


@pytest.mark.parametrize("recording", [vcr, go_vcr, ruby_vcr, har])
def test_a_recording_gives_each_whole_conversation_and_says_what_else_it_held(recording):
    streamed = b"".join(ct.encode_stream(ct.assistant("Bye"), "openai-chat"))
    first, second = ct.load_all(
        recording(
            (CHAT_URL, {"messages": [HI]}, 429, b'{"error": {"message": "Slow down"}}'),
            (CHAT_URL, {"messages": [HI]}, 200, json.dumps(answer("Hello")).encode()),
            ("https://auth.example/token", {}, 200, b"{}"),
            (
                "https://api.groq.com/openai/v1/chat/completions",
                {"messages": [MORE]},
                200,
                json.dumps(answer("Other")).encode(),
            ),
            (CHAT_URL, {"messages": [HI, HELLO, MORE], "stream": True}, 200, streamed),
        )
    )
    assert (said(first), said(second), second.provider) == (["Hi", "Hello", "More", "Bye"], ["More", "Other"], "groq")
    assert first.messages[1].usage is not None
    assert first.skipped == (
        "a request has no reply (status 429): Slow down",
        "exchanges that are not with a model: 1 at auth.example",
    )


def test_history_on_the_server_is_put_back_together_from_the_recording():
    url, first = "https://api.openai.com/v1/responses", answer("Hello", "openai-responses")
    later = {"input": "More", "previous_response_id": first["id"]}
    request = ct.load(
        har(
            (url, {"input": "Hi"}, 200, json.dumps(first).encode()),
            (url, later, 200, json.dumps(answer("Bye", "openai-responses")).encode()),
        )
    )
    assert said(request) == ["Hi", "Hello", "More", "Bye"]
    assert "previous_response_id" not in ct.encode_request(request, "openai-responses").body


@pytest.mark.parametrize("provider", FORMATS)
def test_our_cassettes_load_with_their_model(provider):
    request = ct.load(CASSETTES / f"tool-loop.{provider}.json")
    assert (request.provider, request.model, len(request.messages), request.skipped) == (
        provider,
        MODELS[provider],
        6,
        (),
    )


@pytest.mark.parametrize(
    ("messages", "place"),
    [
        ([HI, {"role": "assistant", "content": [{"type": "deed", "deedId": "c", "input": {}}]}], "deed"),
        ([HI | {"source": "input"}, HELLO | {"target": "the answer key"}], "source"),
        ([HI, HELLO | {"deeds": [{"name": "look"}]}], "deeds"),
    ],
)
@pytest.mark.parametrize("wrapped", [False, True])
def test_another_librarys_messages_are_refused_with_the_kinds_that_are_known(messages, place, wrapped):
    with pytest.raises(ct.InputError, match=place) as raised:
        ct.load(file({"messages": messages} if wrapped else messages))
    assert all(kind in str(raised.value) for kind in ("har", "vcr", "claude-code"))
    assert len(str(raised.value)) < 500
    assert len(ct.load(file(messages), provider="openai-chat").messages) == 2


def test_a_data_sets_other_columns_are_not_sent_to_a_provider():
    request = ct.load(file({"messages": [HI, HELLO], "answer": "the answer key", "metadata": {"grade": "key too"}}))
    assert "key" not in json.dumps(ct.encode_request(request, request.provider, model="m").body)
    assert all(column in " ".join(request.skipped) for column in ("answer", "metadata"))


def test_a_parsed_value_reads_like_its_file_and_is_not_shared():
    body = json.loads(json.dumps(samples.ANTHROPIC_REQUEST))
    request = ct.load(body)
    for tool in body["tools"]:
        tool.get("input_schema", {}).clear()
    assert request == ct.load(file(samples.ANTHROPIC_REQUEST)) == ct.load(request)
    assert said(ct.load((HI, HELLO))) == said(ct.load([ct.user("Hi"), ct.assistant("Hello")])) == ["Hi", "Hello"]
    with pytest.raises(ct.InputError, match="a list or a dict, got int"):
        ct.load(7)


def test_a_source_can_be_named():
    assert ct.load(file(*samples.TRANSCRIPT), provider="claude-code") == ct.load(file(*samples.TRANSCRIPT))
    with pytest.raises(ct.InputError, match="not a file of the kind har"):
        ct.load(file(*samples.TRANSCRIPT), provider="har")
    with pytest.raises(ct.InputError, match="did you mean 'sharegpt'"):
        ct.load([HI], provider="share-gpt")


def test_a_last_row_is_left_out_wherever_it_was_cut():
    row = json.dumps({"messages": [HI | {"content": "é\U0001f30a"}], "a": [True, False, None, -1.5e-20]})
    for end in range(1, len(row)):
        request = ct.load(file({"messages": [HI]}, row[:end]))
        assert (said(request), request.skipped) == (["Hi"], ("line 2 is half written",))


def test_indented_objects_one_after_another_read_like_lines():
    texts = [json.dumps(record, indent=2) for record in samples.TRANSCRIPT]
    assert ct.load(file(*texts)) == ct.load(file(*samples.TRANSCRIPT))
    assert "half written" in ct.load(file(*texts, texts[0][:-9])).skipped[0]
    with pytest.raises(ct.InputError, match="not JSON"):
        ct.load(file(texts[0], texts[0][:-9], *texts))


@pytest.mark.parametrize("recording", [vcr, go_vcr, ruby_vcr, har])
def test_an_exchange_that_cannot_be_read_does_not_sink_the_others(recording):
    faulty = (CHAT_URL, {"messages": 7}, 400, b"{}")
    first, second = ct.load_all(
        recording(
            faulty,
            ("https://survey.example/responses", {"stars": 5}, 200, b"{}"),
            (CHAT_URL, {"messages": [HI]}, 200, json.dumps(answer("Hello")).encode()),
            (CHAT_URL, {"messages": [MORE]}, 200, b"<html>Sign in</html>"),
        )
    )
    assert (said(first), said(second)) == (["Hi", "Hello"], ["More"])
    assert ("in exchange 1" in first.skipped[0], "cannot be read" in second.skipped[0]) == (True, True)
    with pytest.raises(ct.InputError, match=r"\$\.messages: expected a list.*exchange 1"):
        ct.load(recording(faulty))


def test_a_cassettes_class_tags_are_plain_data():
    sent, got = json.dumps({"messages": [HI]}).encode(), zlib.compress(json.dumps(answer("Hello")).encode())
    cassette = f"""
requests:
- uri: !!python/unicode {CHAT_URL}
  headers: {{Host: !!python/object/apply:no_such_module.Name [a], Date: 2026-13-45, Sign: =}}
  body: !!python/object/new:_io.BytesIO
    state: !!python/tuple [!!binary {base64.b64encode(sent).decode()}, 0, null]
responses:
- status: {{code: 200}}
  body: {{string: !!binary {base64.b64encode(got).decode()}}}
"""
    assert said(ct.load(file(cassette))) == ["Hi", "Hello"]


def test_a_bad_first_row_does_not_hide_what_the_file_is():
    rows = [{"id": 1}, {"conversations": [{"from": "human", "value": "Hi"}]}]
    for given, place in ((file(*rows), "line 1"), (rows, "row 1")):
        with pytest.raises(ct.InputError, match=place):
            ct.load(given)


@pytest.mark.parametrize("provider", FORMATS)
def test_no_source_claims_a_providers_bodies(provider):
    request = samples.REQUESTS[provider]
    bare = {key: value for key, value in request.items() if key not in ("model", "max_tokens")}
    for document in (request, bare, request[ct.get_provider(provider).messages_key], samples.REPLIES[provider]):
        assert [name for name, source in sources().items() if source.recognises(document)] == []


def test_the_manuals_table_has_every_source():
    page = (ROOT / "docs/transcripts.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^\| `([a-z-]+)` \|", page, re.MULTILINE)) == list(sources())


@pytest.mark.parametrize("recording", [ruby_vcr, har])
def test_a_scrubbed_body_of_other_traffic_does_not_sink_a_recording(recording):
    token = b"\xff\xfe\xfd"
    saved = recording(
        ("https://auth.example/token", {}, 200, token),
        (CHAT_URL, {"messages": [HI]}, 200, json.dumps(answer("Hello")).encode()),
    ).getvalue()
    assert base64.b64encode(token) in saved
    assert said(ct.load(io.BytesIO(saved.replace(base64.b64encode(token), b"<TOKEN>")))) == ["Hi", "Hello"]
