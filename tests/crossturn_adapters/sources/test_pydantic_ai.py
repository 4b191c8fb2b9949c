import asyncio
import base64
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


def request(*parts, **fields):
    return {"kind": "request", "parts": list(parts), **fields}


def response(*parts, **fields):
    return {"kind": "response", "parts": list(parts), **fields}


def part(kind, content=None, **fields):
    return {"part_kind": kind, "content": content, **fields}


def model_at(provider):
    from pydantic_ai.models import infer_model
    from pydantic_ai.providers import infer_provider_class

    def connect(name):
        return infer_provider_class(name)(api_key="unused", base_url=ADDRESS)

    return infer_model(f"{'google' if provider == 'gemini' else provider}:{MODELS[provider]}", connect)


@pytest.mark.parametrize("provider", MODELS)
def test_we_send_what_pydantic_ai_sent(provider, tmp_path):
    pydantic_ai = pytest.importorskip("pydantic_ai")
    picture = pydantic_ai.BinaryContent(base64.b64decode(PNG), media_type="image/png")
    with Harbour() as harbour:
        agent = pydantic_ai.Agent(model_at(provider), instructions="Be brief.", tools=[tide])
        result = asyncio.run(agent.run(["When?", picture]))

    (path := tmp_path / "run.json").write_bytes(result.all_messages_json())
    loaded = ct.load(path)
    assert_continues_as_it_did(loaded, provider, harbour)
    assert ct.load(result) == ct.load(result.all_messages()) == loaded


def test_the_latest_instructions_follow_the_system_prompt():
    loaded = ct.load(
        [
            request(part("system-prompt", "You pilot ships."), part("user-prompt", "Hi"), instructions="It is day."),
            response(part("text", "Hello")),
            request(part("user-prompt", "Go on"), instructions="It is night."),
        ]
    )
    assert [each.text for each in loaded.messages] == ["You pilot ships.", "It is night.", "Hi", "Hello", "Go on"]
    assert loaded.skipped == ("earlier versions of the instructions: 1",)


def test_retries_and_returned_files():
    calls = [part("tool-call", tool_name="tide", tool_call_id=each, args='{"port": 1}') for each in "abc"]
    picture = {"kind": "binary", "media_type": "image/png", "data": PNG.replace("+", "-").replace("/", "_")}
    results = request(
        part("retry-prompt", [{"msg": "not a string"}], tool_name="tide", tool_call_id="a"),
        part("tool-return", "closed", tool_name="tide", tool_call_id="b", outcome="failed"),
        part("tool-return", [{"kind": "neap"}, picture], tool_name="tide", tool_call_id="c"),
        part("retry-prompt", "Answer in French.", tool_name=None),
    )
    assert ct.load([response(*calls), results]).messages[1:] == (
        ct.Message("tool", (ct.Text('[{"msg":"not a string"}]'),), "a", "tide", is_error=True),
        ct.Message("tool", (ct.Text("closed"),), "b", "tide", is_error=True),
        ct.Message("tool", (ct.Text('{"kind":"neap"}'), ct.Image(PNG, "image/png")), "c", "tide"),
        ct.Message("user", (ct.Text("Answer in French."),), injected=True),
    )


def test_a_providers_compaction_replaces_what_came_before():
    history = [
        request(part("system-prompt", "You pilot ships."), part("user-prompt", "An old question")),
        response(
            part("compaction", id="cmp_1", encrypted_content="c2VhbA"), part("text", "Yes"), provider_name="openai"
        ),
        request(part("user-prompt", "Go on")),
    ]
    sent = ct.encode_request(ct.load(history), "openai-responses", model="gpt-5").body
    assert sent["input"][0] == {"type": "compaction", "id": "cmp_1", "encrypted_content": "c2VhbA"}
    assert sent["instructions"] == "You pilot ships."
    whole = json.dumps(ct.encode_request(ct.load(history, full_history=True), "openai-responses", model="gpt-5").body)
    assert "An old question" in whole
    assert "c2VhbA" not in whole


def test_a_server_tool_goes_on_as_text_without_its_ciphertext():
    named = {"tool_name": "web_search", "tool_call_id": "s"}
    found = [{"title": "Tide tables", "encrypted_content": "c2VhbA"}]
    reply = response(
        part("builtin-tool-call", **named), part("builtin-tool-return", found, **named), provider_name="anthropic"
    )
    sent = json.dumps(ct.encode_request(ct.load([request(part("user-prompt", "Hi")), reply]), "gemini").body)
    assert "Tide tables" in sent
    assert "c2VhbA" not in sent


def test_a_cache_point_marks_the_block_before_it():
    loaded = ct.load([request(part("user-prompt", ["Tables", {"kind": "cache-point", "ttl": "1h"}, "When?"]))])
    [sent] = ct.encode_request(loaded, "anthropic", model=MODELS["anthropic"]).body["messages"]
    assert [each.get("cache_control") for each in sent["content"]] == [{"type": "ephemeral", "ttl": "1h"}, None]


def test_an_unknown_providers_signature_goes_nowhere():
    reply = response(part("thinking", "Hm", signature="c2VhbA"), part("text", "Yes"), provider_name="a-gateway")
    loaded = ct.load([request(part("user-prompt", "Hi")), reply])
    for target, model in MODELS.items():
        assert "c2VhbA" not in json.dumps(ct.encode_request(loaded, target, model=model).body)


def test_openrouters_reasoning_goes_back_in_its_own_form():
    details = {"type": "reasoning.encrypted", "format": "google-gemini-v1", "index": 0}
    thinking = part("thinking", "", signature="c2VhbA", provider_details=details)
    asked = request(part("user-prompt", "Hi"))
    loaded = ct.load([asked, response(thinking, part("text", "Yes"), provider_name="openrouter"), asked])
    sent = ct.encode_request(loaded, "openrouter", model="any").body["messages"][1]
    assert sent["reasoning_details"] == [details | {"data": "c2VhbA"}]
