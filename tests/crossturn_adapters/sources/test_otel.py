import json

import pytest

import crossturn as ct
from tests.crossturn_adapters.sources.framework_oracle import PNG


def says(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def calls(arguments, *before):
    return {
        "role": "assistant",
        "parts": [*before, {"type": "tool_call", "id": "a", "name": "tide", "arguments": arguments}],
    }


ASKED, ANSWER = says("user", "When?"), says("assistant", "At noon.")
RESULT = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "a", "response": {"hour": 12}}]}
LOOP = ["When?", "", '{"hour":12}', "At noon."]


def span(start, sent, replies, trace="1", **more):
    attributes = {"input.messages": sent, "output.messages": replies, "operation.name": "chat"}
    attributes |= {name.replace("__", "."): value for name, value in more.items()}
    return {
        "context": {"trace_id": trace, "span_id": str(start)},
        "start_time": f"2025-01-01T00:00:{start:02}Z",
        "attributes": {
            f"gen_ai.{name}": json.dumps(each) if type(each) is list else each for name, each in attributes.items()
        },
    }


def any_value(value):
    if isinstance(value, list):
        return {"arrayValue": {"values": [any_value(each) for each in value]}}
    if isinstance(value, dict):
        return {"kvlistValue": {"values": [{"key": key, "value": any_value(each)} for key, each in value.items()]}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}


def export(each):
    attributes = any_value(each["attributes"])["kvlistValue"]["values"]
    return {"resourceSpans": [{"scopeSpans": [{"spans": [{"traceId": "1", "attributes": attributes}]}]}]}


def texts(source):
    return [[message.text for message in each.messages] for each in ct.load_all(source)]


@pytest.mark.parametrize("write", [lambda each: json.dumps(each, indent=4), lambda each: json.dumps(export(each))])
def test_spans_that_repeat_the_history_are_one_conversation(tmp_path, write):
    common = {
        "provider__name": "anthropic",
        "request__model": "claude-sonnet-4-5",
        "system_instructions": [{"type": "text", "content": "Be brief."}],
        "tool__definitions": [{"type": "function", "name": "tide", "parameters": {"type": "object"}}],
    }
    reply = calls('{"port": "Brest"}', {"type": "reasoning", "content": "Ask."})
    spans = [
        span(1, [ASKED], [reply], usage__input_tokens=7, **common),
        span(2, [ASKED, calls({"port": "Brest"}), RESULT], [ANSWER], **common),
        span(0, [ASKED], [ANSWER], operation__name="invoke_agent"),
    ]
    (path := tmp_path / "spans.json").write_text("\n".join(map(write, spans)))
    loaded = ct.load(path)
    assert [each.text for each in loaded.messages] == ["Be brief.", *LOOP]
    assert (loaded.messages[2].content[0].text, loaded.messages[2].usage) == ("Ask.", ct.Usage(7))
    assert (loaded.provider, loaded.model) == ("anthropic", "claude-sonnet-4-5")
    assert loaded.tools == (ct.Tool("tide", None, {"type": "object"}),)
    assert loaded.skipped == ("spans that add no messages: 1 invoke_agent",)


def test_two_answers_to_one_question_stay_apart():
    other = says("assistant", "At one.")
    spans = [
        span(3, [ASKED, ANSWER, says("user", "Thanks")], []),
        span(1, [ASKED], [ANSWER]),
        span(2, [ASKED], [other]),
    ]
    assert texts(spans) == [["When?", "At noon.", "Thanks"], ["When?", "At one."]]


def test_a_retry_and_a_history_that_the_provider_keeps():
    assert texts([span(1, [ASKED], []), span(2, [ASKED], [calls({})]), span(3, [RESULT], [ANSWER])]) == [LOOP]


def test_an_agents_span_stands_in_for_its_models():
    assert texts(span(1, [ASKED], [calls({}), RESULT, ANSWER], operation__name="invoke_agent")) == [LOOP]


def test_structured_attributes_in_a_log_record():
    attributes = any_value({"gen_ai.input.messages": [ASKED, calls({}), RESULT], "gen_ai.output.messages": [ANSWER]})
    record = {"attributes": attributes["kvlistValue"]["values"]}
    assert texts({"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]}) == [LOOP]


def test_bare_messages_with_media_and_no_ids():
    parts = [
        {"type": "blob", "modality": "image", "mime_type": "image/png", "content": PNG},
        {"type": "uri", "modality": "image", "uri": "file:///chart.png"},
        {"type": "acme.widget"},
    ]
    call = {"role": "Agent", "parts": [{"type": "tool_call", "name": "tide"}]}
    result = {"role": "user", "parts": [{"type": "tool_call_response", "id": None, "result": "noon"}]}
    loaded = ct.load([{"role": "user", "parts": parts}, call, result])
    asked, reply, answered = loaded.messages
    assert asked.content == (ct.Image(PNG, "image/png"),)
    assert (answered.role, answered.tool_call_id, answered.text) == ("tool", reply.tool_calls[0].id, "noon")
    assert loaded.skipped == (
        "images and files whose bytes are not in the transcript: 1",
        "parts with no neutral form: 1 acme.widget",
    )


def test_an_attribute_that_was_cut_short_sinks_only_itself():
    cut = span(2, json.dumps([ASKED, ANSWER, ASKED])[:50], [])
    loaded = ct.load([span(1, [ASKED], [ANSWER]), cut])
    assert [each.text for each in loaded.messages] == ["When?", "At noon."]
    assert "cut short" in loaded.skipped[0]


def test_spans_without_content_say_what_to_turn_on():
    with pytest.raises(ct.InputError, match="capture content"):
        ct.load(span(1, None, None))


def test_a_wrong_field_names_its_span():
    with pytest.raises(ct.InputError, match=r"\$\[1\].*parts: missing"):
        ct.load([span(1, [ASKED], [ANSWER]), span(2, [{"role": "user"}], [ANSWER])])
