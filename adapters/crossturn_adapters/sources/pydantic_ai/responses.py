"""A ModelResponse, which is one reply."""

from crossturn import Message, Usage
from crossturn.adapter import Json, count, inner, maybe, need, strings
from crossturn_adapters.sources._shared.issuers import issuer_by_ids
from crossturn_adapters.sources._shared.left_out import CITATIONS, UNKNOWN_PARTS, LeftOut
from crossturn_adapters.sources._shared.replies import Reply, reasoning_details
from crossturn_adapters.sources.pydantic_ai.requests import FAILED, read_file, spoken

# The `id` of thinking whose text was withheld.
_REDACTED = ("redacted_thinking", "redacted_content")


def read_response(wire: Json, parts: list[Json], left_out: LeftOut) -> list[Message]:
    model = maybe(wire, "model_name", str)
    reply_id = maybe(wire, "provider_response_id", str) or maybe(wire, "vendor_id", str)
    reply = Reply(_issuer(wire, parts, reply_id, model), left_out)
    passed_on = None  # earlier versions kept the signature of a Gemini part on the thinking before it
    for part in parts:
        details, item_id = inner(part, "provider_details"), maybe(part, "id", str)
        signature, passed_on = maybe(details, "thought_signature", str) or passed_on, None
        match kind := part["part_kind"]:
            case "text":
                left_out.count(CITATIONS, bool(part.get("citations")))
                reply.add(reply.text(need(part, "content", str), signature), item_id, maybe(details, "phase", str))
            case "thinking" if reply.issuer == "openrouter" and "type" in details:
                _add_reasoning_detail(reply, part, details)
            case "thinking":
                text = need(part, "content", str) or "\n\n".join(strings(details, "raw_content"))
                if reply.format == "gemini":
                    passed_on = maybe(part, "signature", str)
                else:
                    signature = maybe(part, "signature", str)
                reply.add(reply.thinking(text, signature, redacted=item_id in _REDACTED), item_id)
            case "tool-call":
                name, namespace = need(part, "tool_name", str), maybe(details, "namespace", str)
                reply.add(reply.call(_call_id(part), name, part.get("args"), signature, namespace), item_id)
            case "builtin-tool-call":
                reply.add_server_call(_call_id(part), need(part, "tool_name", str), part.get("args"))
            case "builtin-tool-return":
                name, failed = need(part, "tool_name", str), part.get("outcome") in FAILED
                reply.add_server_result(_call_id(part), name, part.get("content"), failed)
            case "file":
                reply.add(read_file(need(part, "content", dict), left_out))
            case "speech":
                reply.add(spoken(part, left_out))
            case "compaction":
                _add_compaction(reply, part)
            case _:
                left_out.kind(kind, UNKNOWN_PARTS)
    stop_reason = maybe(wire, "finish_reason", str)
    return reply.messages(wire, model=model, id=reply_id, stop_reason=stop_reason, usage=_usage(inner(wire, "usage")))


def _issuer(wire: Json, parts: list[Json], reply_id: str | None, model: str | None) -> str | None:
    names = (maybe(each, "provider_name", str) for each in (wire, *parts))
    name = next(filter(None, names), "").removeprefix("gateway/")
    ids = [reply_id, *(maybe(part, "id", str) for part in parts)]
    return issuer_by_ids(name, ids, model)


def _call_id(part: Json) -> str:
    return maybe(part, "tool_call_id", str) or ""


def _add_reasoning_detail(reply: Reply, part: Json, details: Json) -> None:
    kind = need(details, "type", str)
    text_key = "summary" if kind == "reasoning.summary" else "text"
    signature_key = "data" if kind == "reasoning.encrypted" else "signature"
    fields = {"id": part.get("id"), text_key: part.get("content"), signature_key: part.get("signature")}
    detail = details | {key: value for key, value in fields.items() if value}
    reply.extend(reasoning_details([detail], part))


def _add_compaction(reply: Reply, part: Json) -> None:
    sealed = part.get("encrypted_content") or inner(part, "provider_details").get("encrypted_content")
    if reply.format in ("anthropic", "openai-responses"):
        fields = {"id": part.get("id"), "content": part.get("content"), "encrypted_content": sealed}
        reply.add_native({"type": "compaction", **{key: value for key, value in fields.items() if value}})
    else:
        reply.add(reply.text(maybe(part, "content", str) or ""))


def _usage(usage: Json) -> Usage | None:
    if not usage:
        return None
    return Usage(
        count(usage, "input_tokens") or count(usage, "request_tokens"),
        count(usage, "output_tokens") or count(usage, "response_tokens"),
        count(usage, "cache_read_tokens"),
        count(usage, "cache_write_tokens"),
        count(usage, "output_reasoning_tokens") or count(inner(usage, "details"), "reasoning_tokens"),
    )
