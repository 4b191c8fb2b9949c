import json

import pytest

import crossturn as ct
from tests.crossturn_adapters.sources.framework_oracle import (
    ADDRESS,
    MODELS,
    PNG,
    Harbour,
    assert_continues_as_it_did,
    tide,
)

HUMAN = {"type": "human", "content": "Hi"}


@pytest.fixture
def messages(monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("LANGCHAIN_TRACING_V2", "false")
    return pytest.importorskip("langchain_core.messages")


def chat_model(provider, version):
    settings = {"model": MODELS[provider], "api_key": "unused", "base_url": ADDRESS, "output_version": version}
    if provider == "anthropic":
        return pytest.importorskip("langchain_anthropic").ChatAnthropic(**settings)
    if provider == "gemini":
        return pytest.importorskip("langchain_google_genai").ChatGoogleGenerativeAI(**settings)
    return pytest.importorskip("langchain_openai").ChatOpenAI(use_responses_api=provider != "openai-chat", **settings)


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    ("provider", "version"),
    [*((each, version) for each in MODELS for version in ("v0", "v1")), ("openai-responses", "responses/v1")],
)
def test_we_send_what_langchain_sent(messages, provider, version, streamed):
    from langchain_core.load import dumpd

    picture = {"type": "image", "base64": PNG, "mime_type": "image/png"}
    history = [messages.SystemMessage("Be brief."), messages.HumanMessage([{"type": "text", "text": "When?"}, picture])]
    with Harbour() as harbour:
        model = chat_model(provider, version).bind_tools([tide])
        first, *rest = model.stream(history) if streamed else [model.invoke(history)]
        history.append(sum(rest, first))
        [call] = history[-1].tool_calls
        history.append(messages.ToolMessage(tide(**call["args"]), tool_call_id=call["id"], name="tide"))
        history.append(model.invoke(history))

    loaded = ct.load(history)
    assert_continues_as_it_did(loaded, provider, harbour)
    flat = [each.model_dump() for each in history]
    for saved in (messages.messages_to_dict(history), dumpd(history), flat, {"messages": flat}):
        assert ct.load(json.loads(json.dumps(saved))) == loaded


def test_a_state_may_hold_any_objects(messages):
    call = {"id": "a", "name": "tide", "args": {}}
    history = [
        {"role": "user", "content": "Hi"},
        messages.AIMessage("", tool_calls=[call], additional_kwargs={"parsed": object()}),
        messages.ToolMessage("no such port", tool_call_id="a", status="error", artifact=object()),
    ]
    loaded = ct.load({"messages": history, "connection": object()})
    assert [each.text for each in loaded.messages] == ["Hi", "", "no such port"]
    assert loaded.messages[2].is_error
    assert loaded.skipped == ("fields beside the messages: connection", "results' artifacts, which no model sees: 1")


def test_an_edited_call_is_the_one_in_tool_calls():
    stale = [{"type": "tool_use", "id": each, "name": "tide", "input": {"port": "Cork"}} for each in ("a", "removed")]
    reply = {
        "type": "ai",
        "content": [*stale, "Asked."],
        "tool_calls": [{"id": "a", "name": "tide", "args": {"port": "Brest"}}],
        "invalid_tool_calls": [{"id": "b", "name": "tide", "args": '{"port": '}],
    }
    assert ct.load([HUMAN, reply]).messages[1].content == (
        ct.ToolCall("a", "tide", {"port": "Brest"}),
        ct.Text("Asked."),
        ct.ToolCall("b", "tide", '{"port": '),
    )


def test_a_function_message_answers_a_call_with_no_id():
    reply = {"type": "ai", "content": "", "additional_kwargs": {"function_call": {"name": "tide", "arguments": "{}"}}}
    _, asked, result = ct.load([HUMAN, reply, {"type": "function", "name": "tide", "content": "noon"}]).messages
    assert (result.tool_call_id, result.text) == (asked.tool_calls[0].id, "noon")


def test_anthropics_own_blocks_go_home_as_they_came():
    found = {"type": "web_search_result", "url": "https://example.com", "title": "Tides", "encrypted_content": "c2VhbA"}
    content = [
        {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "tides"}},
        {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": [found]},
        {"type": "text", "text": "At noon."},
    ]
    reply = {"type": "ai", "content": content, "response_metadata": {"model_provider": "anthropic"}}
    loaded = ct.load([HUMAN, reply, HUMAN])
    assert ct.encode_request(loaded, "anthropic", model=MODELS["anthropic"]).body["messages"][1]["content"] == content
    abroad = json.dumps(ct.encode_request(loaded, "gemini").body)
    assert "https://example.com" in abroad
    assert "c2VhbA" not in abroad


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ({"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PNG}"}}, ct.Image(PNG, "image/png")),
        ({"type": "image_url", "image_url": "https://example.com/a"}, ct.Image(url="https://example.com/a")),
        (
            {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PNG}},
            ct.Image(PNG, "image/png"),
        ),
        (
            {"type": "audio", "source_type": "base64", "data": "AAAA", "mime_type": "audio/wav"},
            ct.File("AAAA", "audio/wav"),
        ),
        ({"type": "input_audio", "input_audio": {"data": "AAAA", "format": "mp3"}}, ct.File("AAAA", "audio/mpeg")),
        ({"type": "text-plain", "text": "tide", "title": "a.txt"}, ct.File("dGlkZQ==", "text/plain", filename="a.txt")),
        ({"type": "file", "file": {"file_id": "file-1"}}, ct.File(file_id="file-1")),
    ],
)
def test_media_in_each_spelling(block, expected):
    assert ct.load([{"type": "human", "content": [block]}]).messages[0].content == (expected,)


def test_a_path_is_not_opened(tmp_path):
    (path := tmp_path / "chart.png").write_bytes(b"private")
    loaded = ct.load([{"type": "human", "content": ["Look", {"type": "image_url", "image_url": str(path)}]}])
    assert loaded.messages == (ct.user("Look"),)
    assert loaded.skipped == ("images and files whose bytes are not in the transcript: 1",)


def test_each_line_may_be_a_state_or_a_message(tmp_path):
    path = tmp_path / "saved.jsonl"
    path.write_text(f"{json.dumps({'messages': [HUMAN]})}\n" * 2)
    assert [each.messages for each in ct.load_all(path)] == [(ct.user("Hi"),)] * 2
    path.write_text(f"{json.dumps(HUMAN)}\n" * 2)
    assert ct.load(path).messages == (ct.user("Hi"),) * 2


def test_a_wrong_field_is_named():
    with pytest.raises(ct.InputError, match=r"\$\[1\]\.data\.content"):
        ct.load([HUMAN, {"type": "ai", "data": {"content": 7}}])
