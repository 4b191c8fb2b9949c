"""opencode's exported sessions: messages of parts, in which one part is both a call and its result.

Where: what `opencode export` prints.
Carries: messages, media, calls and results, signed reasoning, models and usage. It has no tools, and of the system
prompt only what a caller added.
Left out: undone messages, failed replies, ignored text, results that opencode cleared, and bookkeeping parts.
"""

from collections.abc import Iterator
from typing import Any

from crossturn import Content, Message, ServerToolOutput, Text, Thinking, ToolCall, Usage, system
from crossturn.adapter import (
    Found,
    Json,
    Reading,
    Source,
    arguments_in,
    count,
    inner,
    maybe,
    need,
    objects,
    parse_object,
)
from crossturn_adapters.sources._shared.content import linked_media
from crossturn_adapters.sources._shared.history import transcript
from crossturn_adapters.sources._shared.issuers import issuer_of
from crossturn_adapters.sources._shared.left_out import ABANDONED, COMPACTED, FAILED_REPLIES, UNKNOWN_ROLES, LeftOut
from crossturn_adapters.sources._shared.replies import Piece, fullest_reasoning_details, reply_of

_OTHER_PARTS = "parts that the model did not see"
# What opencode sends in the place of these.
_REQUESTS = {"compaction": "What did we do so far?", "subtask": "The following tool was executed by the user"}
_CLEARED = "[Old tool result content cleared]"
_INTERRUPTED = "[Tool execution was interrupted]"
# It follows such an attachment with a text part that has the contents.
_INLINED_TYPES = ("text/plain", "application/x-directory")
_SIGNATURE_KEYS = ("signature", "redactedData", "thoughtSignature", "reasoningEncryptedContent")
_NOTE_KEYS = (*_SIGNATURE_KEYS, "itemId", "phase", "reasoning_details")


class Opencode(Source):
    description = "opencode's exported sessions"

    def parse(self, text: str) -> Any:
        """Some versions print a line about their progress first."""
        if text.startswith("Exporting session") and (start := text.find("{")) > 0:
            return parse_object(text[start:])
        return None

    def recognises(self, document: Any) -> bool:
        if not (isinstance(document, dict) and isinstance(document.get("info"), dict)):
            return False
        messages = document.get("messages")
        return isinstance(messages, list) and all(isinstance(each, dict) and "info" in each for each in messages[:1])

    def read(self, document: Json, reading: Reading) -> Iterator[Found]:
        left_out = LeftOut()
        records = _without_undone(objects(document, "messages"), inner(document["info"], "revert"), left_out)
        if not reading.full_history:
            records = _after_compaction(records, left_out)
        messages: list[Message] = []
        added_prompt = None
        for record in records:
            info, parts = need(record, "info", dict), objects(record, "parts")
            role = need(info, "role", str)
            if role == "user":
                added_prompt = maybe(info, "system", str)
                messages += _prompt(parts, left_out)
            elif role != "assistant":
                left_out.kind(role, UNKNOWN_ROLES)
            elif _has_failed(info, parts):
                left_out.count(FAILED_REPLIES)
            else:
                for step in _steps(parts):
                    messages += _step(info, step, reading.full_history, left_out)
        yield transcript([system(added_prompt), *messages] if added_prompt else messages, left_out)


def _place(records: list[Json], message_id: str | None) -> int | None:
    return next(
        (at for at, each in enumerate(records) if message_id and inner(each, "info").get("id") == message_id), None
    )


def _without_undone(records: list[Json], revert: Json, left_out: LeftOut) -> list[Json]:
    """What `/undo` took back stays in the file until the next prompt."""
    if (at := _place(records, maybe(revert, "messageID", str))) is None:
        return records
    left_out.count(ABANDONED, len(records) - at)
    parts, first_undone = objects(records[at], "parts"), maybe(revert, "partID", str)
    end = next((index for index, part in enumerate(parts) if first_undone and part.get("id") == first_undone), 0)
    return [*records[:at], records[at] | {"parts": parts[:end]}] if end else records[:at]


def _after_compaction(records: list[Json], left_out: LeftOut) -> list[Json]:
    """The latest request for a summary that was answered, the summary, the messages that it kept, and the rest."""
    end = next((at for at in reversed(range(len(records))) if _is_summary(inner(records[at], "info"))), None)
    if end is None:
        return records
    start = _place(records[:end], maybe(records[end]["info"], "parentID", str))
    request = [] if start is None else _of_type(objects(records[start], "parts"), "compaction")
    if start is None or not request:  # older versions have no request, and begin at the summary
        left_out.count(COMPACTED, end)
        return records[end:]
    tail = _place(records[:start], maybe(request[0], "tail_start_id", str))
    kept = [] if tail is None else records[tail:start]
    left_out.count(COMPACTED, start - len(kept))
    return [*records[start : end + 1], *kept, *records[end + 1 :]]


def _is_summary(info: Json) -> bool:
    return (
        info.get("role") == "assistant" and bool(info.get("summary") and info.get("finish")) and not info.get("error")
    )


def _of_type(parts: list[Json], *kinds: str) -> list[Json]:
    return [part for part in parts if part.get("type") in kinds]


