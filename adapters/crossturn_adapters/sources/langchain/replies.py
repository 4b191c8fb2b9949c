"""An AIMessage. A call may be in `content`, which gives its place, and in `tool_calls`, which LangChain trusts."""

from typing import Any

from crossturn import Message, Usage
from crossturn.adapter import Json, count, inner, maybe, need, objects, parse_object
from crossturn_adapters.sources._shared.content import media
from crossturn_adapters.sources._shared.issuers import issuer_by_ids
from crossturn_adapters.sources._shared.left_out import CITATIONS, LeftOut
from crossturn_adapters.sources._shared.records import first_string
from crossturn_adapters.sources._shared.replies import Reply, reasoning_details
from crossturn_adapters.sources.langchain.blocks import MEDIA, blocks_in, read_block

_CALLS = ("tool_use", "tool_call", "tool_call_chunk", "invalid_tool_call", "function_call", "functionCall")
_ITEM_IDS = "__openai_function_call_ids__"
_SIGNATURES = "__gemini_function_call_thought_signatures__"


def read_reply(fields: Json, left_out: LeftOut) -> list[Message]:
    metadata = inner(fields, "response_metadata")
    model = first_string(metadata, "model_name", "model", "model_id")
    reply = _BlockReader(fields, _issuer(fields, model), left_out)
    reply.read_all()
    return reply.messages(
        fields,
        model=model,
        id=maybe(metadata, "id", str),
        stop_reason=first_string(metadata, "stop_reason", "stopReason", "finish_reason", "finishReason"),
        usage=_usage(inner(fields, "usage_metadata")),
    )


class _BlockReader(Reply):
    def __init__(self, fields: Json, issuer: str | None, left_out: LeftOut) -> None:
        super().__init__(issuer, left_out)
        self._fields, self._extra = fields, inner(fields, "additional_kwargs")
        self._calls = {maybe(call, "id", str) or at: call for at, call in enumerate(_calls_in(fields))}
        """Those that have not been placed yet."""

    def read_all(self) -> None:
        extra = self._extra
        if isinstance(extra.get("reasoning"), dict):  # the Responses API, before its items were put in `content`
            self._read_reasoning(extra["reasoning"])
        elif self.issuer == "openrouter" and extra.get("reasoning_details"):
            self.extend(reasoning_details(extra["reasoning_details"], extra))
        elif text := first_string(extra, "reasoning_content", "reasoning"):
            self.add(self.thinking(text))
        for output in objects(extra, "tool_outputs"):
            self._read(output)
        for block in blocks_in(self._fields):
            self._read(block)
        self.add(self.text(first_string(extra, "refusal") or ""))
        if isinstance(extra.get("audio"), str):  # Gemini's speech. OpenAI's is an object
            self.add(media(self._left_out, extra["audio"], "audio/wav"))
        else:
            self.add(self.text(first_string(inner(extra, "audio"), "transcript") or ""))
        for key in list(self._calls):
            self._place_call(key, {})

    def _read(self, block: Json) -> None:
        kind = block.get("type")
        if kind == "text" and (block.get("citations") and self.format == "anthropic"):
            self.add_native(_without_stream_keys(block))
        elif kind in ("text", "refusal"):
            self._read_text(block, kind)
        elif kind in ("thinking", "reasoning", "redacted_thinking", "reasoning_content"):
            self._read_reasoning(block)
        elif kind in _CALLS:
            self._place_call(maybe(block, "call_id", str) or maybe(block, "id", str), block)
        elif kind == "server_tool_call":
            self.add_server_call(need(block, "id", str), need(block, "name", str), block.get("args"))
        elif kind == "server_tool_result":
            failed = block.get("status") == "error"
            self.add_server_result(need(block, "tool_call_id", str), None, block.get("output"), failed)
        elif kind == "executable_code":
            self.add_server_call("", "code_execution", {"code": block.get(kind)})
        elif kind == "code_execution_result":
            self.add_server_result("", "code_execution", block.get(kind))
        elif kind in MEDIA or self.format not in ("anthropic", "openai-responses"):
            self.add(read_block(block, self.issuer, self._left_out))
        else:
            self._calls.pop(maybe(block, "call_id", str) or "", None)  # a custom or built-in tool's call
            self.add_native(_without_stream_keys(block))

    def _read_text(self, block: Json, key: str) -> None:
        fields = inner(block, "extras") | block
        self._left_out.count(CITATIONS, bool(block.get("annotations")))
        own_id = maybe(self._fields, "id", str) or ""
        item_id = maybe(block, "id", str) or (own_id if own_id.startswith("msg_") else None)
        text = self.text(maybe(block, key, str) or "", _signature(fields))
        self.add(text, item_id if self.format == "openai-responses" else None, maybe(fields, "phase", str))

    def _read_reasoning(self, block: Json) -> None:
        nested = block.get("reasoning_content")  # Bedrock's
        fields = inner(block, "extras") | block | (nested if isinstance(nested, dict) else {})
        redacted = first_string(fields, "data", "redacted_content")
        summaries = [need(each, "text", str) for each in objects(block, "summary") or objects(block, "content")]
        for text in summaries or [first_string(fields, "thinking", "reasoning", "text") or ""]:
            thinking = self.thinking(text, redacted or _signature(fields), redacted=bool(redacted))
            self.add(thinking, maybe(block, "id", str))

    def _place_call(self, key: Any, block: Json) -> None:
        if (call := self._calls.pop(key, None)) is None:
            return
        call_id, fields = maybe(call, "id", str) or "", inner(block, "extras") | block
        item_id = maybe(block, "id", str) if "call_id" in block else maybe(fields, "item_id", str)
        signature = maybe(inner(self._extra, _SIGNATURES), call_id, str) or _signature(fields)
        name, namespace = maybe(call, "name", str) or "unnamed", maybe(fields, "namespace", str)
        self.add(
            self.call(call_id, name, call.get("args"), signature, namespace),
            item_id or maybe(inner(self._extra, _ITEM_IDS), call_id, str),
        )


