"""Inspect's evaluation logs, as JSON or as an `.eval` zip. Each sample is one conversation."""

from collections.abc import Iterator, Mapping
from typing import Any

from crossturn import Content, InputError, Message, ServerToolOutput, Text, Thinking, Tool, ToolCall, Usage
from crossturn.adapter import (
    Found,
    Json,
    Reading,
    Source,
    count,
    inner,
    maybe,
    mismatch,
    need,
    objects,
    parse,
    refuse_oversize,
)
from crossturn_adapters._shared.arguments import from_text
from crossturn_adapters.sources._shared.call_ids import paired
from crossturn_adapters.sources._shared.content import media
from crossturn_adapters.sources._shared.history import transcript
from crossturn_adapters.sources._shared.issuers import Author, author_of
from crossturn_adapters.sources._shared.left_out import CITATIONS, UNKNOWN_PARTS, LeftOut
from crossturn_adapters.sources._shared.records import text_or_parts
from crossturn_adapters.sources._shared.replies import Piece, reply_of
from crossturn_adapters.sources._shared.tools import function_tool

_HEADERS = ("header.json", "_journal/start.json")  # a run that has not ended has only the second
_ROLES = ("system", "user", "assistant", "tool")
_CLAUDE = ("anthropic", "anthropic-bedrock", "anthropic-vertex", "bedrock")
_GEMINI = ("gemini", "vertex")
_RESPONSES = ("openai-responses", "azure-responses")


class Inspect(Source):
    description = "Inspect's logs, as JSON or .eval"

    def from_archive(self, files: Mapping[str, bytes]) -> Json | None:
        header = next((name for name in _HEADERS if name in files), None)
        if header is None or not self.recognises(log := _parsed(files, header)):
            return None
        samples = [_parsed(files, name) for name in files if name.startswith("samples/") and name.endswith(".json")]
        # They are in the order in which they ended, and a JSON log has them in this one.
        samples.sort(key=lambda sample: (str(sample.get("epoch")).zfill(20), str(sample.get("id")).zfill(20)))
        return log | {"samples": samples}

    def stands_alone(self, record: Json) -> bool:
        return self.recognises(record)

    def recognises(self, document: Any) -> bool:
        if not isinstance(document, dict):
            return False
        return _is_sample(document) or (
            isinstance(spec := document.get("eval"), dict) and {"task", "model"} <= spec.keys()
        )

    def read(self, document: Json, reading: Reading) -> Iterator[Found]:
        model = maybe(inner(document, "eval"), "model", str)
        samples = [document] if _is_sample(document) else objects(document, "samples")
        found = [_Sample(sample, model).read() for sample in samples if objects(sample, "messages")]
        if found and (empty := len(samples) - len(found)):
            found[0] = found[0]._replace(skipped=(*found[0].skipped, f"samples that have no messages: {empty}"))
        return iter(found)


def _is_sample(document: Json) -> bool:
    return document.keys() >= {"id", "epoch", "input", "target", "messages"}


def _parsed(files: Mapping[str, bytes], name: str) -> Json:
    try:
        value = parse(files[name])
    except InputError as error:
        raise InputError(f"{error.reason} (in {name!r:.80})") from None
    if type(value) is not dict:
        raise InputError(f"expected a JSON object (in {name!r:.80})")
    return value


