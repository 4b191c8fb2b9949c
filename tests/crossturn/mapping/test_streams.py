import json
import random

import pytest

import crossturn as ct
from tests import samples
from tests.support import FORMATS, call, sse


def reply(provider):
    return ct.decode_response(samples.REPLIES[provider], provider)


def events_of(chunks, provider):
    decoder = ct.StreamDecoder(provider)
    return [event for chunk in chunks for event in decoder.feed(chunk)] + decoder.finish()


def chunk(finish_reason=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


@pytest.mark.parametrize("provider", FORMATS)
def test_a_stream_gives_the_unstreamed_message_however_it_is_cut(provider):
    raw, rng = b"".join(ct.encode_stream(reply(provider), provider)), random.Random(1)
    cuts = sorted(rng.sample(range(len(raw)), 40))
    for chunks in (
        [raw],
        [raw[at : at + 1] for at in range(len(raw))],
        [raw[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)],
    ):
        assert ct.decode_stream(chunks, provider) == reply(provider)


@pytest.mark.parametrize("provider", FORMATS)
def test_events_tell_the_same_story_as_the_message(provider):
    *events, finish = events_of(ct.encode_stream(reply(provider), provider), provider)
    said, ended = {}, {}
    for event in events:
        assert (event.index in said) != isinstance(event, ct.BlockStart)
        assert event.index not in ended
        said[event.index] = said.get(event.index, "") + getattr(event, "text", "")
        if isinstance(event, ct.BlockEnd):
            ended[event.index] = event.block
    assert finish.message == reply(provider)
    assert ended.keys() == said.keys()
    assert "".join(said[index] for index, block in ended.items() if isinstance(block, ct.Text)) == samples.ANSWER
    for index, block in ended.items():
        if isinstance(block, ct.ToolCall):
            assert json.loads(said[index]) == block.arguments
            assert block.output if block.server else block.id == finish.message.tool_calls[0].id


@pytest.mark.parametrize("target", FORMATS)
@pytest.mark.parametrize("source", FORMATS)
def test_a_stream_relays_to_any_format(source, target):
    stream = ct.encode_stream(events_of(ct.encode_stream(reply(source), source), source), target)
    relayed = ct.decode_stream(stream, target)
    assert samples.ANSWER in relayed.text
    assert [(each.name, each.arguments) for each in relayed.tool_calls] == [("look", {"item": "pears"})]
    assert (relayed.stop_reason, relayed.usage.input_tokens, relayed.usage.output_tokens) == ("tool_calls", 100, 30)
    assert (samples.SIGNATURE in ct.dumps([relayed])) == (source == target != "openai-chat")
    assert bool(stream.changes) == (source != target) or source == "openai-chat"


@pytest.mark.parametrize("provider", FORMATS)
def test_text_is_written_before_the_next_event_is_asked_for(provider):
    def events():
        yield from (ct.BlockStart(0, ct.Text("")), ct.TextDelta(0, "Early"))
        assert b"Early" in b"".join(written)

    written = []
    with pytest.raises(ct.IncompleteStream):
        for piece in ct.encode_stream(events(), provider):
            written.append(piece)


@pytest.mark.parametrize("provider", FORMATS)
def test_a_stream_cut_anywhere_before_its_end_is_never_a_success(provider):
    events = list(ct.encode_stream(ct.assistant("Hello", call()), provider).events)
    last = max(at for at, each in enumerate(events) if "metadata" not in each and each.get("choices") != [])
    for length in range(last + 1):
        with pytest.raises(ct.IncompleteStream) as caught:
            ct.decode_stream(sse(*events[:length]) + sse(events[length])[:-9], provider)
    assert (caught.value.partial.text, caught.value.partial.stop_reason) == ("Hello", None)


@pytest.mark.parametrize(
    ("provider", "error"),
    [
        ("anthropic", {"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}),
        ("openai-chat", {"error": {"message": "Busy"}}),
        ("openai-responses", {"type": "error", "code": "server_error", "message": "Busy"}),
        ("openai-responses", {"type": "response.failed", "response": {"error": {"message": "Busy"}}}),
        ("gemini", {"error": {"code": 503, "message": "Busy"}}),
        ("gemini-interactions", {"event_type": "error", "error": {"message": "Busy"}}),
        ("bedrock", {"throttlingException": {"message": "Busy"}}),
    ],
)
def test_an_error_in_a_stream_carries_the_partial_message_and_cannot_be_read_past(provider, error):
    *events, last = (
        each for each in ct.encode_stream(ct.assistant("Hello"), provider).events if each.get("choices") != []
    )
    decoder = ct.StreamDecoder(provider)
    decoder.feed(sse(*events))
    with pytest.raises(ct.ProviderError, match="Busy") as caught:
        decoder.feed(error)
    assert caught.value.partial.text == "Hello"
    for step in (lambda: decoder.feed(last), decoder.finish):
        with pytest.raises(ct.ProviderError):
            step()


def test_an_error_body_in_a_streams_place_is_an_error():
    with pytest.raises(ct.ProviderError, match="Bad key"):
        ct.decode_stream(json.dumps({"error": {"message": "Bad key"}}, indent=2), "openai-chat")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_framing(newline):
    text = "a\u2028b\u2029c\x85é"
    lines = [
        "\ufeff: PROCESSING",
        "",
        "data:" + json.dumps(chunk("", content=text), ensure_ascii=False),
        "",
        'data: {"choices":',
        'data: [{"finish_reason": "stop"}]}',
        "",
    ]
    raw = newline.join([*lines, 'data: {"choices": [], "usage": {"prompt_tokens": 3}}', "", "data: [DONE]"]).encode()
    message = ct.decode_stream((raw[at : at + 1] for at in range(len(raw))), "openai-chat")
    assert (message.text, message.usage.input_tokens) == (text, 3)


def fragment(text, name=None, **fields):
    return {"function": {"arguments": text} | ({"name": name} if name else {}), **fields}


@pytest.mark.parametrize(
    "fragments",
    [
        pytest.param([fragment('{"n":1}', "f", id="a"), fragment('{"n":', "g", id="b"), fragment("2}")], id="no index"),
        pytest.param(
            [
                fragment('{"n":1}', "f", id="a", index=0),
                fragment('{"n":', "g", id="b", index=0),
                fragment("2}", index=0),
            ],
            id="always 0",
        ),
        pytest.param(
            [
                fragment(text, name, id=key, index=at)
                for at, (name, key) in enumerate(["fa", "gb"])
                for text in ('{"n":', f"{at + 1}}}")
            ],
            id="repeated",
        ),
        pytest.param(
            [
                fragment('{"n":', "f", id="a", index=0),
                fragment('{"n":', "g", id="b", index=1),
                fragment("1}", id="", index=0),
                fragment("2}", index=1),
            ],
            id="interleaved",
        ),
        pytest.param(
            [
                fragment('{"n":', "f", id="a", index=0),
                fragment("1}", index=0),
                fragment('{"n":1}', index=0),
                fragment('{"n":2}', "g", id="b", index=1),
            ],
            id="resent",
        ),
    ],
)
def test_call_fragments_from_careless_servers(fragments):
    chunks = [*(chunk(tool_calls=[each]) for each in fragments), chunk("tool_calls")]
    assert ct.decode_stream(chunks, "openai-compatible").tool_calls == [call("a", "f", n=1), call("b", "g", n=2)]


def test_interleaved_calls_are_written_one_after_another():
    first, second = call("a", "f", n=1), call("b", "g", n=2)
    events = [
        ct.BlockStart(0, call("a", "f")),
        ct.BlockStart(1, call("b", "g")),
        ct.ArgumentsDelta(1, '{"n":2}'),
        ct.ArgumentsDelta(0, '{"n":1}'),
        ct.BlockEnd(1, second),
        ct.BlockEnd(0, first),
    ]
    stream = ct.encode_stream([*events, ct.Finish(ct.assistant(first, second))], "anthropic")
    assert ct.decode_stream(stream, "anthropic").tool_calls == [first, second]


def test_reasoning_details_merge_by_type_and_index():
    details = [
        {"type": "reasoning.text", "index": 0, **fields}
        for fields in ({"text": "H"}, {"text": "mm"}, {"signature": "c2ln"})
    ]
    (thinking,) = ct.decode_stream(
        [*(chunk(reasoning_details=[each]) for each in details), chunk("stop")], "openrouter"
    ).content
    assert (thinking.text, thinking.signature) == ("Hmm", "c2ln")


def test_a_call_cut_off_by_the_limit_keeps_its_text():
    events = list(ct.encode_stream(ct.assistant(call(item="pears")), "anthropic").events)
    events[2]["delta"]["partial_json"] = '{"item": "pe'
    assert ct.decode_stream(events, "anthropic").tool_calls[0].arguments == '{"item": "pe'


def test_the_latest_count_wins_field_by_field():
    start = {
        "type": "message_start",
        "message": {"usage": {"input_tokens": 5, "cache_read_input_tokens": 100, "output_tokens": 1}},
    }
    deltas = [
        {"type": "message_delta", "usage": usage}
        for usage in ({"output_tokens": 7}, {"input_tokens": 50, "output_tokens": 9, "cache_read_input_tokens": None})
    ]
    usage = ct.decode_stream([start, *deltas, {"type": "message_stop"}], "anthropic").usage
    assert (usage.input_tokens, usage.output_tokens) == (150, 9)


@pytest.mark.parametrize("snapshot", ["empty", "without ciphertext"])
def test_the_done_item_is_the_authority(snapshot):
    thought, made = samples.RESPONSES_REPLY["output"][0], samples.RESPONSES_REPLY["output"][-1]
    output = [] if snapshot == "empty" else [thought | {"encrypted_content": None}, made]
    events = [
        {
            "type": "response.output_item.added",
            "output_index": 0,
            "item": thought | {"id": "rotated", "encrypted_content": "early"},
        },
        {"type": "response.output_item.done", "output_index": 0, "item": thought},
        {"type": "response.output_item.done", "output_index": 1, "item": made},
        {"type": "response.completed", "response": {"status": "completed", "output": output}},
    ]
    assert ct.encode_response(ct.decode_stream(events, "openai-responses"), "openai-responses").body["output"] == [
        thought,
        made,
    ]


def parts(*each, **fields):
    return {"candidates": [{"content": {"parts": list(each)}, **fields}]}


def test_a_signature_on_a_last_empty_text_joins_that_text_and_two_signed_parts_stay_apart():
    events = [
        parts({"text": "A"}),
        parts({"text": "B"}),
        parts({"text": "", "thoughtSignature": "MQ=="}),
        parts({"text": "C", "thoughtSignature": "Mg=="}, finishReason="STOP"),
    ]
    assert [(each.text, each.signature) for each in ct.decode_stream(events, "gemini").content] == [
        ("AB", "MQ=="),
        ("C", "Mg=="),
    ]


def test_vertex_streams_arguments_by_path():
    pieces = [
        {"jsonPath": "$.a.b[0]", "stringValue": "x"},
        {"jsonPath": "$.a.b[0]", "stringValue": "y"},
        {"jsonPath": "$.a.b[1].c", "numberValue": 2},
    ]
    calls = [
        {"name": "f", "willContinue": True},
        *({"partialArgs": [each], "willContinue": True} for each in pieces),
        {},
    ]
    message = ct.decode_stream(
        [*(parts({"functionCall": each}) for each in calls), parts(finishReason="STOP")], "vertex"
    )
    assert [each.arguments for each in message.tool_calls] == [{"a": {"b": ["xy", {"c": 2}]}}]


def test_an_unknown_finish_reason_stays_raw_and_never_passes_for_a_stop():
    message = ct.decode_stream([{"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}], "gemini")
    assert message.stop_reason == "MALFORMED_FUNCTION_CALL"
    assert ct.encode_response(message, "anthropic").body["stop_reason"] == "max_tokens"


@pytest.mark.parametrize("provider", ["anthropic", "openai-chat", "openai-responses", "gemini-interactions", "bedrock"])
def test_arguments_are_parsed_a_fixed_number_of_times_however_many_deltas_there_are(provider, monkeypatch):
    from crossturn import _json

    made = call(item="x" * 2000)
    deltas = (ct.ArgumentsDelta(0, each) for each in json.dumps(made.arguments))
    events = list(
        ct.encode_stream(
            [ct.BlockStart(0, call()), *deltas, ct.BlockEnd(0, made), ct.Finish(ct.assistant(made))], provider
        ).events
    )
    parsed, scan = [], _json._loads
    monkeypatch.setattr(_json, "_loads", lambda text: parsed.append(text) or scan(text))
    assert events_of(events, provider)[-1].message.tool_calls[0].arguments == made.arguments
    assert 1 <= len(parsed) < 10