def _calls_in(fields: Json) -> list[Json]:
    """From the best place that has any. The others are for messages that are older, or were written by hand."""
    extra = inner(fields, "additional_kwargs")
    calls = [*objects(fields, "tool_calls"), *objects(fields, "invalid_tool_calls")] or objects(extra, "tool_calls")
    calls = calls or [block for block in blocks_in(fields) if block.get("type") in _CALLS]
    calls = calls or ([extra["function_call"]] if inner(extra, "function_call") else [])
    return list(map(_standard_call, calls))


def _standard_call(call: Json) -> Json:
    fields = call | inner(call, "function") | inner(call, "functionCall")
    arguments = next((fields[key] for key in ("args", "arguments", "partial_json", "input") if fields.get(key)), None)
    return {"id": first_string(fields, "call_id", "id"), "name": maybe(fields, "name", str), "args": arguments}


def _issuer(fields: Json, model: str | None) -> str | None:
    """Earlier versions name no provider, but only Anthropic's integration has a `stop_sequence`."""
    metadata = inner(fields, "response_metadata")
    ids = (
        first_string(metadata, "id"),
        first_string(fields, "id"),
        *(first_string(block, "id") for block in blocks_in(fields)),
    )
    name = maybe(metadata, "model_provider", str)
    if name is None and "stop_sequence" in metadata and (model or "").startswith("claude-") and "@" not in str(model):
        name = "anthropic"
    return issuer_by_ids(name, ids, model)


def _without_stream_keys(block: Json) -> Json:
    wire = {key: value for key, value in block.items() if key not in ("index", "partial_json") and value is not None}
    if arguments := parse_object(maybe(block, "partial_json", str) or ""):
        wire["input"] = arguments
    return wire


def _signature(fields: Json) -> str | None:
    return first_string(fields, "signature", "thought_signature", "thoughtSignature", "encrypted_content")


def _usage(usage: Json) -> Usage | None:
    if not usage:
        return None
    cache = inner(usage, "input_token_details")
    return Usage(
        count(usage, "input_tokens"),
        count(usage, "output_tokens"),
        count(cache, "cache_read"),
        count(cache, "cache_creation"),
        count(inner(usage, "output_token_details"), "reasoning"),
    )
