import pytest

import crossturn as ct
from tests.crossturn_adapters.sources.transcripts import continued, said, signature_goes_to, texts
from tests.support import PNG, SIGNATURE

PRIVATE = {"internal_chat_message_metadata_passthrough": {"turn_id": "t"}}


def record(kind, **payload):
    return {"timestamp": "2026-01-01T00:00:00Z", "type": kind, "payload": payload}


def item(kind, **fields):
    return record("response_item", type=kind, **fields)


def says(role, text, **fields):
    part = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
    return item("message", role=role, content=[part], **fields)


def turn(name):
    return [says("user", f"ask {name}"), says("assistant", f"answer {name}")]


def rollback(turns):
    return record("event_msg", type="thread_rolled_back", num_turns=turns)


def compaction(*kept):
    return record("compacted", message="summary", replacement_history=[each["payload"] for each in kept])


def tokens(total, last):
    info = {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}}
    return record("event_msg", type="token_count", info=info)


def load(*records, provider="openai", instructions=None, **options):
    meta = record("session_meta", id="s", model_provider=provider, base_instructions={"text": instructions})
    return ct.load([meta, record("turn_context", model="gpt-5"), *records], **options)


LOOP = [
    says("user", "List it.", id="msg_local", **PRIVATE),
    item("reasoning", id="rs_1", summary=[], content=None, encrypted_content=SIGNATURE, **PRIVATE),
    says("assistant", "Listing.", id="msg_1", phase="commentary"),
    item("custom_tool_call", status="completed", call_id="c1", name="run", input="ls"),
    item("custom_tool_call_output", id="ctco_local", call_id="c1", output="a.txt"),
    record("event_msg", type="agent_message", message="One file."),
    says("assistant", "One file."),
]


def test_it_continues_at_home_with_its_reasoning():
    request = load(*LOOP, instructions="Be brief.")
    assert (request.provider, request.model) == ("openai-responses", "gpt-5")
    body = continued(request, "openai-responses")
    assert body["instructions"] == "Be brief."
    assert body["input"][1] == {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE}
    assert (body["input"][2]["id"], body["input"][2]["phase"]) == ("msg_1", "commentary")
    assert body["input"][3] == {"type": "custom_tool_call", "call_id": "c1", "name": "run", "input": "ls"}
    assert signature_goes_to(request) == ["openai-responses"]


def test_another_servers_reasoning_goes_only_to_that_server():
    request = load(*LOOP, provider="gateway")
    assert signature_goes_to(request) == []
    assert continued(request, "openai-responses@gateway")["input"][1]["encrypted_content"] == SIGNATURE


def test_instructions_that_are_also_an_item_come_once():
    assert said(load(says("developer", "Be brief."), instructions="Be brief.")) == [("system", "Be brief.")]


def test_a_rollback_counts_only_what_the_user_said():
    context = says("user", "<environment_context>x</environment_context>")
    request = load(context, *turn(1), says("developer", "new mode"), *turn(2), context, rollback(1), *turn(3))
    assert texts(request)[1:] == ["ask 1", "answer 1", "ask 3", "answer 3"]
    assert [each.injected for each in request.messages] == [True, False, False, False, False]
    assert "records on abandoned branches: 4" in request.skipped


@pytest.mark.parametrize(("turns", "left"), [(0, 4), (-1, 4), (2, 0), (10**30, 0)])
def test_any_number_of_turns_can_be_rolled_back(turns, left):
    assert len(load(*turn(1), *turn(2), rollback(turns)).messages) == left


def test_a_rollback_undoes_a_compaction_in_its_turn():
    assert texts(load(*turn(1), *turn(2), compaction(says("user", "summary")), rollback(1))) == ["ask 1", "answer 1"]


def test_a_compaction_replaces_the_history():
    records = [*turn(1), compaction(says("user", "ask 1"), says("user", "summary")), *turn(2)]
    request = load(*records)
    assert texts(request) == ["ask 1", "summary", "ask 2", "answer 2"]
    assert [each.text for each in request.messages if each.injected] == ["summary"]
    assert texts(load(*records, full_history=True)) == ["ask 1", "answer 1", "summary", "ask 2", "answer 2"]
    assert texts(load(*records[2:], full_history=True)) == texts(request)


def test_an_old_compaction_keeps_the_prompts():
    assert texts(load(*turn(1), record("compacted", message="summary"))) == ["ask 1", "summary"]


def test_an_encrypted_compaction_goes_only_home():
    request = load(*turn(1), compaction(says("user", "ask 1"), item("compaction", encrypted_content=SIGNATURE)))
    assert signature_goes_to(request) == ["openai-responses"]


def test_tools_outlive_a_compaction_and_the_latest_definition_counts():
    def declare(description):
        tool = {"type": "function", "name": "wait", "description": description, "parameters": {"type": "object"}}
        space = {"type": "namespace", "name": "clock", "description": "", "tools": [tool]}
        return item("additional_tools", role="developer", tools=[space])

    (tool,) = load(declare("old"), declare("new"), *turn(1), compaction(says("user", "summary"))).tools
    assert (tool.namespace.name, tool.name, tool.description) == ("clock", "wait", "new")


def test_items_as_older_versions_wrote_them_are_sendable():
    picture = {"type": "input_image", "image_url": f"data:image/png;base64,{PNG}"}
    request = load(
        item("message", role="user", content=[picture]),
        item("web_search_call", status="completed", action={"type": "search", "query": "pears"}),
        item("function_call", call_id="c1", name="shell", arguments="{}"),
        item("function_call_output", call_id="c1", output={"content": "done", "success": True}),
    )
    assert request.messages[0].content[0].data == PNG
    assert request.messages[2].text == "done"
    assert "pears" in continued(request, "openai-responses")["input"][1]["content"]


def test_the_first_versions_wrote_bare_items():
    records = [{"id": "s", "instructions": None}, {"record_type": "state"}, *(each["payload"] for each in turn(1))]
    assert said(ct.load(records)) == [("user", "ask 1"), ("assistant", "answer 1")]


@pytest.mark.parametrize("is_early", [False, True])
def test_each_reply_has_its_usage(is_early):
    records = []
    for total, last in ((10, 10), (30, 20)):
        prompt, answer = turn(last)
        records += [prompt, tokens(total, last), answer] if is_early else [prompt, answer, tokens(total, last)]
        records.append(tokens(total, last))
    assert [each.usage.input_tokens for each in load(*records).messages[1::2]] == [10, 20]


def test_unknown_types_are_listed():
    request = load(*turn(1), {"type": "novelty", "payload": 7}, item("ghost_snapshot"), item("novel_call"))
    assert len(request.messages) == 2
    assert request.skipped == (
        "records that are not messages: 1 session_meta, 1 turn_context, 1 novelty",
        "items of other types: 1 ghost_snapshot, 1 novel_call",
    )


def test_a_bad_item_is_named():
    with pytest.raises(ct.InputError, match=r"\$\[2\]\.payload: call_id: missing"):
        load(item("function_call", name="shell", arguments="{}"))
