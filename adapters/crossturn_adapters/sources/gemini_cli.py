"""Gemini CLI's chats: one document, or a log in which later lines rewrite earlier ones.

Where: `~/.gemini/tmp/PROJECT/chats/session-*.json` or `.jsonl`.
Carries: messages, media, calls and results, summaries of thoughts, any signatures, models and usage. It has no system
prompt or tools, and does not say if Vertex served it, so the issuer is "gemini".
Left out: rewound messages, notices, slash commands, and what was only for the screen.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from crossturn import Message, Usage
from crossturn.adapter import Found, Json, Reading, Source, count, dump, inner, maybe, mismatch, need, objects, strings
from crossturn_adapters.sources._shared.history import transcript
from crossturn_adapters.sources._shared.left_out import ABANDONED, COMPACTED, LeftOut
from crossturn_adapters.sources._shared.records import decoded, records_of

_SNAPSHOT = "<state_snapshot>"
_CONTEXT = ("<session_context>", "<hook_context>", "This is the Gemini CLI. We are setting up the context")


class GeminiCli(Source):
    description = "Gemini CLI's chats"

    def recognises(self, document: Any) -> bool:
        return any("sessionId" in record and "projectHash" in record for record in records_of(document)[:1])

    def read(self, document: Any, reading: Reading) -> Iterator[Found]:
        log = _Log(reading.full_history)
        for line in records_of(document):
            log.add(line)
        records = _spoken([*log.compacted, *log.records.values()], log.left_out)
        yield transcript(_messages(records), log.left_out, provider="gemini")


@dataclass
class _Record:
    """A message as it was last written, with the two fields that a patch can change."""

    wire: Json
    parts: list[Json]
    calls: dict[str, Json]

    @property
    def text(self) -> str:
        return "".join(maybe(part, "text", str) or "" for part in self.parts).strip()

    @property
    def is_reply(self) -> bool:
        return self.wire.get("type") == "gemini"

    @property
    def is_summary(self) -> bool:
        return not self.is_reply and _SNAPSHOT in self.text and self.text.endswith("</state_snapshot>")


class _Log:
    def __init__(self, full_history: bool) -> None:
        self.records: dict[object, _Record] = {}
        self.compacted: list[_Record] = []
        self.left_out = LeftOut()
        self._full_history = full_history
        self._has_new_summary = False
        """Nothing marks a compaction but that messages are removed after a summary has come."""

    def add(self, line: Json) -> None:
        if "$rewindTo" in line:
            self._rewind(need(line, "$rewindTo", str))
        elif "$patch" in line:
            self._patch(inner(line, "$patch"))
        elif "$set" in line or "projectHash" in line:
            header = inner(line, "$set") or line
            if "messages" in header:
                self._replace_all(objects(header, "messages"))
        else:
            self._put(line)

    def _put(self, wire: Json) -> object:
        key = maybe(wire, "id", str) or object()
        if wire.get("type") in ("user", "gemini"):
            calls = {need(call, "id", str): call for call in objects(wire, "toolCalls")}
            record = _Record(wire, _parts(wire, "content"), calls)
        else:
            record = _Record(wire, [], {})  # it keeps its place, to which a rewind may go
        self._has_new_summary |= key not in self.records and record.is_summary
        self.records[key] = record
        return key

    def _rewind(self, first_dropped: str) -> None:
        while self.records:
            self.left_out.count(ABANDONED)
            if self.records.popitem()[0] == first_dropped:
                break

    def _replace_all(self, messages: list[Json]) -> None:
        kept = dict.fromkeys(map(self._put, messages))
        self._remove([key for key in self.records if key not in kept])
        self.records = {key: self.records[key] for key in kept}

    def _patch(self, patch: Json) -> None:
        for update in (patch, *objects(patch, "updates")):
            if record := self.records.get(maybe(update, "id", str)):
                if "content" in update:
                    record.parts = _parts(update, "content")
                for call in objects(update, "toolCalls"):
                    if (call_id := need(call, "id", str)) in record.calls:
                        record.calls[call_id] = record.calls[call_id] | call
        if removed := strings(patch, "removeIds"):
            self._remove([*removed])
        for key in strings(patch, "orderIds"):  # any that it does not name stay in front
            if key in self.records:
                self.records[key] = self.records.pop(key)

    def _remove(self, keys: list[object]) -> None:
        removed = [self.records.pop(key) for key in keys if key in self.records]
        if self._has_new_summary and self._full_history:
            self.compacted += removed
        else:
            self.left_out.count(COMPACTED if self._has_new_summary else ABANDONED, len(removed))
        self._has_new_summary = False


def _parts(holder: Json, key: str) -> list[Json]:
    """The SDK's `PartListUnion`: a string, a part, or a list of either."""
    given = holder.get(key)
    listed = given if type(given) is list else [given]
    if not all(part is None or type(part) in (str, dict) for part in listed):
        raise mismatch(holder, key, "text or parts")
    return [{"text": part} if type(part) is str else part for part in listed if part]


