import io
import json
import sys

import pytest

import crossturn as ct

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

ASK = {"role": "user", "content": "attachment://1f", "source": "input"}
CALL = {"id": "c1", "function": "tide", "arguments": {"pier": "A"}, "type": "function"}
FAILED = {"role": "tool", "tool_call_id": "c1", "content": "", "error": {"type": "timeout", "message": "No signal."}}
THOUGHT = {"type": "reasoning", "reasoning": "c2VhbA==", "summary": "Look.", "redacted": True}


def event(model, reply_id, tool):
    output = {
        "choices": [{"message": {"id": reply_id}, "stop_reason": "max_tokens"}],
        "usage": {"input_tokens": 5, "input_tokens_cache_read": 20, "output_tokens": 3, "total_tokens": 28},
    }
    return {"event": "model", "model": model, "tools": [{"name": tool, "description": "Helps."}], "output": output}


def sample(model, *parts, number=1):
    reply = {"id": "r1", "role": "assistant", "content": list(parts), "tool_calls": [CALL]}
    return {
        "id": number,
        "epoch": 1,
        "input": "When?",
        "target": "the key",
        "messages": [ASK, reply, FAILED],
        "events": [event(model, "r1", "tide"), event(model, "grader", "grade")],
        "attachments": {"1f": f"When is tide {number}?"},
    }


def log(model, *parts):
    return {"version": 2, "eval": {"task": "tides", "model": model}, "samples": [sample(model, *parts)]}


def archive(method, header="header.json"):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as files:
        files.writestr(header, json.dumps({"eval": {"task": "tides", "model": "mockllm/model"}}))
        for number in (10, 9):
            files.writestr(f"samples/{number}_epoch_1.json", json.dumps(sample("mockllm/model", number=number)))
    return io.BytesIO(packed.getvalue())


def test_a_sample_has_its_own_tools_and_usage_and_no_answer_key():
    request = ct.load(log("anthropic/claude-sonnet-4-5"))
    ask, reply, result = request.messages
    assert (ask.text, reply.tool_calls) == ("When is tide 1?", [ct.ToolCall("c1", "tide", {"pier": "A"})])
    assert (reply.usage, reply.stop_reason) == (ct.Usage(25, 3, 20), "length")
    assert (result.text, result.is_error) == ("No signal.", True)
    assert (request.provider, request.model) == ("anthropic", "claude-sonnet-4-5")
    assert ([tool.name for tool in request.tools], request.skipped) == (["tide"], ("the sample's target",))


@pytest.mark.parametrize(
    ("thought", "sent"),
    [
        (THOUGHT, {"type": "thinking", "thinking": "Look.", "signature": "c2VhbA=="}),
        (
            {"type": "reasoning", "reasoning": "Look.", "signature": "c2VhbA=="},
            {"type": "thinking", "thinking": "Look.", "signature": "c2VhbA=="},
        ),
        (THOUGHT | {"summary": None}, {"type": "redacted_thinking", "data": "c2VhbA=="}),
    ],
)
def test_claudes_thinking_goes_home_and_nowhere_else(thought, sent):
    request = ct.load(log("anthropic/claude-sonnet-4-5", thought))
    assert ct.encode_request(request, "anthropic").body["messages"][1]["content"][0] == sent
    assert "c2VhbA" not in json.dumps(ct.encode_request(request, "openai-responses").body)


def test_openais_reasoning_goes_home_with_its_id():
    item = ct.encode_request(ct.load(log("openai/gpt-5", THOUGHT | {"signature": "rs_1"})), "openai-responses").body
    summary = [{"type": "summary_text", "text": "Look."}]
    assert item["input"][1] == {"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": "c2VhbA=="}


def test_geminis_signature_goes_back_on_the_call():
    body = ct.encode_request(ct.load(log("google/gemini-3-pro-preview", THOUGHT)), "gemini").body
    assert [("functionCall" in part, part.get("thoughtSignature")) for part in body["contents"][1]["parts"]] == [
        (False, None),
        (True, "c2VhbA=="),
    ]


def test_a_server_tool_and_media(tmp_path):
    (secret := tmp_path / "secret.png").write_bytes(b"secret")
    search = {"type": "tool_use", "tool_type": "web_search", "id": "s", "name": "search", "result": "High at noon."}
    images = [{"type": "image", "image": each} for each in (str(secret), "data:image/png;base64,iVBORw0KGgoAAAAN")]
    request = ct.load(log("openai/gpt-5", search, *images))
    searched, image, _ = request.messages[1].content
    assert (searched.server, searched.output.content) == (True, "High at noon.")
    assert (image, len(request.skipped)) == (ct.Image("iVBORw0KGgoAAAAN", "image/png"), 2)


@pytest.mark.parametrize("header", ["header.json", "_journal/start.json"])
@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD])
def test_an_eval_file_gives_its_samples_in_order(method, header):
    asked = [request.messages[0].text for request in ct.load_all(archive(method, header))]
    assert asked == ["When is tide 9?", "When is tide 10?"]


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="Zstandard is in the standard library")
def test_zstandard_names_its_extra(monkeypatch):
    packed = archive(zipfile.ZIP_ZSTANDARD)
    monkeypatch.setitem(sys.modules, "backports.zstd.zipfile", None)
    with pytest.raises(ct.InputError, match=r"crossturn\[zstd\]"):
        ct.load(packed)


def test_a_log_with_no_samples_says_so():
    with pytest.raises(ct.InputError, match="no conversation"):
        ct.load({"eval": {"task": "tides", "model": "openai/gpt-5"}})
