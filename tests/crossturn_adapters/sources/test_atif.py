import json

import pytest

import crossturn as ct
from tests.crossturn_adapters.sources.transcripts import continued, said, texts
from tests.support import LOOK, MODELS


def step(source, message="", *results, **fields):
    return {"source": source, "message": message, "observation": {"results": [*results]}, **fields}


def trajectory(*steps, **fields):
    function = {"name": LOOK.name, "description": LOOK.description, "parameters": LOOK.parameters}
    agent = {
        "name": "a",
        "model_name": "openai/gpt-5",
        "tool_definitions": [{"type": "function", "function": function}],
    }
    return {"schema_version": "ATIF-v1.8", "agent": agent, "steps": [*steps], **fields}


def call(call_id):
    return {"tool_call_id": call_id, "function_name": "look", "arguments": {"item": call_id}}


@pytest.mark.parametrize("provider", MODELS)
def test_results_come_before_feedback(provider):
    results = [
        {"content": "Two steps are left."},
        {"source_call_id": "a", "content": "A"},
        {"source_call_id": "b", "subagent_trajectory_ref": [{"trajectory_id": "t"}]},
        {"source_call_id": "a", "content": [{"type": "text", "text": "A"}]},
    ]
    metrics = {"prompt_tokens": 9, "completion_tokens": 2, "cached_tokens": 4}
    acts = step(
        "agent", "Looking.", *results, tool_calls=[call("a"), call("b")], reasoning_content="Hm.", metrics=metrics
    )
    request = ct.load(trajectory(step("system", "Be brief."), step("user", "Look."), acts))
    assert said(request)[2:] == [
        ("assistant", "Looking."),
        ("tool", "AA"),
        ("tool", ""),
        ("user", "Two steps are left."),
    ]
    assert (request.messages[2].content[0].text, request.messages[2].usage) == ("Hm.", ct.Usage(9, 2, 4))
    assert (request.provider, request.model, request.tools) == ("openai-responses", "gpt-5", (LOOK,))
    assert "Hm." not in json.dumps(continued(request, provider))


def test_a_step_may_have_another_model():
    request = ct.load(trajectory(step("agent", "a"), step("agent", "b", model_name="anthropic/claude-sonnet-4-5")))
    assert [each.model for each in request.messages] == ["gpt-5", "claude-sonnet-4-5"]
    assert request.provider == "anthropic"


def test_a_boundary_replaces_the_context():
    extra = {"context_management": {"type": "compaction", "boundary": "replace"}}
    document = trajectory(step("user", "old"), step("system", "Compacted.", {"content": "summary"}, extra=extra))
    assert texts(ct.load(document)) == ["summary"]
    assert texts(ct.load(document, full_history=True)) == ["old", "summary"]


def test_no_path_is_opened(tmp_path):
    (picture := tmp_path / "a.png").write_bytes(b"picture")
    places = (str(picture), "https://example.com/b.png")
    parts = [{"type": "image", "source": {"media_type": "image/png", "path": place}} for place in places]
    request = ct.load(trajectory(step("user", parts), step("critic", "Bad."), continued_trajectory_ref="next.json"))
    assert request.messages == (ct.user(ct.Image(mime_type="image/png", url=places[1])),)
    assert request.skipped == (
        "the trajectory continues in 'next.json'",
        "images and files whose bytes are not in the transcript: 1",
        "steps of unknown sources: 1 critic",
    )


def test_a_trajectory_a_line(tmp_path):
    (path := tmp_path / "all.jsonl").write_text("".join(json.dumps(trajectory(step("user", x))) + "\n" for x in "ab"))
    assert [texts(each) for each in ct.load_all(path)] == [["a"], ["b"]]


def test_a_bad_call_is_named():
    with pytest.raises(ct.InputError, match=r"\$\.steps\[0\]\.tool_calls\[0\]\.function_name: missing"):
        ct.load(trajectory(step("agent", tool_calls=[{"tool_call_id": "a"}])))


def test_a_model_of_an_unknown_provider_goes_to_none():
    request = ct.load(trajectory(step("user", "Hi"), step("agent", "Hello", model_name="acme/large")))
    assert (request.provider, request.model, request.messages[1].model) == (None, None, "acme/large")
    assert "acme" not in str(ct.encode_request(request, "anthropic").body)


def test_a_path_that_looks_like_base64_is_not_taken_for_it():
    picture = {"type": "image", "source": {"media_type": "image/png", "path": "images/step1"}}
    assert ct.load(trajectory(step("user", [{"type": "text", "text": "See."}, picture]))).messages == (ct.user("See."),)
