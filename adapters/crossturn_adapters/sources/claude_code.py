"""Claude Code's transcripts, each a tree of records and often a damaged one, and the CLI's stream-json output.

Where: `~/.claude/projects/PROJECT/ID.jsonl`, and what `claude --output-format stream-json` prints.
Carries: messages, images, calls and results, signed thinking, models and usage. It has no system prompt or tools.
Left out: abandoned branches, subagents, and records that are not messages.
"""

from collections.abc import Iterator
from typing import Any

from crossturn.adapter import Found, Json, Reading, Source, inner, maybe, objects
from crossturn_adapters.claude_cli.records import read_messages, reply_id
from crossturn_adapters.sources._shared.history import Timeline, branch, transcript
from crossturn_adapters.sources._shared.left_out import ABANDONED, COMPACTED, SUBAGENTS, LeftOut
from crossturn_adapters.sources._shared.records import records_of

_RECORD_KEYS = frozenset({"sessionId", "session_id", "parentUuid", "leafUuid", "messageId"})


class ClaudeCode(Source):
    description = "Claude Code's transcripts and the Claude CLI's output"

    def recognises(self, document: Any) -> bool:
        return any("type" in record and not record.keys().isdisjoint(_RECORD_KEYS) for record in records_of(document))

    def read(self, document: Any, reading: Reading) -> Iterator[Found]:
        records, left_out = records_of(document), LeftOut()
        if any("parentUuid" in record for record in records):
            chosen = _Tree(records, left_out).conversation(reading.full_history)
        else:
            chosen = _main_thread(records, reading.full_history, left_out)
        for record in records:
            if not _is_message(record):
                left_out.kind(record.get("type"))
        yield transcript(read_messages(chosen), left_out, provider="anthropic")


def _main_thread(records: list[Json], full_history: bool, left_out: LeftOut) -> list[Json]:
    """The conversation in the CLI's output, which is already in order."""
    timeline = Timeline[Json](full_history, left_out)
    for record in records:
        if record.get("parent_tool_use_id"):
            left_out.count(SUBAGENTS, _is_message(record))
        elif _is_message(record):
            timeline.entries.append(record)
        elif _is_boundary(record):
            timeline.compact()
        elif record.get("type") == "result" and record.get("is_error"):
            left_out.note(f"the run failed: {record.get('result') or record.get('subtype')!s:.200}")
    return timeline.entries


def _is_message(record: Json) -> bool:
    """Whether a record is part of what the model reads. A prompt typed in mid-turn is kept as an attachment."""
    if record.get("type") == "attachment":
        return inner(record, "attachment").get("type") == "queued_command" and bool(record["attachment"].get("prompt"))
    return record.get("type") in ("user", "assistant")


def _is_boundary(record: Json) -> bool:
    return record.get("subtype") == "compact_boundary"


class _Tree:
    def __init__(self, records: list[Json], left_out: LeftOut) -> None:
        self.left_out = left_out
        # A subagent's own file has only sidechain records; anywhere else they are another conversation.
        main = [each for each in records if not (each.get("isSidechain") or each.get("teamName"))]
        if not any(map(_is_message, main)):
            main = records
        left_out.count(SUBAGENTS, sum(map(_is_message, records)) - sum(map(_is_message, main)))
        self.by_id: dict[str, Json] = {}
        for record in main:  # a later compaction may write an old record again
            if uuid := maybe(record, "uuid", str):
                self.by_id.setdefault(uuid, record)
        self.records = list(self.by_id.values())
        self.position = {uuid: position for position, uuid in enumerate(self.by_id)}

    def conversation(self, full_history: bool) -> list[Json]:
        chain = self._with_siblings(self._chain(full_history))
        kept = {record["uuid"] for record in chain}
        start = min((self.position[uuid] for uuid in kept), default=0)
        left = [self.position[each["uuid"]] for each in self.records if _is_message(each) and each["uuid"] not in kept]
        compacted = 0
        if not full_history and any(map(_is_boundary, chain)):
            compacted = sum(position < start for position in left)
        self.left_out.count(COMPACTED, compacted)
        self.left_out.count(ABANDONED, len(left) - compacted)
        return [record for record in chain if _is_message(record)]

    def _chain(self, full_history: bool) -> list[Json]:
        """From the latest message back to the root or, for the model's view, to the latest compaction."""
        leaf = next((each for each in reversed(self.records) if _is_message(each)), None)
        if full_history:
            return branch(leaf, self._parent)
        chain = branch(leaf, lambda record: None if _is_boundary(record) else self._parent(record))
        return self._with_preserved(chain) if chain and _is_boundary(chain[0]) else chain

    def _parent(self, record: Json) -> Json | None:
        wanted = maybe(record, "parentUuid", str) or maybe(record, "logicalParentUuid", str)
        if wanted in self.by_id:
            return self.by_id[wanted]
        position = self.position[record["uuid"]]
        if not position or not (wanted or _is_boundary(record)):
            return None
        self.left_out.note(f"the parent of record {record['uuid']:.40} is missing; the record before it stands in")
        return self.records[position - 1]

    def _with_preserved(self, chain: list[Json]) -> list[Json]:
        """A compaction may keep the latest messages, which then follow its summary."""
        metadata = inner(chain[0], "compactMetadata")
        uuids = maybe(inner(metadata, "preservedMessages"), "uuids", list) or []
        segment = inner(metadata, "preservedSegment")

        def earlier(record: Json) -> Json | None:
            is_head = record["uuid"] == segment.get("headUuid")
            return None if is_head else self.by_id.get(maybe(record, "parentUuid", str) or "")

        if not uuids:
            uuids = [each["uuid"] for each in branch(self.by_id.get(maybe(segment, "tailUuid", str) or ""), earlier)]
        present = {record["uuid"] for record in chain}
        preserved = [
            self.by_id[uuid] for uuid in uuids if type(uuid) is str and uuid in self.by_id and uuid not in present
        ]
        after = next((at + 1 for at, record in enumerate(chain) if record.get("isCompactSummary")), 1)
        return [*chain[:after], *preserved, *chain[after:]]

    def _with_siblings(self, chain: list[Json]) -> list[Json]:
        """Each result of parallel calls hangs off its own call, so a walk through parents misses some of both."""
        replies: dict[str | None, list[Json]] = {}
        results: dict[object, Json] = {}
        on_chain = {record["uuid"] for record in chain}
        for record in self.records:
            replies.setdefault(reply_id(record), []).append(record)
            for call_id in _ids(record, "tool_result", "tool_use_id"):
                if call_id not in results or record["uuid"] in on_chain:
                    results[call_id] = record
        whole: dict[str, Json] = {}
        for record in chain:
            if record["uuid"] not in whole and (key := reply_id(record)):
                found = [
                    results[call_id]
                    for each in replies[key]
                    for call_id in _ids(each, "tool_use", "id")
                    if call_id in results
                ]
                whole |= {
                    each["uuid"]: each
                    for each in (*replies[key], *sorted(found, key=lambda each: self.position[each["uuid"]]))
                }
            whole.setdefault(record["uuid"], record)
        return [*whole.values()]


def _ids(record: Json, kind: str, key: str) -> list[str | None]:
    message = inner(record, "message") if record.get("type") in ("user", "assistant") else {}
    blocks = objects(message, "content") if type(message.get("content")) is list else []
    return [maybe(block, key, str) for block in blocks if block.get("type") == kind]
