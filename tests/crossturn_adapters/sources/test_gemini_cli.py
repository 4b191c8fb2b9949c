import copy

import pytest

import crossturn as ct
from tests.crossturn_adapters.sources.transcripts import continued, said, signature_goes_to, texts
from tests.support import PNG, SIGNATURE

HEADER = {"sessionId": "s", "projectHash": "p"}
SNAPSHOT = "<state_snapshot>so far</state_snapshot>"


def user(key, content):
    return {"id": key, "type": "user", "content": content}


def gemini(key, content="", **fields):
    return {"id": key, "type": "gemini", "content": content, "model": "gemini-3-flash-preview", **fields}


def answer(call_id, output):
    return {"functionResponse": {"id": call_id, "name": "read", "response": {"output": output}}}


def call(call_id, result=None):
    return {"id": call_id, "name": "read", "args": {"path": call_id}, "result": result, "resultDisplay": "shown"}


def load(*lines, **options):
    return ct.load([HEADER, *lines], **options)


def test_one_document():
    tokens = {"input": 9, "output": 2, "cached": 4, "thoughts": 3, "tool": 1}
    thoughts = [{"subject": "Plan", "description": "Read it."}]
    messages = [
        {"id": "0", "type": "info", "content": "An update is ready."},
        user("1", "Read a.") | {"displayContent": "shown"},
        gemini("2", toolCalls=[call("a", "text of a")], thoughts=thoughts, tokens=tokens),
    ]
    request = ct.load(HEADER | {"messages": messages})
    assert said(request) == [("user", "Read a."), ("assistant", ""), ("tool", "text of a")]
    assert request.messages[1].content[0].text == "**Plan** Read it."
    assert request.messages[1].usage == ct.Usage(10, 5, cache_read_tokens=4, reasoning_tokens=3)
    assert (request.provider, request.model) == ("gemini", "gemini-3-flash-preview")
    assert request.skipped == ("records that are not messages: 1 info",)
    assert "shown" not in str(continued(request, "gemini"))


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_patch_brings_signatures_and_repeats_nothing(has_ids):
    results = [answer("a", "A"), {"inlineData": {"mimeType": "image/png", "data": PNG}}, answer("b", "B")]
    calls = [
        {"functionCall": {"name": "read", "args": {"path": key}} | ({"id": key} if has_ids else {})} for key in "ab"
    ]
    calls[0]["thoughtSignature"] = SIGNATURE
    update = {"id": "2", "content": calls, "toolCalls": [{"id": key, "result": results} for key in "ab"]}
    lines = [user("1", "Read."), gemini("2"), gemini("2", toolCalls=[call("a"), call("b")]), user("3", results)]
    lines.append({"$patch": {"updates": [update]}})
    given = copy.deepcopy(lines)
    request = load(*lines)
    assert lines == given
    assert [each.id for each in request.messages[1].tool_calls] == ["a", "b"]
    assert said(request)[2:] == [("tool", "A"), ("tool", "B"), ("user", "")]
    assert [block.data for block in request.messages[-1].content] == [PNG]
    assert continued(request, "gemini")["contents"][1]["parts"][0]["thoughtSignature"] == SIGNATURE
    assert signature_goes_to(request) == ["gemini"]


def test_a_result_that_is_only_in_the_users_message():
    request = load(user("1", "Read."), gemini("2", toolCalls=[call("a")]), user("3", [answer("a", "A")]))
    assert (request.messages[2].tool_call_id, request.messages[2].text) == ("a", "A")


def test_rewinding_removing_and_ordering():
    lines = [user(key, key) for key in "abcde"]
    request = load(*lines, {"$rewindTo": "e"}, {"$patch": {"removeIds": ["b"], "orderIds": ["d", "x", "c"]}})
    assert texts(request) == ["a", "d", "c"]
    assert request.skipped == ("records on abandoned branches: 2",)


@pytest.mark.parametrize(
    "compaction",
    [
        [{"$set": {"messages": [user("s", SNAPSHOT), user("3", "kept")]}}],
        [user("s", SNAPSHOT), {"$patch": {"removeIds": ["1", "2"], "orderIds": ["s", "3"]}}],
    ],
)
def test_compaction(compaction):
    lines = [user("1", "old"), gemini("2", "older"), user("3", "kept"), *compaction]
    request = load(*lines)
    assert [(each.text, each.injected) for each in request.messages] == [(SNAPSHOT, True), ("kept", False)]
    assert request.skipped == ("records from before a compaction, which the full history has: 2",)
    assert texts(load(*lines, full_history=True)) == ["old", "older", SNAPSHOT, "kept"]


def test_a_command_is_left_out_and_a_path_is_not():
    request = load(user("1", "/stats"), user("2", "/etc/hosts is what?"), gemini("3", "A file."), {"$novel": 1})
    assert texts(request) == ["/etc/hosts is what?", "A file."]
    assert "slash commands: 1" in request.skipped


def test_bad_content_is_named():
    with pytest.raises(ct.InputError, match=r"\$\[1\]\.content: expected text or parts"):
        load(user("1", 7))
