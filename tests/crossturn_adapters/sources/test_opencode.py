import json

import pytest

import crossturn as ct
from tests.crossturn_adapters.sources.transcripts import continued, said, signature_goes_to, texts
from tests.support import PNG, SIGNATURE


def text(words, kind="text", **fields):
    return {"type": kind, "text": words, **fields}


def tool(call_id="c1", metadata=None, **state):
    state = {"status": "completed", "input": {"path": "a"}, "output": "A", "title": "shown"} | state
    return {"type": "tool", "tool": "read", "callID": call_id, "state": state, "metadata": metadata}


def user(*parts, **info):
    return {"info": {"role": "user", **info}, "parts": [*parts]}


def reply(*parts, **info):
    return {"info": {"role": "assistant", "providerID": "anthropic", "modelID": "m", **info}, "parts": [*parts]}


def load(*messages, revert=None, **options):
    return ct.load({"info": {"id": "ses_1", "revert": revert}, "messages": [*messages]}, **options)


def reasoning(**metadata):
    return text("Hm.", "reasoning", metadata=metadata)


DETAILS = {"reasoning_details": [{"type": "reasoning.text", "text": "Hm.", "signature": SIGNATURE}]}


@pytest.mark.parametrize(
    ("provider", "parts", "homes"),
    [
        ("anthropic", [reasoning(anthropic={"signature": SIGNATURE}), tool()], ["anthropic"]),
        ("anthropic", [reasoning(anthropic={"redactedData": SIGNATURE}), tool()], ["anthropic"]),
        ("amazon-bedrock", [reasoning(bedrock={"signature": SIGNATURE}), tool()], ["bedrock"]),
        ("google", [tool(metadata={"google": {"thoughtSignature": SIGNATURE}})], ["gemini"]),
        ("openrouter", [reasoning(openrouter=DETAILS), tool(metadata={"openrouter": DETAILS})], ["openrouter"]),
        ("opencode", [reasoning(anthropic={"signature": SIGNATURE}), tool()], []),
    ],
)
def test_a_signature_goes_only_to_its_issuer(provider, parts, homes):
    request = load(user(text("Read.")), reply(*parts, providerID=provider))
    assert signature_goes_to(request) == homes
    assert all(json.dumps(continued(request, home)).count(SIGNATURE) == 1 for home in homes)


def openai_items(ciphertext):
    parts = [
        reasoning(openai={"itemId": "rs_1", "reasoningEncryptedContent": None}),
        reasoning(openai={"itemId": "rs_1", "reasoningEncryptedContent": ciphertext}),
        text("Reading.", metadata={"openai": {"itemId": "msg_1"}}),
        tool(metadata={"openai": {"itemId": "fc_1"}}),
    ]
    return continued(load(user(text("Read.")), reply(*parts, providerID="openai")), "openai-responses")["input"]


def test_the_parts_of_one_reasoning_item_are_joined():
    items = openai_items(SIGNATURE)
    assert [each.get("id") for each in items[1:4]] == ["rs_1", "msg_1", "fc_1"]
    assert items[1]["encrypted_content"] == SIGNATURE
    assert [each["text"] for each in items[1]["summary"]] == ["Hm.", "Hm."]


def test_without_ciphertext_no_item_is_referred_to():
    assert [(each.get("type"), each.get("id")) for each in openai_items(None)[1:3]] == [
        ("message", None),
        ("function_call", None),
    ]


def test_each_state_of_a_call():
    calls = [
        tool("a", status="error", error="No such file."),
        tool("b", status="running"),
        tool("c", time={"compacted": 1}),
        tool("d", attachments=[{"mime": "image/png", "url": f"data:image/png;base64,{PNG}"}]),
        tool("e", {"providerExecuted": True}),
    ]
    request = load(reply(*calls))
    assert [(each.text, each.is_error) for each in request.messages[1:]] == [
        ("No such file.", True),
        ("[Tool execution was interrupted]", True),
        ("[Old tool result content cleared]", False),
        ("A", False),
    ]
    assert request.messages[4].content[1] == ct.Image(PNG, "image/png")
    assert request.messages[0].content[-1].output.content == "A"
    assert load(reply(*calls), full_history=True).messages[3].text == "A"


def test_steps_are_replies_with_their_own_usage():
    tokens = {"input": 3, "output": 4, "reasoning": 2, "cache": {"read": 10, "write": 0}}
    start, finish = {"type": "step-start"}, {"type": "step-finish", "reason": "tool-calls", "tokens": tokens}
    last = finish | {"reason": "stop", "tokens": tokens | {"total": 19}}
    request = load(reply(start, tool(), finish, start, text("Done."), last))
    assert said(request) == [("assistant", ""), ("tool", "A"), ("assistant", "Done.")]
    assert [(each.stop_reason, each.usage) for each in request.messages[::2]] == [
        ("tool_calls", ct.Usage(13, 4, 10, 0, 2)),
        ("stop", ct.Usage(13, 6, 10, 0, 2)),
    ]


def test_what_the_model_did_not_see(tmp_path):
    (picture := tmp_path / "a.png").write_bytes(b"picture")
    request = load(
        user(text("a"), text("b", ignored=True), {"type": "file", "mime": "image/png", "url": picture.as_uri()}),
        reply(text("failed"), error={"name": "APIError"}),
        reply(text("stopped"), {"type": "novelty"}, error={"name": "MessageAbortedError"}),
        user(text("undone"), id="u"),
        revert={"messageID": "u"},
    )
    assert [each.content for each in request.messages] == [(ct.Text("a"),), (ct.Text("stopped"),)]
    assert request.skipped == (
        "records on abandoned branches: 1",
        "images and files whose bytes are not in the transcript: 1",
        "replies that failed or were aborted: 1",
        "parts that the model did not see: 1 text, 1 novelty",
    )


@pytest.mark.parametrize(("tail", "kept"), [(None, []), ("k", ["kept"])])
def test_compaction(tail, kept):
    messages = [
        user(text("old")),
        user(text("kept"), id="k"),
        user({"type": "compaction", "tail_start_id": tail}, id="c"),
        reply(text("summary"), summary=True, finish="stop", parentID="c"),
        user(text("new")),
    ]
    assert texts(load(*messages)) == ["What did we do so far?", "summary", *kept, "new"]
    assert texts(load(*messages, full_history=True)) == ["old", "kept", "What did we do so far?", "summary", "new"]


def test_a_line_of_progress_before_the_document(tmp_path):
    document = json.dumps({"info": {}, "messages": [user(text("a"))]}, indent=2)
    (path := tmp_path / "export.json").write_text(f"Exporting session: ses_1\n{document}\n")
    assert texts(ct.load(path)) == ["a"]