def _spoken(records: list[_Record], left_out: LeftOut) -> Iterator[_Record]:
    """The records that the model read or wrote."""
    turns = []
    for record in records:
        if record.wire.get("type") in ("user", "gemini"):
            turns.append(record)
        else:
            left_out.kind(record.wire.get("type"))
    for at, record in enumerate(turns, 1):
        # A prompt may begin with a path. Unlike a command, it gets a reply.
        if not record.is_reply and record.text.startswith(("/", "?")) and not (at < len(turns) and turns[at].is_reply):
            left_out.count("slash commands")
        else:
            yield record


def _messages(records: Iterator[_Record]) -> Iterator[Message]:
    """A result is written with its call, perhaps with each call beside that, and perhaps again as a user's message."""
    told: set[str] = set()
    for record in records:
        if record.is_reply:
            told = set()
            results = _untold([part for call in record.calls.values() for part in _result(call)], told)
            for message in _decoded(record, model=_reply_parts(record), user=results):
                yield _with_origin(message, record.wire) if message.role == "assistant" else message
        elif any("functionResponse" in part for part in record.parts):
            yield from _decoded(record, user=_untold(record.parts, told))
        else:
            injected = record.text.startswith(_CONTEXT) or record.is_summary
            yield from (message.replace(injected=injected) for message in _decoded(record, user=record.parts))


def _decoded(record: _Record, **parts_by_role: list[Json]) -> tuple[Message, ...]:
    contents = [{"role": role, "parts": parts} for role, parts in parts_by_role.items() if parts]
    return decoded({"contents": contents}, "gemini", record.wire).messages


def _untold(parts: list[Json], told: set[str]) -> list[Json]:
    """The parts that are not yet in `told`, results first."""
    new = []
    for part in parts:
        key = maybe(inner(part, "functionResponse"), "id", str) or dump(part)
        if key not in told:
            told.add(key)
            new.append(part)
    return sorted(new, key=lambda part: "functionResponse" not in part)


def _result(call: Json) -> list[Json]:
    parts = _parts(call, "result")
    if not parts or any("functionResponse" in part for part in parts):
        return parts
    output = "".join(maybe(part, "text", str) or "" for part in parts)
    response = {"id": call["id"], "name": call.get("name"), "response": {"output": output}}
    return [{"functionResponse": response}, *(part for part in parts if "text" not in part)]


def _reply_parts(record: _Record) -> list[Json]:
    """Thoughts and calls have fields of their own until a patch puts them in the content too, where ids may lack."""
    parts = [] if any(part.get("thought") for part in record.parts) else _thoughts(record.wire)
    in_content = {maybe(inner(part, "functionCall"), "id", str) for part in record.parts}
    others = {call_id: call for call_id, call in record.calls.items() if call_id not in in_content}
    ids_by_name: defaultdict[str | None, deque[str]] = defaultdict(deque)
    for call_id, call in others.items():
        ids_by_name[need(call, "name", str)].append(call_id)
    for part in record.parts:
        call = inner(part, "functionCall")
        if not call.get("id") and (ids := ids_by_name[maybe(call, "name", str)]):
            part = part | {"functionCall": call | {"id": others.pop(ids.popleft())["id"]}}
        parts.append(part)
    calls = ({"id": call["id"], "name": call["name"], "args": inner(call, "args")} for call in others.values())
    return [*parts, *({"functionCall": call} for call in calls)]


def _thoughts(wire: Json) -> list[Json]:
    texts = []
    for thought in objects(wire, "thoughts"):
        subject, description = maybe(thought, "subject", str), maybe(thought, "description", str) or ""
        texts.append(f"**{subject}** {description}" if subject else description)
    return [{"text": text, "thought": True} for text in texts if text]


def _with_origin(message: Message, wire: Json) -> Message:
    tokens = inner(wire, "tokens")
    usage = Usage(
        input_tokens=count(tokens, "input") + count(tokens, "tool"),
        output_tokens=count(tokens, "output") + count(tokens, "thoughts"),
        cache_read_tokens=count(tokens, "cached"),
        reasoning_tokens=count(tokens, "thoughts"),
    )
    return message.replace(model=maybe(wire, "model", str), usage=usage if tokens else None)
