"""An assistant message, which spreads over several keys what other formats keep in one list."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from crossturn import Content, Message, ServerToolOutput, Text, Thinking, ToolCall
from crossturn.adapter import (
    Json,
    Reader,
    arguments_text,
    hint,
    inner,
    maybe,
    mismatch,
    need,
    objects,
    restore,
    search_lines,
    unfold,
)
from crossturn_adapters._shared.openai import citation_wire, nested, read_citation
from crossturn_adapters._shared.turns import message_of
from crossturn_adapters.openai_chat.dialect import Dialect
from crossturn_adapters.openai_chat.parts import read_part, write_part

LEGACY_ID = "function_call_"
"""Begins the id given to a call in the old `function_call` form, which has none."""

_PLAIN_KEYS = frozenset({"role", "content", "tool_calls"})
_CALL_KEYS = frozenset({"id", "type", "function", "index"})
_SAYING_KEYS = frozenset({"tool_calls", "function_call", "refusal", "audio"})
_DETAIL_TEXT = {"reasoning.text": "text", "reasoning.summary": "summary"}


def read_assistant(provider: Dialect, reader: Reader, wire: Json, is_reply: bool = False) -> Message:
    content, plain = wire.get("content"), wire.keys() <= _PLAIN_KEYS
    calls = [_read_call(reader, each) for each in objects(wire, "tool_calls")] if "tool_calls" in wire else []
    if content is None or type(content) is str:
        message = Message("assistant", (Text(content), *calls) if content else tuple(calls), provider=reader.issuer)
        if plain and (content or calls) and not reader.exact:
            return message
    elif type(content) in (list, tuple):
        message = message_of(
            reader, "assistant", [*(read_part(provider, reader, each) for each in objects(wire, "content")), *calls]
        )
        message = reader.hinted(message, list=True) if content else message
    else:
        raise mismatch(wire, "content", "a string, a list or null")
    if not plain:
        before = [*_read_reasoning(reader, wire), *(_read_executed(reader, wire) if is_reply else ())]
        blocks = (*before, *_cited(reader, wire, message.content), *_read_trailing(reader, wire))
        message = replace(message, content=blocks)
    if wire.get("prefix") is True:  # Mistral's way to ask that the turn be continued
        message = reader.hinted(message, prefill=True)
    if not message.content and content is not None and not is_reply:
        message = reader.hinted(message, empty=True)
    return reader.keep(message, wire, write_assistant(provider, message, is_reply))


def write_assistant(provider: Dialect, message: Message, is_reply: bool = False) -> Json:
    wire: Json = {"role": "assistant", "content": None}
    parts: list[Any] = []
    listed = message.residue is not None and hint(message, "list")
    for block in message.content:
        if type(block) is ToolCall:
            _write_call(block, wire, is_reply)
        elif type(block) is Thinking:
            if "content" in (key := hint(block, "key"), key or provider.reasoning_key):
                parts.append(block)
            else:
                _write_reasoning(provider, block, wire)
        elif type(block) is Text and block.residue is not None and (key := hint(block, "beside")):
            wire[key] = block.text if key == "refusal" else {"transcript": block.text}
        else:
            parts.append(block)
    if len(parts) == 1 and not listed and type(only := parts[0]) is Text and only.residue is None:
        wire["content"] = only.text
    elif listed or (parts and any(type(each) is not Text or each.residue for each in parts)):
        wire["content"] = unfold(parts, message.residue, partial(write_part, provider))
    elif parts or _SAYING_KEYS.isdisjoint(wire):
        wire["content"] = ("" if is_reply else "\n\n").join(each.text for each in parts)
    if is_reply or message.provider == provider.name:
        _write_citations(parts, wire)
    return wire if message.residue is None else restore(wire, message.residue)


def _read_call(reader: Reader, wire: Json) -> ToolCall:
    call_id = maybe(wire, "id", str) or ""
    if wire.get("type") == "custom":
        custom = need(wire, "custom", dict)
        call = ToolCall(
            call_id, need(custom, "name", str), need(custom, "input", str), residue=reader.hints(custom=True)
        )
    else:
        function = need(wire, "function", dict)
        call = _read_function(reader, call_id, function)
        if len(function) == 2 and reader.skims(wire, _CALL_KEYS):
            return call
    return reader.keep(call, wire, _call_wire(call))


def _read_function(reader: Reader, call_id: str, function: Json) -> ToolCall:
    name, arguments = need(function, "name", str), function.get("arguments")
    if type(arguments) is dict:  # Mistral and Ollama allow an object
        return ToolCall(call_id, name, arguments)
    return reader.call(call_id, name, maybe(function, "arguments", str) or "")


def _call_wire(call: ToolCall) -> Json:
    if call.residue is None:
        return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments_text(call)}}
    kind, key = ("custom", "input") if hint(call, "custom") else ("function", "arguments")
    return restore({"id": call.id, **nested(kind, {"name": call.name, key: arguments_text(call)})}, call.residue)


def _write_call(call: ToolCall, wire: Json, is_reply: bool) -> None:
    if call.server:
        if is_reply and call.output:  # Groq reports the tools that it ran, and has no field to take them back in
            wire.setdefault("executed_tools", []).append(call.output.raw)
    elif call.id.startswith(LEGACY_ID) and "function_call" not in wire:
        wire["function_call"] = {"name": call.name, "arguments": arguments_text(call)}
    elif "tool_calls" in wire:
        wire["tool_calls"].append(_call_wire(call))
    else:
        wire["tool_calls"] = [_call_wire(call)]


def _read_reasoning(reader: Reader, wire: Json) -> list[Thinking]:
    if details := objects(wire, "reasoning_details"):
        return [_read_detail(reader, each) for each in details]
    texts = [text for key in ("reasoning_content", "reasoning") if type(text := wire.get(key)) is str]
    return [Thinking(max(texts, key=len), issuer=reader.issuer, residue=reader.hints(key="reasoning"))] if texts else []


def _read_detail(reader: Reader, wire: Json) -> Thinking:
    """One of OpenRouter's `reasoning_details`, which carry another provider's signatures."""
    kind = maybe(wire, "type", str) or ""
    text = maybe(wire, _DETAIL_TEXT.get(kind, "text"), str) or ""
    redacted = kind == "reasoning.encrypted"
    signature = maybe(wire, "data" if redacted else "signature", str) or None
    block = Thinking(text, signature, reader.issuer, redacted, reader.hints(key="reasoning_details", type=kind))
    return reader.keep(block, wire, _detail_wire(block))


def _detail_wire(block: Thinking) -> Json:
    kind = hint(block, "type")
    wire = {
        "type": kind,
        _DETAIL_TEXT.get(kind, "text"): block.text,
        "data" if block.redacted else "signature": block.signature,
    }
    return restore({key: value for key, value in wire.items() if value}, block.residue)


def _write_reasoning(provider: Dialect, block: Thinking, wire: Json) -> None:
    detailed = hint(block, "key") == "reasoning_details"
    if detailed:
        wire.setdefault("reasoning_details", []).append(_detail_wire(block))
    if block.text or not detailed:
        key = "reasoning_content" if provider.reasoning_key == "reasoning_content" else "reasoning"
        wire[key] = wire.get(key, "") + block.text


def _read_executed(reader: Reader, wire: Json) -> list[ToolCall]:
    calls = []
    for index, tool in enumerate(objects(wire, "executed_tools")):
        name = maybe(tool, "type", str) or "tool"
        kind = {"search": "web_search", "visit": "web_fetch", "python": "code_execution"}.get(name, name)
        found = search_lines(
            (each.get("title"), each.get("url")) for each in objects(inner(tool, "search_results"), "results")
        )
        output = ServerToolOutput(found or maybe(tool, "output", str) or "", tool)
        arguments = reader.call("", name, maybe(tool, "arguments", str) or "").arguments
        calls.append(
            ToolCall(f"executed_{index}", name, arguments, True, kind, output, None, reader.issuer, reader.hints())
        )
    return calls


def _read_trailing(reader: Reader, wire: Json) -> list[Content]:
    said = {"refusal": maybe(wire, "refusal", str), "audio": maybe(inner(wire, "audio"), "transcript", str)}
    blocks: list[Content] = [Text(text, residue=reader.hints(beside=key)) for key, text in said.items() if text]
    if (function := inner(wire, "function_call")).get("name"):
        blocks.append(_read_function(reader, LEGACY_ID + function["name"], function))
    return blocks


def _cited(reader: Reader, wire: Json, blocks: tuple[Content, ...]) -> tuple[Content, ...]:
    annotations = objects(wire, "annotations")
    if not (
        blocks and type(blocks[0]) is Text and {each.get("type") == "url_citation" for each in annotations} == {True}
    ):
        return blocks
    return replace(blocks[0], citations=tuple(read_citation(reader, each, nested) for each in annotations)), *blocks[1:]


def _write_citations(parts: list[Content], wire: Json) -> None:
    offset = 0
    for block in parts:
        if type(block) is Text:
            for each in block.citations:
                annotation = citation_wire(each, nested, len(block.text))
                span = annotation["url_citation"]
                span |= {key: span[key] + offset for key in ("start_index", "end_index") if key in span}
                wire.setdefault("annotations", []).append(restore(annotation, each.residue))
            offset += len(block.text)
