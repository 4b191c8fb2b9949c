"""A live stream in each format, written in each other as it arrives, and read by that format's SDK."""

import json

import httpx
import pytest

import crossturn as ct
from crossturn.testing import FakeProvider
from tests import samples
from tests.oracle.sdk_calls import ask
from tests.support import FORMATS, call

CUSTOM = {
    "status": "completed",
    "output": [{"type": "custom_tool_call", "call_id": "c", "name": "sql", "input": 'a "b"'}],
}
TWO_TEXTS = ct.assistant(ct.Thinking("Hmm"), "First.", call("t1", item="pears"), "Second.", call("t2"))


def live(message, source):
    decoder = ct.StreamDecoder(source)
    for chunk in ct.encode_stream(message, source):
        yield from decoder.feed(chunk)
    yield from decoder.finish()


class Relay(FakeProvider):
    def __init__(self, message, source):
        super().__init__()
        self.message, self.source = message, source

    def answer(self, asked, request):
        stream = ct.encode_stream(live(self.message, self.source), asked.provider, model="m")
        return httpx.Response(200, content=b"".join(stream), headers={"content-type": stream.media_type})


def as_read(message, source, target):
    with Relay(message, source):
        events, accumulated = ask(target, streamed=True)
    return ct.decode_response(accumulated, target) if accumulated else ct.decode_stream(events, target)


@pytest.mark.parametrize("target", FORMATS)
@pytest.mark.parametrize("source", FORMATS)
def test_texts_and_calls_reach_each_sdk(source, target):
    for message in (TWO_TEXTS, ct.decode_response(samples.REPLIES[source], source)):
        read = as_read(message, source, target)
        assert message.text[-7:] in read.text
        assert [each.arguments for each in read.tool_calls] == [each.arguments for each in message.tool_calls]


@pytest.mark.parametrize("target", FORMATS)
def test_a_custom_calls_text_is_never_sent_as_json_deltas(target):
    (read,) = as_read(ct.decode_response(CUSTOM, "openai-responses"), "openai-responses", target).tool_calls
    assert read.arguments == ('a "b"' if target == "openai-responses" else {"input": 'a "b"'})


@pytest.mark.parametrize("target", FORMATS[:5])
def test_no_two_replies_share_an_id(target):
    streamed = [ct.decode_stream(ct.encode_stream(live(TWO_TEXTS, "bedrock"), target), target) for _ in range(2)]
    whole = [ct.decode_response(ct.encode_response(TWO_TEXTS, target).body, target) for _ in range(2)]
    assert len({each.id for each in (*streamed, *whole)} - {None}) == 4


def test_each_responses_item_has_an_id_of_its_own_which_its_events_use():
    message = TWO_TEXTS.replace(content=(ct.Thinking("Hmm", issuer="openai-responses"), *TWO_TEXTS.content[1:]))
    *events, last = ct.encode_stream(message, "openai-responses").events
    ids = [item["id"] for item in last["response"]["output"]]
    assert [each.partition("_")[0] for each in ids] == ["rs", "msg", "fc", "msg", "fc"]
    assert len(set(ids)) == 5
    for event in (each for each in events if "output_index" in each):
        assert (event.get("item_id") or event["item"]["id"]) == ids[event["output_index"]], json.dumps(event)


@pytest.mark.parametrize("target", FORMATS)
def test_a_search_and_citations_that_are_reported_last_arrive_or_are_listed(target):
    stream = ct.encode_stream(live(ct.decode_response(samples.GEMINI_REPLY, "gemini"), "gemini"), target)
    read = ct.decode_stream(stream, target)
    assert "web_search" in read.text or any(getattr(each, "server_type", "") == "web_search" for each in read.content)
    is_cited = any(getattr(each, "citations", ()) for each in read.content)
    assert is_cited != any("citations" in change.detail for change in stream.changes)


@pytest.mark.parametrize("target", ["anthropic", "openai-chat"])
def test_an_unknown_block_that_no_event_carries_is_listed(target):
    blocks = [{"type": "compaction", "content": "So far"}, {"type": "text", "text": "Yes"}]
    message = ct.decode_response({"role": "assistant", "stop_reason": "end_turn", "content": blocks}, "anthropic")
    stream = ct.encode_stream(live(message, "anthropic"), target)
    assert ct.decode_stream(stream, target).text == "Yes"
    assert [(change.code, change.is_loss) for change in stream.changes] == [("not-streamed", True)]


def test_a_text_whose_deltas_are_numbered_unlike_its_item_is_one_block():
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Hi"}]}
    decoder = ct.StreamDecoder("openai-responses")
    events = decoder.feed({"type": "response.output_text.delta", "output_index": 0, "content_index": 1, "delta": "Hi"})
    events += decoder.feed({"type": "response.output_item.done", "output_index": 0, "item": item})
    assert [(type(each), each.index) for each in events] == [(ct.BlockStart, 0), (ct.TextDelta, 0), (ct.BlockEnd, 0)]


def test_further_answers_and_logprobs_that_a_relayed_stream_lacks_are_reported():
    logprobs = {"content": [{"token": "Hello", "logprob": -0.5, "top_logprobs": []}]}
    choices = [{"index": index, "delta": {"content": "Hello"}, "finish_reason": "stop"} for index in (0, 1)]
    decoder = ct.StreamDecoder("openai-chat")
    events = decoder.feed({"id": "c", "choices": [choices[0] | {"logprobs": logprobs}, choices[1]]}) + decoder.finish()
    stream = ct.encode_stream(events, "openai-chat")
    assert b"logprob" not in b"".join(stream)
    assert [change.code for change in stream.changes] == ["other-answers", "not-streamed"]
