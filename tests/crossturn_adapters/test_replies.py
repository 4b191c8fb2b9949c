"""What each format's reply means in neutral terms."""

import copy

import pytest

import crossturn as ct
from tests import samples
from tests.support import FORMATS, PNG


def reply(provider):
    return ct.decode_response(samples.REPLIES[provider], provider)


@pytest.mark.parametrize("provider", FORMATS)
def test_the_same_answer_reads_the_same(provider):
    given = copy.deepcopy(samples.REPLIES[provider])
    message = ct.decode_response(given, provider)
    usage = message.usage
    assert (message.text, message.stop_reason, message.provider) == (samples.ANSWER, "tool_calls", provider)
    assert [(call.name, call.arguments) for call in message.tool_calls] == [("look", {"item": "pears"})]
    assert (usage.input_tokens, usage.cache_read_tokens, usage.output_tokens) == (100, 80, 30)
    assert usage.reasoning_tokens == (0 if provider == "bedrock" else 20)
    assert ct.encode_response(ct.loads(ct.dumps([message])).messages[0], provider) == (samples.REPLIES[provider], [])
    assert given == samples.REPLIES[provider]


@pytest.mark.parametrize("provider", FORMATS)
def test_a_citation_spans_characters(provider):
    ((block, citation),) = (
        (block, each) for block in reply(provider).content if isinstance(block, ct.Text) for each in block.citations
    )
    assert (citation.title, citation.url) == tuple(samples.SOURCE.values())
    assert block.text[citation.start : citation.end] == (samples.ANSWER if provider == "bedrock" else "€3 a kilo.")


@pytest.mark.parametrize(
    ("provider", "outputs"),
    [
        ("anthropic", {"web_search": "1. Pear prices — https://example.com/pears", "code_execution": "3\nslow"}),
        (
            "openai-responses",
            {
                "web_search": "1. https://example.com/pears",
                "code_execution": "3",
                "file_search": "1. stock.txt — Seven crates.",
                "mcp": "1 kg",
                "tool_search": "look",
                "image_generation": "",
            },
        ),
        (
            "gemini",
            {
                "web_search": "1. Pear prices — https://example.com/pears",
                "code_execution": "3",
                "web_fetch": '{"status":"ok"}',
            },
        ),
        ("gemini-interactions", {"web_fetch": "1. https://example.com/pears"}),
        ("bedrock", {"code_execution": "3"}),
    ],
)
def test_a_server_tools_result_is_folded_into_its_call(provider, outputs):
    served = [block for block in reply(provider).content if isinstance(block, ct.ToolCall) and block.server]
    assert [(call.server_type, call.output.content) for call in served] == list(outputs.items())


@pytest.mark.parametrize(
    ("kind", "content", "expected"),
    [
        (
            "web_search",
            {"type": "web_search_tool_result_error", "error_code": "too_many_requests"},
            ("web_search", "too_many_requests", True),
        ),
        (
            "web_fetch",
            {"url": "https://example.com", "content": {"title": "Home", "source": {"type": "text", "data": "Welcome"}}},
            ("web_fetch", "1. Home — https://example.com\nWelcome", False),
        ),
        ("tool_search", {"tool_references": [{"tool_name": "look"}]}, ("tool_search", "look", False)),
        ("mcp", [{"type": "text", "text": "1 kg"}], ("mcp", "1 kg", False)),
        ("advisor", {"type": "advisor_redacted_result", "encrypted_content": "c2VjcmV0"}, ("advisor", "", False)),
    ],
)
def test_anthropics_other_results(kind, content, expected):
    (call,) = ct.decode_response(
        {"content": [{"type": f"{kind}_tool_result", "tool_use_id": "s", "content": content}]}, "anthropic"
    ).content
    assert (call.server_type, call.output.content, call.output.is_error) == expected


def test_a_generated_image_is_an_image_and_crosses_in_a_user_turn():
    message = reply("openai-responses")
    assert [block.data for block in message.content if isinstance(block, ct.Image)] == [PNG]
    last = ct.encode_request([ct.user("Draw"), message, ct.tool_result(message.tool_calls[0], "7")], "anthropic").body[
        "messages"
    ][-1]
    assert (last["role"], last["content"][1]["source"]["data"]) == ("user", PNG)


def test_a_built_in_client_tool_gets_an_output_of_its_own_shape():
    message = ct.decode_response(
        {"output": [{"type": "shell_call", "call_id": "a", "action": {"commands": ["ls"]}}]}, "openai-responses"
    )
    output = ct.encode_request([message, ct.tool_result(message.tool_calls[0], "a.txt")], "openai-responses").body[
        "input"
    ][1]
    assert (output["type"], output["output"][0]["stdout"]) == ("shell_call_output", "a.txt")


@pytest.mark.parametrize(
    ("provider", "body", "expected"),
    [
        (
            "openai-chat",
            {"choices": [{"message": {"role": "assistant", "refusal": "No."}, "finish_reason": "stop"}]},
            ("No.", "refusal"),
        ),
        (
            "openai-responses",
            {
                "status": "completed",
                "output": [
                    {"type": "message", "role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]}
                ],
            },
            ("No.", "refusal"),
        ),
        (
            "openai-responses",
            {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}, "output": []},
            ("", "length"),
        ),
        ("anthropic", {"content": [], "stop_reason": "refusal"}, ("", "refusal")),
        ("gemini", {"promptFeedback": {"blockReason": "SAFETY"}}, ("", "content_filter")),
        (
            "openai-chat",
            {
                "choices": [
                    {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"} for text in "AB"
                ]
            },
            ("A", "stop"),
        ),
    ],
)
def test_refusals_and_other_endings(provider, body, expected):
    message = ct.decode_response(body, provider)
    assert (message.text, message.stop_reason) == expected
    assert ct.encode_response(message, provider).body.items() >= body.items()


@pytest.mark.parametrize("provider", FORMATS)
def test_an_error_body_raises(provider):
    with pytest.raises(ct.ProviderError, match="Too long") as caught:
        ct.decode_response(body := ct.get_provider(provider).write_error(400, "Too long"), provider)
    assert (caught.value.body, bool(caught.value.code)) == (body, True)


def test_the_old_function_calling_form():
    made = {"role": "assistant", "content": None, "function_call": {"name": "look", "arguments": "{}"}}
    body = {
        "functions": [{"name": "look"}],
        "messages": [{"role": "user", "content": "Hi"}, made, {"role": "function", "name": "look", "content": "7"}],
    }
    assert ct.translate(body, "openai-chat", "openai-chat").body == body
    request = ct.decode_request(ct.translate(body, "openai-chat", "anthropic").body, "anthropic")
    assert (request.tools[0].name, request.messages[2].role, request.messages[2].text) == ("look", "tool", "7")
