"""Seeded conversations, written as each provider's users would have them and not as crossturn would write them."""

import base64
import json
import random

import crossturn as ct
from tests.support import MODELS

WORDS = [
    "the",
    "of",
    "order",
    "stock",
    "pears",
    "tariff",
    "report",
    "quickly",
    "seven",
    "between",
    "invoice",
    "return",
    "value",
    "index",
    "café",
    "naïve",
    "東京",
    "→",
]
TOOLS = tuple(
    ct.Tool(
        name,
        f"Use this to {name.replace('_', ' ')}.",
        {"type": "object", "properties": properties, "required": [*properties][:1]},
    )
    for name, properties in {
        "search_orders": {"query": {"type": "string"}, "limit": {"type": "integer"}},
        "read_file": {"path": {"type": "string", "description": "Relative to the project."}},
        "run_query": {"query": {"type": "string"}, "columns": {"type": "array", "items": {"type": "string"}}},
    }.items()
)


def prose(rng, least, most):
    words = WORDS if rng.random() < 0.3 else WORDS[:-4]
    return " ".join(rng.choices(words, k=rng.randint(least, most)))


def agent_tools(seed):
    """Forty tools as MCP servers declare them: long descriptions, nested objects, references and nullable fields."""
    rng = random.Random(seed)

    def field(depth):
        text = {"description": prose(rng, 5, 30)}
        kinds = [
            {"type": "string", "maxLength": 200},
            {"type": "string", "enum": rng.sample(WORDS, 4)},
            {"type": "integer", "minimum": 0, "default": 10},
            {"anyOf": [{"type": "string", "format": "uri"}, {"type": "null"}], "default": None},
            {"type": "array", "items": {"$ref": "#/$defs/Filter"}},
        ]
        return text | (record(depth - 1) if depth and rng.random() < 0.15 else rng.choice(kinds))

    def record(depth):
        properties = {f"{rng.choice(WORDS[:-4])}_{index}": field(depth) for index in range(rng.randint(3, 9))}
        return {"type": "object", "properties": properties, "required": [*properties][:2]}

    shared = {"$defs": {"Filter": {"type": "object", "properties": {"key": {"type": "string"}, "value": {"const": 1}}}}}
    names = ["read_file", *(f"tool_{number}" for number in range(39))]
    return tuple(ct.Tool(name, prose(rng, 30, 150), record(2) | shared) for name in names)


def conversation(length, seed, image_bytes=0):
    """A system prompt, then rounds of a question, one or two steps of calls, and an answer."""
    rng = random.Random(seed)
    messages = [ct.system(prose(rng, 30, 90))]
    while len(messages) < length:
        images = []
        if image_bytes > 0:
            images.append(ct.Image(base64.b64encode(rng.randbytes(2_000_000)).decode(), "image/png"))
            image_bytes -= 2_000_000
        messages.append(ct.user(prose(rng, 5, 60), images))
        for _ in range(rng.choice((1, 1, 2))):
            calls = [
                ct.ToolCall(
                    f"call_{rng.getrandbits(90):x}",
                    rng.choice(TOOLS).name,
                    {"query": prose(rng, 1, 8), "limit": rng.randint(1, 50)},
                )
                for _ in range(rng.choice((1, 1, 1, 2)))
            ]
            messages.append(ct.assistant([prose(rng, 3, 25)] * (rng.random() < 0.5), calls))
            messages += [ct.tool_result(call, prose(rng, 10, 200)) for call in calls]
        messages.append(ct.assistant(prose(rng, 10, 120)))
    messages = messages[: length - 1]
    while messages[-1].role == "tool" or messages[-1].tool_calls:
        messages.pop()
    while len(messages) < length or messages[-1].role != "user":
        messages.append((ct.assistant if messages[-1].role == "user" else ct.user)(prose(rng, 5, 40)))
    return ct.Request(tuple(messages), TOOLS, ct.Options(max_tokens=1024))


def body(request, provider):
    wire = ct.encode_request(request, provider, model=MODELS[provider]).body
    for number, entry in enumerate(wire[ct.get_provider(provider).messages_key]):
        for call in entry.get("tool_calls", ()):
            call["function"]["arguments"] = json.dumps(json.loads(call["function"]["arguments"]))
        if provider == "anthropic" and entry["role"] == "assistant" and isinstance(entry["content"], str):
            entry["content"] = [{"type": "text", "text": entry["content"]}]
        if entry.get("type") == "function_call":
            entry |= {"id": f"fc_{number:048}", "status": "completed"}
        if entry.get("type") == "message":
            part = {"type": "output_text", "text": entry["content"], "annotations": []}
            entry |= {"id": f"msg_{number:048}", "status": "completed", "content": [part]}
    return json.loads(json.dumps(wire))


def stream(provider, deltas, seed):
    """The events of a reply that is half text deltas and half argument deltas."""
    rng = random.Random(seed)
    words = [rng.choice(WORDS) + " " for _ in range(deltas // 2)]
    text, call = ct.Text("".join(words)), ct.ToolCall("call_1", "search_orders", {"query": "".join(words)})
    fragments = ['{"query":"', *words[:-2], "".join(words[-2:]) + '"}']
    events = [
        ct.BlockStart(0, ct.Text("")),
        *(ct.TextDelta(0, word) for word in words),
        ct.BlockEnd(0, text),
        ct.BlockStart(1, ct.ToolCall(call.id, call.name)),
        *(ct.ArgumentsDelta(1, fragment) for fragment in fragments),
        ct.BlockEnd(1, call),
        ct.Finish(ct.assistant(text, call)),
    ]
    return list(ct.encode_stream(events, provider, model=MODELS[provider]).events)
