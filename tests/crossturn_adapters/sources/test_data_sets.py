import io
import json

import pytest

import crossturn as ct

PNG = "iVBORw0KGgoAAAAN"
SCHEMA = {"type": "object", "properties": {"pier": {"type": "string"}}}
TIDE = {"name": "tide", "description": "The next high tide.", "parameters": SCHEMA}
ASK, ANSWER = {"role": "user", "content": "When?"}, {"role": "assistant", "content": "At noon."}
HUMAN, GPT = {"from": "human", "value": "When?"}, {"from": "gpt", "value": "At noon."}


def call(pier):
    return {"name": "tide", "arguments": {"pier": pier}}


def said(request):
    return [(message.role, message.text) for message in request.messages]


def results_by_pier(request):
    piers = {each.id: each.arguments["pier"] for message in request.messages for each in message.tool_calls}
    return {piers[message.tool_call_id]: message.text for message in request.messages if message.role == "tool"}


def lines(*rows):
    return io.BytesIO("".join(json.dumps(row) + "\n" for row in rows).encode())


@pytest.mark.parametrize("tools", [[{"type": "function", "function": TIDE}], [TIDE], json.dumps([TIDE])])
def test_calls_without_ids_are_paired_and_tools_are_read_in_each_form(tools):
    asks = {"role": "assistant", "thinking": "Both.", "tool_calls": [{"function": call(pier)} for pier in "AB"]}
    results = [{"role": "tool", "name": "tide", "content": content} for content in ("12:00", {"at": 13})]
    request = ct.load({"messages": [ASK, asks, *results, ANSWER], "tools": tools, "grade": 9})
    assert results_by_pier(request) == {"A": "12:00", "B": '{"at":13}'}
    assert request.tools == (ct.Tool("tide", "The next high tide.", SCHEMA),)
    assert request.messages[1].content[0] == ct.Thinking("Both.")
    assert request.skipped == ("columns beside the conversation: grade",)


def test_nulls_go_only_where_the_row_was_filled_with_them():
    asks = {"role": "assistant", "tool_calls": [{"function": {"name": "tide", "arguments": {"pier": "A", "x": None}}}]}
    filled = TIDE | {"parameters": SCHEMA | {"properties": SCHEMA["properties"] | {"x": None}}}
    request = ct.load({"messages": [ASK | {"tool_calls": None}, asks], "tools": [filled]})
    assert (request.messages[1].tool_calls[0].arguments, request.tools[0].parameters) == ({"pier": "A"}, SCHEMA)
    assert ct.load({"messages": [ASK, asks]}).messages[1].tool_calls[0].arguments == {"pier": "A", "x": None}


def test_typed_values():
    parts = [{"type": "reasoning", "value": "Look."}, {"type": "tool_call", "value": json.dumps(call("A"))}]
    noon = {"role": "tool", "content": [{"type": "text", "value": "12:00"}]}
    request = ct.load({"messages": [ASK, {"role": "assistant", "content": parts}, noon]})
    assert (results_by_pier(request), request.messages[1].content[0]) == ({"A": "12:00"}, ct.Thinking("Look."))


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": [ASK], "completion": [ANSWER]},
        {"prompt": [ASK], "chosen": [ANSWER], "rejected": [ANSWER | {"content": "Never."}]},
        {"prompt": [ASK], "chosen": [ASK, ANSWER]},
        {"prompt": "When?", "chosen": [ANSWER]},
        {"prompt": "When?", "chosen": [ASK, ANSWER]},
        {"chosen": [ASK, ANSWER], "rejected": [ASK, ANSWER | {"content": "Never."}]},
        {"messages": [ASK], "chosen": ANSWER},
        {"messages": json.dumps([ASK, ANSWER])},
        {"conversations": [HUMAN, GPT]},
        {"conversations": [ASK, ANSWER]},
        {"messages": [HUMAN, GPT]},
        {"conversations": [HUMAN], "chosen": GPT, "rejected": GPT | {"value": "Never."}},
    ],
)
def test_each_layout_gives_the_prompt_and_the_chosen_answer(row):
    for given in (lines(row, row), [row, row]):
        first, second = ct.load_all(given)
        assert said(first) == said(second) == [("user", "When?"), ("assistant", "At noon.")]
        assert ("rejected" in " ".join(first.skipped)) == ("rejected" in row)


def test_plain_texts_are_a_conversation_only_if_the_caller_says_so():
    row = {"prompt": "When?", "completion": "At noon."}
    with pytest.raises(ct.InputError, match="not a conversation"):
        ct.load(row)
    assert said(ct.load(row, provider="hf-messages")) == [("user", "When?"), ("assistant", "At noon.")]


def test_a_row_that_is_a_chat_request_stays_one():
    asks = {"role": "assistant", "tool_calls": [{"id": "c", "type": "function", "function": call("A")}], "weight": 0}
    row = {"messages": [ASK, asks, {"role": "tool", "tool_call_id": "c", "content": "12:00"}]}
    assert ct.encode_request(ct.load(row), "openai-chat").body == row


@pytest.mark.parametrize(
    ("speaker", "value", "observation"),
    [
        ("function_call", json.dumps([call("A"), call("B")]), '["12:00", "13:00"]'),
        ("function_call", "<think>Both.</think>" + json.dumps([call("A"), call("B")]), '["12:00", "13:00"]'),
        (
            "gpt",
            "".join(f"<tool_call>\n{json.dumps(call(pier))}\n</tool_call>\n" for pier in "AB"),
            "<tool_response>\n12:00\n</tool_response>\n<tool_response>\n13:00\n</tool_response>",
        ),
    ],
)
def test_one_observation_answers_parallel_calls(speaker, value, observation):
    turns = [HUMAN, {"from": speaker, "value": value}, {"from": "observation", "value": observation}]
    request = ct.load({"conversations": turns, "system": "Be brief."})
    assert (results_by_pier(request), said(request)[0]) == ({"A": "12:00", "B": "13:00"}, ("system", "Be brief."))


def test_a_call_that_is_not_json_stays_text():
    assert said(ct.load({"conversations": [HUMAN, {"from": "function_call", "value": "tide(A)"}]}))[1][1] == "tide(A)"


def test_media_takes_its_place_and_a_path_is_never_opened(tmp_path):
    (secret := tmp_path / "secret.png").write_bytes(b"secret")
    images = [f"data:image/png;base64,{PNG}", str(secret), {"bytes": PNG, "path": "a.png"}, "https://a.example/b.png"]
    request = ct.load({"messages": [ASK | {"content": "<image>or<image><image>"}], "images": images})
    inline = ct.Image(PNG, "image/png")
    assert request.messages[0].content == (ct.Image(url=images[3]), inline, ct.Text("or"), ct.Text("<image>"), inline)
    assert request.skipped[0].endswith(": 1")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"conversations": [HUMAN, {"from": "narrator", "value": ""}]}, r"\$\.conversations\[1\]\.from: expected one"),
        ({"conversations": [HUMAN | {"value": 7}]}, r"\$\.conversations\[0\]\.value: expected a string"),
        ({"conversations": [HUMAN], "tools": "tide"}, r"\$\.tools: expected a list"),
    ],
)
def test_a_bad_row_is_named(row, cause):
    rows = ct.load_all(lines({"conversations": [HUMAN]}, row))
    assert said(next(rows)) == [("user", "When?")]
    with pytest.raises(ct.InputError, match=f"line 2: {cause}"):
        next(rows)
