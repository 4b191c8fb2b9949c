import base64
import json

import pytest

import crossturn as ct
from tests.crossturn_adapters.sources.framework_oracle import MODELS, PNG, SIGNATURE

ASKED = {"id": "1", "role": "user", "parts": [{"type": "text", "text": "When?"}]}


def sent(messages, provider):
    return ct.encode_request(ct.load(messages), provider, model=MODELS[provider]).body


def outline(messages):
    return [(each.role, each.text, [call.id for call in each.tool_calls]) for each in ct.load(messages).messages]


def test_both_forms_continue_at_anthropic_with_their_thinking():
    signed = {"anthropic": {"signature": SIGNATURE}}
    call = {"toolCallId": "a", "input": {"port": "Brest"}}
    model = [
        {"role": "user", "content": "When?"},
        {
            "role": "assistant",
            "content": [
                {"type": "reasoning", "text": "Ask.", "providerOptions": signed},
                {"type": "tool-call", "toolName": "tide", **call},
            ],
        },
        {
            "role": "tool",
            "content": [
                {
                    "type": "tool-result",
                    "toolCallId": "a",
                    "toolName": "tide",
                    "output": {"type": "json", "value": [12]},
                }
            ],
        },
    ]
    parts = [
        {"type": "step-start"},
        {"type": "reasoning", "text": "Ask.", "providerMetadata": signed},
        {"type": "tool-tide", "state": "output-available", "output": [12], **call},
    ]
    assert ct.load([ASKED, {"role": "assistant", "parts": parts}]) == ct.load(model)
    _, reply, result = sent(model, "anthropic")["messages"]
    assert reply["content"][0] == {"type": "thinking", "thinking": "Ask.", "signature": SIGNATURE}
    assert result["content"] == [{"type": "tool_result", "tool_use_id": "a", "content": "[12]"}]
    assert SIGNATURE not in json.dumps(sent(model, "gemini"))


def test_the_parts_of_one_item_are_joined_again():
    def part(kind, text, **options):
        return {"type": kind, "text": text, "providerOptions": {"openai": options}}

    content = [
        part("reasoning", "First.", itemId="rs_1", reasoningEncryptedContent=None),
        part("reasoning", "Second.", itemId="rs_1", reasoningEncryptedContent=SIGNATURE),
        part("text", "At noon.", itemId="msg_1"),
    ]
    _, reasoning, answer = sent([ASKED, {"role": "assistant", "content": content}], "openai-responses")["input"]
    assert [each["text"] for each in reasoning["summary"]] == ["First.", "Second."]
    assert (reasoning["id"], reasoning["encrypted_content"], answer["id"]) == ("rs_1", SIGNATURE, "msg_1")


def test_gemini_gets_its_calls_signature():
    call = {
        "type": "dynamic-tool",
        "toolName": "tide",
        "toolCallId": "a",
        "state": "output-available",
        "output": "noon",
    }
    call["callProviderMetadata"] = {"google": {"thoughtSignature": SIGNATURE}}
    [part] = sent([ASKED, {"role": "assistant", "parts": [call]}], "gemini")["contents"][1]["parts"]
    assert part["thoughtSignature"] == SIGNATURE


def test_each_state_of_a_tool_part():
    parts = [
        {"type": "data-progress", "data": "Asking"},
        {"type": "tool-tide", "toolCallId": "a", "state": "output-error", "rawInput": "{", "errorText": "not JSON"},
        {"type": "tool-tide", "toolCallId": "b", "state": "output-denied", "approval": {"reason": "not now"}},
        {"type": "step-start"},
        {"type": "tool-tide", "toolCallId": "c", "state": "approval-requested", "input": {}},
        {"type": "tool-tide", "toolCallId": "d", "state": "input-streaming"},
    ]
    messages = [{"role": "assistant", "parts": parts}]
    assert outline(messages) == [
        ("assistant", "", ["a", "b"]),
        ("tool", "not JSON", []),
        ("tool", "not now", []),
        ("assistant", "", ["c"]),
    ]
    assert ct.load(messages).skipped == (
        "calls that were still being streamed: 1",
        "parts for the screen: 1 data-progress",
    )


def test_version_4_steps_without_parts():
    calls = [
        {"state": "result", "step": step, "toolCallId": name, "toolName": "tide", "args": {}, "result": name}
        for step, name in ((0, "a"), (0, "b"), (1, "c"))
    ]
    assert outline([{"role": "assistant", "content": "At noon.", "toolInvocations": calls}]) == [
        ("assistant", "", ["a", "b"]),
        ("tool", "a", []),
        ("tool", "b", []),
        ("assistant", "", ["c"]),
        ("tool", "c", []),
        ("assistant", "At noon.", []),
    ]


BYTES = list(base64.b64decode(PNG))


@pytest.mark.parametrize(
    "image",
    [
        PNG,
        f"data:image/png;base64,{PNG}",
        {"type": "Buffer", "data": BYTES},
        {str(at): each for at, each in enumerate(BYTES)},
    ],
)
def test_an_image_however_it_was_stringified(image):
    messages = [{"role": "user", "content": [{"type": "image", "image": image}]}]
    assert ct.load(messages).messages[0].content == (ct.Image(PNG, "image/png"),)


def test_a_providers_request_is_not_claimed():
    body = {
        "model": "gpt-5",
        "temperature": 0.5,
        "messages": [{"role": "user", "content": [{"type": "text", "text": "Hi"}]}],
    }
    assert ct.load(body) == ct.decode_request(body, "openai-chat")
    assert ct.load([{"role": "user", "parts": [{"text": "Hi"}]}]).provider == "gemini"


def test_a_wrong_field_is_named():
    with pytest.raises(ct.InputError, match=r"\$\.messages\[0\]\.content\[0\]\.toolName"):
        ct.load({"messages": [{"role": "assistant", "content": [{"type": "tool-call", "toolCallId": "a"}]}]})


def test_openrouters_reasoning_goes_back_once():
    details = [{"type": "reasoning.text", "text": "Ask.", "signature": SIGNATURE, "format": "anthropic-claude-v1"}]
    options = {"providerOptions": {"openrouter": {"reasoning_details": details}}}
    content = [{"type": "reasoning", "text": "Ask.", **options}, {"type": "text", "text": "At noon.", **options}]
    loaded = ct.load([ASKED, {"role": "assistant", "content": content}, ASKED])
    assert ct.encode_request(loaded, "openrouter", model="any").body["messages"][1]["reasoning_details"] == details
