"""An assistant message, which spreads over several keys what other formats keep in one list."""

from functools import partial
from typing import Any

from crossturn import Content, Message, Text, Thinking, ToolCall
from crossturn.adapter import Json, Reader, inner, maybe, mismatch, objects, restore, unfold
from crossturn_adapters._shared.openai import citation_wire, nested, read_citation
from crossturn_adapters._shared.turns import AS_LIST, TurnNotes, message_of, plain_text
from crossturn_adapters.openai_chat.calls import read_call, read_executed_tools, read_legacy_call, write_call
from crossturn_adapters.openai_chat.dialect import Dialect
from crossturn_adapters.openai_chat.notes import BlockNotes
from crossturn_adapters.openai_chat.parts import read_parts, write_part
from crossturn_adapters.openai_chat.reasoning import read_reasoning, write_reasoning
from crossturn_adapters.openai_chat.tags import find_opening, read_tags, write_tags, writes_tags

_CORE_KEYS = frozenset({"role", "content", "tool_calls"})
_SAYING_KEYS = frozenset({"tool_calls", "function_call", "refusal", "audio"})


def read_assistant(
    dialect: Dialect, reader: Reader, wire: Json, is_reply: bool = False, model: str | None = None
) -> Message:
    content, call_wires = wire.get("content"), objects(wire, "tool_calls") if "tool_calls" in wire else None
    has_tags: object
    if content is None or type(content) is str:
        message = Message("assistant", (Text(content),) if content else (), provider=reader.issuer)
        has_tags = content and find_opening(content)
    elif type(content) in (list, tuple):
        parts = read_parts(dialect, reader, wire)
        message = reader.noted(message_of(reader, "assistant", parts), AS_LIST if parts else TurnNotes())
        has_tags = parts and not is_reply and type(parts[0]) is Text and find_opening(parts[0].text)
    else:
        raise mismatch(wire, "content", "a string, a list or null")
    if not _CORE_KEYS.issuperset(wire):
        message = _with_other_keys(dialect, reader, wire, message, is_reply)
    if has_tags and writes_tags(reader.issuer, model):
        message = message.replace(content=read_tags(reader, message.content, type(content) is not str, is_reply))
    if not (message.content or call_wires or content is None or is_reply):
        message = reader.marked(message, empty=True)
    ours = write_assistant(dialect, message, is_reply, call_wires)
    if call_wires:
        blocks = list(message.content)
        for each in call_wires:
            blocks.append(read_call(reader, each))
        message = message.replace(content=tuple(blocks))
    return reader.keep(message, wire, ours)


def _with_other_keys(dialect: Dialect, reader: Reader, wire: Json, message: Message, is_reply: bool) -> Message:
    blocks: list[Content] = [*read_reasoning(dialect, reader, wire)]
    if is_reply:
        blocks += read_executed_tools(reader, wire)
    blocks += _cited(reader, wire, message.content)
    if refusal := maybe(wire, "refusal", str):
        blocks.append(reader.noted(Text(refusal), BlockNotes(beside="refusal")))
    if transcript := maybe(inner(wire, "audio"), "transcript", str):
        blocks.append(reader.noted(Text(transcript), BlockNotes(beside="audio")))
    if (function := inner(wire, "function_call")).get("name"):
        blocks.append(read_legacy_call(reader, function))
    message = message.replace(content=tuple(blocks))
    # Mistral's way to ask that the turn be continued.
    return reader.marked(message, prefill=True) if wire.get("prefix") is True else message


def write_assistant(
    dialect: Dialect, message: Message, is_reply: bool = False, written_calls: list[Json] | None = None
) -> Json:
    """`written_calls` are calls that are not in `message`, and already have their wire form."""
    wire: Json = {"role": "assistant", "content": None}
    if written_calls:
        wire["tool_calls"] = written_calls
    if message.residue is None and (text := plain_text(message)) is not None:
        wire["content"] = text
        return wire
    parts: list[Any] = []
    tagged: list[Thinking] = []
    for block in message.content:
        if type(block) is ToolCall:
            write_call(block, wire)
        elif type(block) is Thinking and BlockNotes.of(block).opening:
            tagged.append(block)
        elif type(block) is Thinking and (BlockNotes.of(block).key or dialect.reasoning_key) != "content":
            write_reasoning(dialect, block, wire)
        elif type(block) is Text and block.residue is not None and (key := BlockNotes.of(block).beside):
            wire[key] = block.text if key == "refusal" else {"transcript": block.text}
        else:
            parts.append(block)
    if tagged:
        _write_content(dialect, message, parts, wire, is_reply, write_tags(tagged, is_followed=bool(parts)))
    elif message.residue is not None or parts or _SAYING_KEYS.isdisjoint(wire):
        _write_content(dialect, message, parts, wire, is_reply)
    return wire if message.residue is None else restore(wire, message.residue)


def _write_content(
    dialect: Dialect, message: Message, parts: list[Any], wire: Json, is_reply: bool, tags: str = ""
) -> None:
    texts, is_cited = [], False
    for part in parts:
        if type(part) is Text and part.residue is None:
            texts.append(part.text)
            if part.citations:
                is_cited = True
    if len(texts) < len(parts) or (message.residue is not None and TurnNotes.of(message).as_list):
        wire["content"] = unfold(parts, message.residue, partial(write_part, dialect))
        is_cited = True
    elif parts or _SAYING_KEYS.isdisjoint(wire):
        wire["content"] = ("" if is_reply else "\n\n").join(texts)
    if tags:
        wire["content"] = _opened_with(tags, wire["content"] or "")
    if is_cited:
        _write_citations(parts, wire, len(tags))


def _opened_with(tags: str, content: str | list[Json]) -> str | list[Json]:
    if isinstance(content, str):
        return tags + content
    if content[0].get("type") == "text":
        return [content[0] | {"text": tags + content[0]["text"]}, *content[1:]]
    return [{"type": "text", "text": tags}, *content]


def _cited(reader: Reader, wire: Json, blocks: tuple[Content, ...]) -> tuple[Content, ...]:
    annotations = objects(wire, "annotations")
    if not (annotations and blocks and type(blocks[0]) is Text):
        return blocks
    if any(each.get("type") != "url_citation" for each in annotations):
        return blocks
    return blocks[0].replace(citations=tuple(read_citation(reader, each, nested) for each in annotations)), *blocks[1:]


def _write_citations(parts: list[Content], wire: Json, offset: int) -> None:
    for block in parts:
        if type(block) is Text:
            for each in block.citations:
                annotation = citation_wire(each, nested, len(block.text))
                span = annotation["url_citation"]
                span |= {key: span[key] + offset for key in ("start_index", "end_index") if key in span}
                wire.setdefault("annotations", []).append(restore(annotation, each.residue))
            offset += len(block.text)