def _has_failed(info: Json, parts: list[Json]) -> bool:
    """A reply that the user stopped is still sent, if it got further than its reasoning."""
    error = inner(info, "error")
    return bool(error) and not (error.get("name") == "MessageAbortedError" and _of_type(parts, "text", "tool"))


def _prompt(parts: list[Json], left_out: LeftOut) -> list[Message]:
    blocks: list[Content] = []
    is_typed = False
    for part in parts:
        kind = need(part, "type", str)
        if kind == "text" and not part.get("ignored"):
            blocks.append(Text(need(part, "text", str)))
            is_typed |= not part.get("synthetic")
        elif kind == "file" and part.get("mime") not in _INLINED_TYPES:
            blocks += _attachment(part, left_out)
            is_typed = True
        elif kind in _REQUESTS:
            blocks.append(Text(_REQUESTS[kind]))
        else:
            left_out.kind(kind, _OTHER_PARTS)
    return [Message("user", tuple(blocks), injected=not is_typed)] if blocks else []


def _attachment(part: Json, left_out: LeftOut) -> list[Content]:
    block = linked_media(left_out, need(part, "url", str), maybe(part, "mime", str), maybe(part, "filename", str))
    return [block] if block else []


def _steps(parts: list[Json]) -> list[list[Json]]:
    """Older versions keep all the replies of a tool loop in one message."""
    steps: list[list[Json]] = []
    for part in parts:
        if not steps or part.get("type") == "step-start":
            steps.append([])
        steps[-1].append(part)
    return steps


def _step(info: Json, parts: list[Json], full_history: bool, left_out: LeftOut) -> list[Message]:
    """A reply, and the results of its calls."""
    pieces: list[Piece] = []
    results: list[Message] = []
    for part in parts:
        if part.get("type") not in ("text", "reasoning", "tool") or part.get("ignored"):
            left_out.kind(part.get("type"), _OTHER_PARTS)
            continue
        piece = _piece(part)
        if isinstance(call := piece.block, ToolCall):
            result = _result(call, part["state"], full_history, left_out)
            if inner(part, "metadata").get("providerExecuted"):
                piece = Piece(call.replace(server=True, output=ServerToolOutput(result.text, is_error=result.is_error)))
            else:
                results.append(result)
        pieces.append(piece)
    model, api = maybe(info, "modelID", str), "responses" if any(piece.item_id for piece in pieces) else None
    provider = issuer_of(maybe(info, "providerID", str), api=api, model=model)
    if provider == "openrouter" and (details := fullest_reasoning_details(map(_notes, parts))):
        pieces = [*map(Piece, details), *(piece for piece in pieces if not isinstance(piece.block, Thinking))]
    end = next(iter(_of_type(parts, "step-finish")), info)
    stop_reason = maybe(end, "reason", str) or maybe(info, "finish", str)
    usage = _usage(inner(end, "tokens"))
    return [*reply_of(pieces, provider, info, left_out, model=model, stop_reason=stop_reason, usage=usage), *results]


def _notes(part: Json) -> Json:
    """What the provider said of a part. It is under the name of the client library, which may be another's."""
    groups = (group for group in inner(part, "metadata").values() if type(group) is dict)
    return next((group for group in groups if not group.keys().isdisjoint(_NOTE_KEYS)), {})


def _piece(part: Json) -> Piece:
    notes = _notes(part)
    signature = next((notes[key] for key in _SIGNATURE_KEYS if maybe(notes, key, str)), None)
    block: Content
    if part["type"] == "text":
        block = Text(need(part, "text", str), signature)
    elif part["type"] == "reasoning":
        block = Thinking(need(part, "text", str), signature, redacted=bool(notes.get("redactedData")))
    else:
        state = need(part, "state", dict)
        arguments = {} if state.get("input") is None else arguments_in(state, "input")
        block = ToolCall(need(part, "callID", str), need(part, "tool", str), arguments, signature=signature)
    return Piece(block, maybe(notes, "itemId", str), maybe(notes, "phase", str))


def _result(call: ToolCall, state: Json, full_history: bool, left_out: LeftOut) -> Message:
    status, metadata = need(state, "status", str), inner(state, "metadata")
    attachments: list[Content] = []
    is_error = False
    if status == "completed" and inner(state, "time").get("compacted") and not full_history:
        left_out.count("results that were cleared, which the full history has")
        text = _CLEARED
    elif status == "completed":
        text = maybe(state, "output", str) or ""
        attachments = [block for part in objects(state, "attachments") for block in _attachment(part, left_out)]
    elif status == "error" and metadata.get("interrupted") and type(metadata.get("output")) is str:
        text = metadata["output"]
    else:
        text, is_error = maybe(state, "error", str) or _INTERRUPTED, True
    return Message("tool", (Text(text), *attachments) if text else tuple(attachments), call.id, call.name, is_error)


def _usage(tokens: Json) -> Usage | None:
    if not tokens:
        return None
    read, written = count(inner(tokens, "cache"), "read"), count(inner(tokens, "cache"), "write")
    sent = count(tokens, "input") + read + written
    # Versions differ on whether `output` includes reasoning. Those in which it does not give a total.
    output = max(count(tokens, "output"), count(tokens, "total") - sent)
    return Usage(sent, output, read, written, count(tokens, "reasoning"))
