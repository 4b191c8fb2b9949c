"""A real framework talks to the fake provider, and what it sent is compared with what we send for its history."""

import json

import crossturn as ct
from crossturn.testing import FakeProvider

ADDRESS = "http://127.0.0.1"
MODELS = {
    "anthropic": "claude-sonnet-4-5",
    "openai-responses": "gpt-5.4",
    "openai-chat": "gpt-4.1",
    "gemini": "gemini-3-pro-preview",
}
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4//8/AAX+Av4N70a4AAAAAElFTkSuQmCC"
SIGNATURE = "c2lnbmVkIGJ5IHRoZSBpc3N1ZXI="
USAGE = ct.Usage(30, 4)

REPLIES = {
    "anthropic": {
        "type": "message",
        "role": "assistant",
        "stop_reason": "tool_use",
        "content": [
            {"type": "thinking", "thinking": "Ask the harbour.", "signature": SIGNATURE},
            {"type": "redacted_thinking", "data": "c2VhbGVk"},
            {"type": "text", "text": "One moment."},
            {"type": "tool_use", "id": "toolu_1", "name": "tide", "input": {"port": "Brest"}},
        ],
    },
    "openai-responses": {
        "object": "response",
        "status": "completed",
        "output": [
            {
                "type": "reasoning",
                "id": "rs_1",
                "summary": [{"type": "summary_text", "text": each} for each in ("Ask the harbour.", "Then answer.")],
                "encrypted_content": SIGNATURE,
            },
            {
                "type": "message",
                "id": "msg_1",
                "role": "assistant",
                "status": "completed",
                "phase": "commentary",
                "content": [{"type": "output_text", "text": "One moment.", "annotations": []}],
            },
            {
                "type": "function_call",
                "id": "fc_1",
                "status": "completed",
                "call_id": "call_1",
                "name": "tide",
                "arguments": '{"port":"Brest"}',
            },
        ],
    },
    "gemini": {
        "candidates": [
            {
                "finishReason": "STOP",
                "content": {
                    "role": "model",
                    "parts": [
                        {"text": "One moment."},
                        {"functionCall": {"name": "tide", "args": {"port": "Brest"}}, "thoughtSignature": SIGNATURE},
                    ],
                },
            }
        ]
    },
}


def tide(port: str) -> str:
    """The next high tide."""
    return f"noon at {port}"


class Harbour(FakeProvider):
    """Thinks and calls `tide`, and then answers."""

    def __init__(self):
        super().__init__(self.first_reply, ct.assistant("At noon.").replace(usage=USAGE))

    def answer(self, asked, request):
        self.asked = asked
        return super().answer(asked, request)

    def first_reply(self, request):
        provider = self.asked.provider
        if provider.format not in REPLIES:
            return ct.assistant("One moment.", ct.ToolCall("call_1", "tide", {"port": "Brest"}))
        return ct.decode_response(REPLIES[provider.format], provider).replace(usage=USAGE)


def history(body, provider):
    """All that a body's messages say, with their signatures and item ids, and without their spelling."""
    said = []
    for message in ct.decode_request(body, provider).messages:
        for block in message.content:
            if isinstance(block, ct.ToolCall):
                said.append((message.role, block.name, block.arguments, block.signature))
            elif isinstance(block, ct.Image):
                said.append((message.role, block.mime_type, block.data))
            else:
                # Gemini's results are objects, in which each framework puts a text under a key of its own.
                is_wrapped = message.role == "tool" and block.text.startswith("{")
                text = next(iter(json.loads(block.text).values())) if is_wrapped else block.text
                said.append((message.role, type(block), text, block.signature))
    return said, [
        (item["id"], item.get("phase"), item.get("summary")) for item in body.get("input", ()) if "id" in item
    ]


def assert_continues_as_it_did(loaded, provider, harbour):
    *asked, answer = loaded.messages
    assert (answer.text, loaded.provider, loaded.model) == ("At noon.", provider, MODELS[provider])
    assert answer.usage == USAGE
    ours = ct.encode_request(loaded.replace(messages=tuple(asked)), provider, strict=True).body
    ours, theirs = history(ours, provider), history(harbour.asked.body, provider)
    assert ours == theirs, f"{ours} is not {theirs}"
    for target, model in MODELS.items():
        body = ct.encode_request(loaded, target, model=model).body
        assert (SIGNATURE in json.dumps(body)) == (target == provider != "openai-chat")
