"""Law 2: after an edit, the old words are nowhere in what is sent or stored."""

import json

import pytest

import crossturn as ct
from tests import samples
from tests.support import MODELS

OLD = "The vault code is 4417"
TOKENS = [{"token": word, "logprob": -0.5, "bytes": list(word.encode()), "top_logprobs": []} for word in OLD.split()]


def chat(choice=None, **fields):
    return {"choices": [{"message": {"role": "assistant", **fields}, "finish_reason": "stop", **(choice or {})}]}


def responses(**fields):
    part = {"type": "output_text", "text": OLD, "annotations": [], **fields}
    return {"status": "completed", "output": [{"type": "message", "id": "m", "role": "assistant", "content": [part]}]}


def gemini(**fields):
    return {"candidates": [{"content": {"role": "model", "parts": [{"text": OLD}]}, "finishReason": "STOP", **fields}]}


def anthropic(*blocks):
    return {"role": "assistant", "stop_reason": "end_turn", "content": list(blocks)}


QUOTE = {"type": "char_location", "cited_text": OLD, "document_index": 0, "start_char_index": 0, "end_char_index": 22}
GROUNDING = {
    "groundingChunks": [{"web": {"uri": "https://example.com", "title": "Example"}}],
    "groundingSupports": [{"segment": {"endIndex": 22, "text": OLD}, "groundingChunkIndices": [0]}],
}
BEDROCK_CITED = {"content": [{"text": OLD}], "citations": [{"title": "Notes", "sourceContent": [{"text": OLD}]}]}
RAN = {"type": "bash_code_execution_result", "stdout": OLD, "stderr": "", "return_code": 0, "content": []}
REPEATS = {
    "chat logprobs": ("openai-chat", chat({"logprobs": {"content": TOKENS}}, content=OLD)),
    "a second reasoning key": ("vllm", chat(content="Yes", reasoning=OLD, reasoning_content=OLD)),
    "reasoning details": (
        "openrouter",
        chat(content="Yes", reasoning=OLD, reasoning_details=[{"type": "reasoning.text", "text": OLD}]),
    ),
    "responses logprobs": ("openai-responses", responses(logprobs=TOKENS)),
    "output_text": ("openai-responses", responses() | {"output_text": OLD}),
    "gemini logprobs": ("gemini", gemini(logprobsResult={"chosenCandidates": [{"token": "4417"}]})),
    "grounding": ("gemini", gemini(groundingMetadata=GROUNDING)),
    "a quote": ("anthropic", anthropic({"type": "text", "text": OLD, "citations": [QUOTE]})),
    "a bedrock quote": (
        "bedrock",
        {"output": {"message": {"role": "assistant", "content": [{"citationsContent": BEDROCK_CITED}]}}},
    ),
    "a raw result": (
        "anthropic",
        anthropic(
            {"type": "server_tool_use", "id": "s", "name": "bash_code_execution", "input": {"command": "cat"}},
            {"type": "bash_code_execution_tool_result", "tool_use_id": "s", "content": RAN},
        ),
    ),
}


def edited(block):
    if isinstance(block, ct.ToolCall):
        return block.replace(output=block.output.replace(content=block.output.content.replace(OLD, "[gone]")))
    return block.replace(text=block.text.replace(OLD, "[gone]"))


def every_copy(reply, provider):
    sent = ct.encode_request([ct.user("Hi"), reply, ct.user("More")], provider, model=MODELS.get(provider, "m")).body
    written = ct.encode_response(reply, provider).body, list(ct.encode_stream(reply, provider).events)
    return json.dumps([sent, written]) + ct.dumps([reply])


@pytest.mark.parametrize("stored_first", [False, True])
@pytest.mark.parametrize("case", REPEATS)
def test_what_repeats_a_text_goes_with_it(case, stored_first):
    provider, body = REPEATS[case]
    reply = ct.decode_response(body, provider)
    if stored_first:
        (reply,) = ct.loads(ct.dumps([reply])).messages
    assert json.dumps(ct.encode_response(reply, provider).body).count("4417") == json.dumps(body).count("4417")
    after = every_copy(reply.replace(content=tuple(map(edited, reply.content))), provider)
    assert "[gone]" in after
    assert "vault" not in after
    assert '4417"' not in after


def test_arguments_that_are_edited_in_place():
    reply = ct.decode_response(samples.CHAT_REPLY, "openai-chat")
    reply.tool_calls[0].arguments["item"] = "[gone]"
    assert '\\"pears' not in every_copy(reply, "openai-chat")


def test_a_schema_that_came_in_geminis_older_dialect():
    request = ct.decode_request(samples.GEMINI_REQUEST, "gemini")
    request = request.replace(messages=(ct.user("Hi"),), tools=(request.tools[0].replace(parameters={}),))
    assert "item" not in ct.dumps(request) + json.dumps(ct.encode_request(request, "gemini").body)


def test_an_edit_elsewhere_leaves_a_blocks_repeats_in_place():
    reply = ct.decode_response(responses(logprobs=TOKENS), "openai-responses")
    longer = reply.replace(content=(*reply.content, ct.Text("More")))
    assert ct.encode_response(longer, "openai-responses").body["output"][0]["content"][0]["logprobs"] == TOKENS


@pytest.mark.parametrize(("edit", "text"), [({}, '{"n": 1}'), ({"n": True}, '{"n":true}'), ({"n": 1.0}, '{"n":1.0}')])
def test_a_models_spelling_of_arguments_lasts_until_an_edit_in_place_even_to_an_equal_value(edit, text):
    wire = {"id": "a", "type": "function", "function": {"name": "look", "arguments": '{"n": 1}'}}
    reply = ct.decode_response(chat(tool_calls=[wire]), "openai-chat")
    reply.tool_calls[0].arguments.update(edit)
    for message in (reply, ct.loads(ct.dumps([reply])).messages[0]):
        (sent,) = ct.encode_request([ct.user("Hi"), message], "openai-chat").body["messages"][1]["tool_calls"]
        assert sent["function"]["arguments"] == text