class _Sample:
    def __init__(self, sample: Json, model: str | None) -> None:
        self.sample, self.left_out = sample, LeftOut()
        old = inner(sample, "transcript")
        self.attachments = inner(sample, "attachments") or inner(old, "content")
        self.attached_size = 0
        self.events = objects(sample, "events") or objects(old, "events")
        self.model_events = [event for event in self.events if event.get("event") == "model"]
        self.model = model or next((maybe(event, "model", str) for event in self.model_events), None)
        self.event_by_reply = {
            maybe(inner(choice, "message"), "id", str): event
            for event in self.model_events
            for choice in objects(inner(event, "output"), "choices")
        }
        self.event_by_reply.pop(None, None)

    def read(self) -> Found:
        wires = objects(self.sample, "messages")
        messages = paired(message for wire in wires for message in self._messages(wire))
        if error := inner(self.sample, "error"):
            self.left_out.note(f"the sample failed: {error.get('message')!s:.200}")
        if any(event.get("event") == "compaction" for event in self.events):
            self.left_out.note("compactions: this is the full history, of which the model saw less")
        if others := [key for key in ("target", "scores", "metadata", "store") if self.sample.get(key)]:
            self.left_out.note(f"the sample's {', '.join(others)}")
        provider, model = author_of(self.model)
        return transcript(messages, self.left_out, tools=self._tools(wires), provider=provider, model=model)

    def _tools(self, wires: list[Json]) -> list[Tool]:
        """Those of the last reply. Graders and subagents have model events too, and older messages have no ids."""
        own = [event for wire in wires if (event := self.event_by_reply.get(maybe(wire, "id", str)))]
        events = own or [event for event in self.model_events if event.get("model") == self.model]
        tools = next((tools for event in reversed(events) if (tools := objects(event, "tools"))), [])
        return list(map(function_tool, self._resolved(tools)))

    def _resolved(self, value: Any) -> Any:
        """Long strings are kept once, under their hash."""
        if type(value) is str:
            scheme, _, key = value[:200].partition("://")
            if scheme in ("attachment", "tc") and key in self.attachments:
                value = need(self.attachments, key, str)
                self.attached_size += len(value)
                refuse_oversize(self.attached_size)  # a small file can refer to one long string without end
            return value
        if type(value) is dict:
            value.update({key: self._resolved(each) for key, each in value.items()})
        elif type(value) is list:
            value[:] = map(self._resolved, value)
        return value

    def _messages(self, wire: Json) -> list[Message]:
        role: Any = need(self._resolved(wire), "role", str)
        if role not in _ROLES:
            raise mismatch(wire, "role", f"one of {', '.join(_ROLES)}")
        if role == "assistant":
            return self._reply(wire)
        if role != "tool":
            return [Message(role, self._given(wire))]
        error = maybe(inner(wire, "error"), "message", str) or maybe(wire, "tool_error", str)
        content = (Text(error),) if error else self._given(wire)
        call_id, name = maybe(wire, "tool_call_id", str), maybe(wire, "function", str)
        return [Message("tool", content, call_id, name, is_error=bool(error or wire.get("error")))]

    def _reply(self, wire: Json) -> list[Message]:
        event = self.event_by_reply.get(maybe(wire, "id", str), {})
        provider, model = self._author(wire, event)
        pieces = [Piece(Thinking(maybe(wire, "reasoning", str) or "")), *self._pieces(wire, provider)]
        pieces += (
            Piece(ToolCall(maybe(call, "id", str) or "", need(call, "function", str), inner(call, "arguments")))
            for call in objects(wire, "tool_calls")
        )
        if provider in _GEMINI:
            pieces = list(map(Piece, _signed_as_gemini_does([piece.block for piece in pieces])))
        output = inner(event, "output")
        stop_reason = next((maybe(choice, "stop_reason", str) for choice in objects(output, "choices")), None)
        usage = _usage(inner(output, "usage"))
        return reply_of(pieces, provider, wire, self.left_out, model=model, stop_reason=stop_reason, usage=usage)

    def _author(self, wire: Json, event: Json) -> Author:
        if event:
            return author_of(maybe(event, "model", str))
        author, named = author_of(self.model), maybe(wire, "model", str)
        # A reply in the data set's own prompt, or one that another model wrote, is not the evaluated model's.
        if wire.get("source") == "input" or (named and not named.startswith(author.model or named)):
            return Author(None, named)
        return author

    def _given(self, wire: Json) -> tuple[Content, ...]:
        return tuple(piece.block for piece in self._pieces(wire, None))

    def _pieces(self, wire: Json, issuer: str | None) -> Iterator[Piece]:
        for part in text_or_parts(wire, "content"):
            match kind := need(part, "type", str):
                case "text":
                    self.left_out.count(CITATIONS, bool(objects(part, "citations")))
                    internal = part["internal"] if type(part.get("internal")) is dict else {}
                    item = maybe(internal, "message_id", str), maybe(internal, "phase", str)
                    yield Piece(Text(need(part, "text", str)), *item)
                case "reasoning":
                    yield Piece(_thinking(part, issuer), maybe(part, "signature", str))
                case "tool_use":
                    yield Piece(_server_call(part))
                case "image" | "audio" | "video" | "document":
                    source, mime_type = need(part, kind, str), maybe(part, "mime_type", str)
                    name = maybe(part, "filename", str) or None
                    if block := media(self.left_out, source, mime_type, is_image=kind == "image", filename=name):
                        yield Piece(block)
                case _:
                    self.left_out.kind(kind, UNKNOWN_PARTS)


def _thinking(part: Json, issuer: str | None) -> Thinking:
    """With `redacted`, `reasoning` is the opaque half and `summary` the text. OpenAI's `signature` is only an id."""
    reasoning, summary = maybe(part, "reasoning", str) or "", maybe(part, "summary", str)
    signature = maybe(part, "signature", str) if issuer in _CLAUDE else None
    if not part.get("redacted"):
        return Thinking(reasoning or summary or "", signature or None)
    opaque = reasoning or signature if issuer in (*_CLAUDE, *_GEMINI, *_RESPONSES) else None
    return Thinking(summary or "", opaque or None, redacted=issuer in _CLAUDE and summary is None)


def _signed_as_gemini_does(blocks: list[Content]) -> list[Content]:
    """Inspect moves the signature of a call, or else of a text, to the thought before it."""
    first_call = next((at for at, block in enumerate(blocks) if type(block) is ToolCall and not block.server), None)
    for index, block in enumerate(blocks):
        target = index + 1 if first_call is None else first_call
        if type(block) is Thinking and block.signature and target < len(blocks):
            if isinstance(signed := blocks[target], Text | ToolCall):
                blocks[target] = signed.replace(signature=block.signature)
                blocks[index] = block.replace(signature=None)
    return blocks


def _server_call(part: Json) -> ToolCall:
    kind, error = need(part, "tool_type", str), maybe(part, "error", str)
    return ToolCall(
        maybe(part, "id", str) or "",
        maybe(part, "name", str) or kind,
        from_text(maybe(part, "arguments", str) or "{}"),
        server=True,
        server_type=kind.removesuffix("_call"),
        output=ServerToolOutput(error or maybe(part, "result", str) or "", is_error=bool(error)),
    )


def _usage(wire: Json) -> Usage | None:
    if not wire:
        return None
    read, written = count(wire, "input_tokens_cache_read"), count(wire, "input_tokens_cache_write")
    given, made = count(wire, "input_tokens"), count(wire, "output_tokens")
    if count(wire, "total_tokens") != given + made:  # whether the input counts the cache varies by provider and version
        given += read + written
    return Usage(given, made, read, written, count(wire, "reasoning_tokens"))
