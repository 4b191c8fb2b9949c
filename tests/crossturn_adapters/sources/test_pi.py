import json

import pytest

import crossturn as ct
from tests.crossturn_adapters.sources.transcripts import continued, said, signature_goes_to, texts
from tests.support import PNG, SIGNATURE

HEADER = {"type": "session", "version": 3, "id": "s", "cwd": "/project"}
CALL = {"type": "toolCall", "id": "c1", "name": "read", "arguments": {"path": "a"}}


def message(role, content=None, **fields):
    return {"type": "message", "message": {"role": role, "content": content, **fields}}


def user(text):
    return message("user", text)


def chained(*entries):
    """Each entry's id is its place, and its parent the one before, unless it says otherwise."""
    return [
        HEADER,
        *({"id": str(at), "parentId": str(at - 1) if at else None} | each for at, each in enumerate(entries)),
    ]


def loop(provider, api, *content):
    usage = {"input": 3, "output": 4, "cacheRead": 10, "cacheWrite": 2}
    reply = message("assistant", [*content], provider=provider, api=api, model="m", usage=usage, stopReason="toolUse")
    return ct.load(chained(user("Read."), reply, message("toolResult", "A", toolCallId=content[-1]["id"])))


def thinking(signature, **fields):
    return {"type": "thinking", "thinking": "Hm.", "thinkingSignature": signature, **fields}


def test_claude_gets_its_thinking_back():
    request = loop("anthropic", "anthropic-messages", thinking(SIGNATURE), thinking("c2VhbGVk", redacted=True), CALL)
    assert continued(request, "anthropic")["messages"][1]["content"][:2] == [
        {"type": "thinking", "thinking": "Hm.", "signature": SIGNATURE},
        {"type": "redacted_thinking", "data": "c2VhbGVk"},
    ]
    assert (request.messages[1].usage, request.messages[1].stop_reason) == (ct.Usage(15, 4, 10, 2), "tool_calls")


@pytest.mark.parametrize("text_signature", ["msg_1", '{"v":1,"id":"msg_1","phase":"commentary"}'])
def test_openai_gets_its_items_back(text_signature):
    item = {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": "Hm."}]}
    item["encrypted_content"] = SIGNATURE
    text = {"type": "text", "text": "Reading.", "textSignature": text_signature}
    request = loop("openai-codex", "openai-codex-responses", thinking(json.dumps(item)), text, CALL | {"id": "c1|fc_1"})
    items = continued(request, "openai-responses")["input"]
    assert items[1] == item
    assert [each["id"] for each in items[2:4]] == ["msg_1", "fc_1"]
    assert [each["call_id"] for each in items[3:5]] == ["c1", "c1"]
    assert signature_goes_to(request) == ["openai-responses"]


DETAIL = {"type": "reasoning.encrypted", "id": "c1", "data": SIGNATURE}


@pytest.mark.parametrize(
    ("provider", "api", "content", "homes"),
    [
        ("anthropic", "anthropic-messages", [thinking(SIGNATURE), CALL], ["anthropic"]),
        ("amazon-bedrock", "bedrock-converse-stream", [thinking(SIGNATURE), CALL], ["bedrock"]),
        ("google", "google-generative-ai", [CALL | {"thoughtSignature": SIGNATURE}], ["gemini"]),
        ("openrouter", "openai-completions", [CALL | {"thoughtSignature": json.dumps(DETAIL)}], ["openrouter"]),
        ("openrouter", "openai-completions", [thinking(json.dumps([DETAIL])), CALL], ["openrouter"]),
        ("github-copilot", "anthropic-messages", [thinking(SIGNATURE), CALL], []),
    ],
)
def test_a_signature_goes_only_to_its_issuer(provider, api, content, homes):
    assert signature_goes_to(loop(provider, api, *content)) == homes


def test_the_name_of_a_field_is_no_signature():
    request = loop("deepseek", "openai-completions", thinking("reasoning_content"), CALL)
    assert request.messages[1].content[0] == ct.Thinking("Hm.", issuer="deepseek")


def test_the_live_branch_ends_at_the_last_entry():
    summary = {"type": "branch_summary", "parentId": "0", "summary": "tried b"}
    request = ct.load(chained(user("a"), user("b"), summary, {"type": "novelty"}, user("c")))
    assert [("tried b" in each.text, each.injected) for each in request.messages] == [(0, 0), (1, 1), (0, 0)]
    assert request.skipped == ("records on abandoned branches: 1", "records that are not messages: 1 novelty")


def test_a_cycle_a_lost_parent_and_a_long_branch():
    assert texts(ct.load(chained(user("a") | {"parentId": "1"}, user("b")))) == ["a", "b"]
    request = ct.load(chained(user("a"), user("b") | {"parentId": "gone"}))
    assert (texts(request), request.skipped[0][:32]) == (["b"], "the parent of entry 1 is missing")
    assert len(ct.load(chained(*[user("a")] * 5000)).messages) == 5000


@pytest.mark.parametrize(
    "kept", [{"firstKeptEntryId": "1"}, {"firstKeptEntryIndex": 2}, {"retainedTail": [user("kept")["message"]]}]
)
def test_compaction(kept):
    entries = [user("old"), user("kept"), {"type": "compaction", "summary": "so far", **kept}, user("new")]
    records = [HEADER, *entries] if "firstKeptEntryIndex" in kept else chained(*entries)
    request = ct.load(records)
    summary, *rest = texts(request)
    assert ("<summary>\nso far\n</summary>" in summary, rest) == (True, ["kept", "new"])
    assert request.skipped == ("records from before a compaction, which the full history has: 1",)
    assert texts(ct.load(records, full_history=True)) == ["old", "kept", summary, "new"]


def test_what_reaches_the_model():
    picture = {"type": "image", "mimeType": "image/png", "data": PNG}
    request = ct.load(
        chained(
            user("withdrawn"),
            user("first draft"),
            message("bashExecution", command="make", output="no rule", exitCode=2),
            message("bashExecution", command="env", output="secret", excludeFromContext=True),
            message("assistant", "half a", stopReason="aborted"),
            {"type": "custom_message", "content": [picture]},
            {"type": "context_edit", "targetId": "0", "replacement": None},
            {"type": "context_edit", "targetId": "1", "replacement": {"content": "second draft"}},
        )
    )
    assert texts(request) == ["second draft", "Ran `make`\n```\nno rule\n```\n\nCommand exited with code 2", ""]
    assert request.messages[-1] == ct.user(ct.Image(PNG, "image/png"), injected=True)


def test_system_messages_add_up_to_the_prompt_and_the_tools():
    tools = [{"name": name, "description": "", "parameters": {"type": "object"}} for name in ("read", "write")]
    first = message("system", "", sections={"role": "You code.", "mode": "Plan.", "tips": "None."}, toolsAdded=tools)
    change = message("system", "", sections={"mode": "Build.", "tips": None}, toolsRemoved=[{"name": "write"}])
    request = ct.load(chained(first, user("a"), change))
    assert said(request) == [("system", "You code.\n\nBuild."), ("user", "a")]
    assert [tool.name for tool in request.tools] == ["read"]
