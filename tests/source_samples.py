"""A made-up file for each source, of any length. Every round is a question, a signed call, its result and an answer."""

import json

from tests import samples
from tests.support import LOOK, MODELS, PNG, SIGNATURE

CLAUDE = MODELS["anthropic"]
ITEM = {"item": "pear"}
PICTURE = f"data:image/png;base64,{PNG}"
FUNCTION = {"name": LOOK.name, "description": LOOK.description, "parameters": LOOK.parameters}
DETAILS = [{"type": "reasoning.text", "text": "Hm.", "signature": SIGNATURE}]


def text(words, kind="text", **fields):
    return {"type": kind, "text": words, **fields}


def repeated(one_round, rounds):
    return [each for number in range(rounds) for each in one_round(number, f"call_{number}")]


def chained(records, id_key, parent_key):
    return [{id_key: str(at), parent_key: str(at - 1) if at else None} | each for at, each in enumerate(records)]


def claude_turns(number, call_id):
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": SIGNATURE}
    head = {"role": "assistant", "model": CLAUDE, "usage": {"input_tokens": 9, "output_tokens": 2}}
    call = {"type": "tool_use", "id": call_id, "name": "look", "input": ITEM}
    return [
        {"role": "user", "content": f"Question {number}"},
        head | {"id": f"msg_{number}a", "content": [thinking, call], "stop_reason": "tool_use"},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call_id, "content": "seven"}]},
        head | {"id": f"msg_{number}b", "content": [text("Seven.")], "stop_reason": "end_turn"},
    ]


def claude_code(rounds):
    kept = {"preservedSegment": {"headUuid": "0", "tailUuid": "0"}}
    records = [
        {"type": "user", "message": {"role": "user", "content": "Begin."}},
        {"type": "system", "subtype": "compact_boundary", "compactMetadata": kept},
        {"type": "user", "isCompactSummary": True, "message": {"role": "user", "content": "A summary."}},
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Hurry."}},
        *({"type": each["role"], "sessionId": "s", "message": each} for each in repeated(claude_turns, rounds)),
    ]
    return chained(records, "uuid", "parentUuid")


def codex(rounds):
    def record(kind, **payload):
        return {"type": kind, "payload": payload}

    def one_round(number, call_id):
        asked = [text(f"Question {number}", "input_text"), {"type": "input_image", "image_url": PICTURE}]
        items = [
            {"type": "message", "role": "user", "content": asked},
            {"type": "reasoning", "id": f"rs_{number}", "summary": [], "encrypted_content": SIGNATURE},
            {"type": "function_call", "call_id": call_id, "name": "look", "arguments": json.dumps(ITEM)},
            {"type": "function_call_output", "call_id": call_id, "output": "seven"},
            {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": [text("Seven.", "output_text")]},
            {"type": "message", "role": "user", "content": "Never mind."},
        ]
        tokens = {"total_token_usage": {"input_tokens": number}, "last_token_usage": {"input_tokens": 9}}
        return [
            record("turn_context", model="gpt-5"),
            *(record("response_item", **item) for item in items),
            record("event_msg", type="token_count", info=tokens),
            record("event_msg", type="thread_rolled_back", num_turns=1),
        ]

    return [
        record("session_meta", model_provider="openai", base_instructions={"text": "Be brief."}),
        record("response_item", type="additional_tools", tools=[{"type": "function", **FUNCTION}]),
        record("compacted", message="A summary.", replacement_history=[{"role": "user", "content": "A summary."}]),
        *repeated(one_round, rounds),
    ]


def gemini_cli(rounds):
    def one_round(number, call_id):
        result = [{"functionResponse": {"id": call_id, "name": "look", "response": {"output": "seven"}}}]
        call = {"id": call_id, "name": "look", "args": ITEM, "result": result}
        signed = [{"functionCall": {"name": "look", "args": ITEM}, "thoughtSignature": SIGNATURE}]
        head = {"type": "gemini", "model": MODELS["gemini"], "tokens": {"input": 9, "output": 2}}
        return [
            {"id": f"{number}a", "type": "user", "content": [{"text": f"Question {number}"}]},
            head | {"id": f"{number}b", "toolCalls": [call], "thoughts": [{"subject": "Plan", "description": "Hm."}]},
            {"$patch": {"updates": [{"id": f"{number}b", "content": signed, "toolCalls": [call]}], "removeIds": ["x"]}},
            head | {"id": f"{number}c", "content": "Seven."},
            {"id": f"{number}d", "type": "info", "content": "An update is ready."},
            {"$rewindTo": f"{number}d"},
        ]

    return [{"sessionId": "s", "projectHash": "p"}, {"$set": {"messages": []}}, *repeated(one_round, rounds)]


def pi(rounds):
    def message(role, content, **fields):
        return {"type": "message", "message": {"role": role, "content": content, **fields}}

    def one_round(number, call_id):
        item = json.dumps({"id": f"rs_{number}", "encrypted_content": SIGNATURE})
        acts = [
            {"type": "thinking", "thinking": "Hm.", "thinkingSignature": item},
            {"type": "toolCall", "id": f"{call_id}|fc_{number}", "name": "look", "arguments": ITEM},
        ]
        thinking = {"type": "thinking", "thinking": "Hm.", "thinkingSignature": json.dumps(DETAILS)}
        return [
            message("user", [text(f"Question {number}"), {"type": "image", "data": PNG, "mimeType": "image/png"}]),
            message("assistant", acts, provider="openai", api="openai-responses", model="gpt-5", usage={"input": 9}),
            message("toolResult", "seven", toolCallId=call_id, toolName="look"),
            message("assistant", [thinking, text("Seven.")], provider="openrouter", model="m", stopReason="stop"),
        ]

    entries = [
        message("system", "Be brief.", sections={"rules": "Be kind."}, toolsAdded=[FUNCTION]),
        message("bashExecution", None, command="ls", output="a.txt", exitCode=1),
        {"type": "compaction", "summary": "A summary.", "firstKeptEntryId": "1"},
        {"type": "context_edit", "targetId": "2", "replacement": {"content": "Less."}},
        *repeated(one_round, rounds),
    ]
    return [{"type": "session", "version": 3, "id": "s"}, *chained(entries, "id", "parentId")]


def opencode(rounds):
    def one_round(number, call_id):
        state = {"status": "completed", "input": ITEM, "output": "seven"}
        parts = [
            text("Hm.", "reasoning", metadata={"anthropic": {"signature": SIGNATURE}}),
            {"type": "tool", "tool": "look", "callID": call_id, "state": state},
            {"type": "step-finish", "reason": "tool-calls", "tokens": {"input": 9, "cache": {"read": 1}}},
            {"type": "step-start"},
            text("Seven."),
        ]
        asked = [text(f"Question {number}"), {"type": "file", "mime": "image/png", "url": PICTURE}]
        return [
            {"info": {"id": f"u{number}", "role": "user", "system": "Be brief."}, "parts": asked},
            {"info": {"role": "assistant", "providerID": "anthropic", "modelID": CLAUDE}, "parts": parts},
        ]

    summary = {"role": "assistant", "summary": True, "finish": "stop", "parentID": "c"}
    messages = [
        {"info": {"id": "c", "role": "user"}, "parts": [{"type": "compaction", "tail_start_id": "b"}]},
        {"info": summary, "parts": [text("A summary.")]},
        *repeated(one_round, rounds),
        {"info": {"id": "undone", "role": "user"}, "parts": [text("Never mind.")]},
    ]
    return {"info": {"id": "s", "revert": {"messageID": "undone"}}, "messages": messages}


def atif(rounds):
    def one_round(number, call_id):
        picture = {"type": "image", "source": {"media_type": "image/png", "path": PICTURE}}
        call = {"tool_call_id": call_id, "function_name": "look", "arguments": ITEM}
        seen = {"results": [{"source_call_id": call_id, "content": "seven"}]}
        return [
            {"source": "user", "message": [text(f"Question {number}"), picture]},
            {"source": "agent", "reasoning_content": "Hm.", "tool_calls": [call], "observation": seen},
            {"source": "agent", "message": "Seven.", "metrics": {"prompt_tokens": 9}},
        ]

    agent = {"model_name": "openai/gpt-5", "tool_definitions": [{"type": "function", "function": FUNCTION}]}
    compaction = {"source": "system", "extra": {"context_management": {"boundary": "replace"}}}
    return {"schema_version": "ATIF-v1.8", "agent": agent, "steps": [compaction, *repeated(one_round, rounds)]}


def inspect(rounds):
    def one_round(number, call_id):
        thought = {"type": "reasoning", "reasoning": SIGNATURE, "summary": "Hm.", "redacted": True}
        search = {"type": "tool_use", "tool_type": "web_search", "id": f"s{number}", "arguments": "{}", "result": "7"}
        call = {"id": call_id, "function": "look", "arguments": ITEM}
        return [
            {"role": "user", "content": [text(f"Question {number}"), {"type": "image", "image": "attachment://1f"}]},
            {"role": "assistant", "id": f"r{number}", "content": [thought], "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call_id, "function": "look", "content": "seven"},
            {"role": "assistant", "content": [search, text("Seven.")]},
        ]

    def event(number, _):
        output = {"choices": [{"message": {"id": f"r{number}"}, "stop_reason": "stop"}], "usage": {"input_tokens": 9}}
        return [{"event": "model", "model": "google/gemini-3-flash-preview", "tools": [FUNCTION], "output": output}]

    sample = {"id": 1, "epoch": 1, "input": "", "target": "7", "attachments": {"1f": PICTURE}}
    sample |= {"messages": repeated(one_round, rounds), "events": repeated(event, rounds)}
    return {"eval": {"task": "count", "model": f"anthropic/{CLAUDE}"}, "samples": [sample]}


def otel(rounds):
    """The provider keeps the history, so each span has only what is new."""

    def span(number, _):
        result = {"type": "tool_call_response", "id": f"call_{number - 1}", "response": {"count": 7}}
        asked = [{"type": "text", "content": "Question"}, {"type": "blob", "modality": "image", "content": PNG}]
        call = {"type": "tool_call", "id": f"call_{number}", "name": "look", "arguments": ITEM}
        values = {
            "provider.name": "openai",
            "request.model": "gpt-5",
            "system_instructions": "Be brief.",
            "tool.definitions": json.dumps([FUNCTION]),
            "input.messages": json.dumps([{"role": "user", "parts": [result] if number else asked}]),
            "output.messages": json.dumps([{"role": "assistant", "parts": [{"type": "reasoning"}, call]}]),
        }
        attributes = [{"key": f"gen_ai.{key}", "value": {"stringValue": value}} for key, value in values.items()]
        attributes.append({"key": "gen_ai.usage.input_tokens", "value": {"intValue": "9"}})
        return [{"traceId": "1", "startTimeUnixNano": str(number), "attributes": attributes}]

    return {"resourceSpans": [{"scopeSpans": [{"spans": repeated(span, rounds)}]}]}


def hf_messages(rounds):
    def one_round(number, _):
        return [
            {"role": "user", "content": [{"type": "image"}, text(f"Question {number}")]},
            {"role": "assistant", "thinking": "Hm.", "tool_calls": [{"function": {"name": "look", "arguments": ITEM}}]},
            {"role": "tool", "name": "look", "content": {"count": 7}},
            {"role": "assistant", "content": "Seven.", "tool_calls": None},
        ]

    return {"messages": repeated(one_round, rounds), "tools": [FUNCTION], "images": [{"bytes": PNG}] * rounds}


def sharegpt(rounds):
    def one_round(number, _):
        return [
            {"from": "human", "value": f"Question {number}"},
            {"from": "function_call", "value": json.dumps([{"name": "look", "arguments": ITEM}] * 2)},
            {"from": "observation", "value": '["seven", "seven"]'},
            {"from": "gpt", "value": "Seven."},
        ]

    return {"conversations": repeated(one_round, rounds), "system": "Be brief.", "tools": json.dumps([FUNCTION])}


def langchain(rounds):
    def one_round(number, call_id):
        picture = {"type": "image_url", "image_url": {"url": PICTURE}, "cache_control": {"type": "ephemeral"}}
        acts = {
            "content": claude_turns(number, call_id)[1]["content"],
            "tool_calls": [{"id": call_id, "name": "look", "args": ITEM}],
            "response_metadata": {"model_provider": "anthropic", "model": CLAUDE, "stop_reason": "tool_use"},
            "usage_metadata": {"input_tokens": 9, "input_token_details": {"cache_read": 1}},
        }
        items = [samples.RESPONSES_REPLY["output"][0], {"type": "web_search_call", "id": f"ws_{number}"}]
        answer = {"content": [*items, text("Seven.", id="msg_1")], "response_metadata": {"model_provider": "openai"}}
        return [
            {"type": "human", "content": [f"Question {number}", picture]},
            {"lc": 1, "id": ["langchain", "AIMessage"], "kwargs": acts},
            {"type": "tool", "data": {"content": "seven", "tool_call_id": call_id, "additional_kwargs": {}}},
            {"type": "ai", **answer},
        ]

    return {"messages": repeated(one_round, rounds), "step": 3}


def pydantic_ai(rounds):
    def one_round(number, call_id):
        asked = [f"Question {number}", {"kind": "binary", "media_type": "image/png", "data": PNG}]
        head = {"kind": "response", "provider_name": "anthropic", "model_name": CLAUDE, "usage": {"input_tokens": 9}}
        call = {"tool_name": "look", "tool_call_id": call_id}
        search = {"tool_name": "web_search", "tool_call_id": f"s{number}"}
        acts = [
            {"part_kind": "thinking", "content": "Hm.", "signature": SIGNATURE},
            {"part_kind": "tool-call", "args": json.dumps(ITEM), **call},
        ]
        answer = [
            {"part_kind": "builtin-tool-call", "args": ITEM, **search},
            {"part_kind": "builtin-tool-return", "content": [{"title": "Pears"}], **search},
            {"part_kind": "text", "content": "Seven."},
        ]
        return [
            {"kind": "request", "instructions": "Be brief.", "parts": [{"part_kind": "user-prompt", "content": asked}]},
            head | {"parts": acts},
            {"kind": "request", "parts": [{"part_kind": "tool-return", "content": {"count": 7}, **call}]},
            head | {"parts": answer},
        ]

    summary = {"part_kind": "compaction", "content": "A summary."}
    return [{"kind": "response", "provider_name": "anthropic", "parts": [summary]}, *repeated(one_round, rounds)]


def ai_sdk(rounds):
    def one_round(number, call_id):
        picture = {"type": "file", "mediaType": "image/png", "data": {"type": "Buffer", "data": [137, 80, 78, 71]}}
        thought = text("Hm.", "reasoning", providerOptions={"anthropic": {"signature": SIGNATURE}})
        call = {"toolCallId": call_id, "toolName": "look"}
        shown = [
            text("Hm.", "reasoning", providerMetadata={"openrouter": {"reasoning_details": DETAILS}}),
            {"type": "tool-look", "toolCallId": f"ui_{number}", "state": "output-available", "input": {}, "output": 7},
            {"type": "step-start"},
            text("Seven."),
        ]
        return [
            {"role": "user", "content": [text(f"Question {number}"), picture]},
            {"role": "assistant", "content": [thought, {"type": "tool-call", "input": ITEM, **call}]},
            {"role": "tool", "content": [{"type": "tool-result", "output": {"type": "json", "value": 7}, **call}]},
            {"role": "assistant", "parts": shown},
        ]

    return repeated(one_round, rounds)


def exchanges(rounds):
    """URLs, requests and replies of one conversation. The provider keeps the history, so each has only what is new."""
    for number in range(rounds):
        request = {"model": "gpt-5", "instructions": "Be brief.", "input": f"Question {number}"}
        request |= {"previous_response_id": f"resp_{number - 1}"} if number else {}
        answer = {"type": "message", "role": "assistant", "content": [text("Seven.", "output_text")]}
        reply = {"id": f"resp_{number}", "object": "response", "status": "completed", "output": [answer]}
        yield "https://api.openai.com/v1/responses", request, reply


def vcr(rounds):
    return {
        "interactions": [
            {"request": {"uri": url, "parsed_body": body}, "response": {"status": {"code": 200}, "parsed_body": reply}}
            for url, body, reply in exchanges(rounds)
        ]
    }


def har(rounds):
    entries = [
        {
            "request": {"url": url, "postData": {"text": json.dumps(body)}},
            "response": {"status": 200, "content": {"text": json.dumps(reply)}},
        }
        for url, body, reply in exchanges(rounds)
    ]
    return {"log": {"entries": entries}}


_AGENTS = (claude_code, codex, gemini_cli, pi, opencode)
_OTHERS = (atif, inspect, otel, hf_messages, sharegpt, langchain, pydantic_ai, ai_sdk, vcr, har)
SOURCES = {make.__name__.replace("_", "-"): make for make in (*_AGENTS, *_OTHERS)}


def as_text(document):
    """A list is saved as JSON lines."""
    return "".join(f"{json.dumps(each)}\n" for each in (document if isinstance(document, list) else [document]))
