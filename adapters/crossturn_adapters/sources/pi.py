"""pi's sessions: a tree of entries whose last one is the live leaf, or in version 1 a list.

Where: `~/.pi/agent/sessions/PROJECT/*.jsonl`.
Carries: messages, images, calls and results, signed thinking, shell commands that the user ran, models and usage.
Newer files have the system prompt and the tools.
Left out: abandoned branches, failed and aborted replies, what was kept out of the context, and extensions' state.
"""

from collections.abc import Iterator
from typing import Any

from crossturn import Content, InputError, Message, Text, Thinking, Tool, ToolCall, Usage, system, user
from crossturn.adapter import (
    Found,
    Json,
    Malformed,
    Reading,
    Source,
    arguments_in,
    count,
    inner,
    maybe,
    need,
    objects,
    parse,
    parse_object,
)
from crossturn_adapters.sources._shared.content import media, text_and_media
from crossturn_adapters.sources._shared.history import branch, transcript
from crossturn_adapters.sources._shared.issuers import issuer_of
from crossturn_adapters.sources._shared.left_out import (
    ABANDONED,
    COMPACTED,
    FAILED_REPLIES,
    UNKNOWN_PARTS,
    UNKNOWN_ROLES,
    LeftOut,
)
from crossturn_adapters.sources._shared.records import records_of, text_or_parts
from crossturn_adapters.sources._shared.replies import Piece, reasoning_details, reply_of
from crossturn_adapters.sources._shared.tools import function_tool

_SPOKEN = ("message", "custom_message", "branch_summary", "compaction")
_HIDDEN = "messages that were kept out of the context"
# With the Chat API, `thinkingSignature` only names the field that the text came in.
_FIELD_NAMES = ("reasoning", "reasoning_content", "reasoning_text")
# The words that pi puts around a summary.
_AFTER_COMPACTION = (
    "The conversation history before this point was compacted into the following summary:\n\n<summary>\n{}\n</summary>"
)
_AFTER_BRANCH = (
    "The following is a summary of a branch that this conversation came back from:\n\n<summary>\n{}</summary>"
)


class Pi(Source):
    description = "pi's sessions"

    def recognises(self, document: Any) -> bool:
        return any(each.get("type") == "session" and "id" in each for each in records_of(document)[:1])

    def read(self, document: Any, reading: Reading) -> Iterator[Found]:
        records, left_out = records_of(document), LeftOut()
        for entry in records[1:]:
            if entry.get("type") not in _SPOKEN:
                left_out.kind(entry.get("type"))
        live = _live_branch(records[1:], left_out)
        prompt, tools = _setup(live)
        entries = live if reading.full_history else _after_compaction(live, records, left_out)
        messages = [message for wire in _edited(entries, left_out) for message in _messages(wire, left_out)]
        choice = next((each for each in reversed(live) if each.get("type") == "model_change"), records[0])
        model = maybe(choice, "modelId", str)
        provider = issuer_of(maybe(choice, "provider", str), model=model)
        yield transcript([*prompt, *messages], left_out, tools=tools, provider=provider, model=model)


def _live_branch(entries: list[Json], left_out: LeftOut) -> list[Json]:
    linked = [entry for entry in entries if "parentId" in entry]
    if not linked:
        return entries
    by_id = {need(entry, "id", str): entry for entry in linked}

    def parent_of(entry: Json) -> Json | None:
        wanted = maybe(entry, "parentId", str)
        if wanted and wanted not in by_id:
            left_out.note(f"the parent of entry {entry['id']:.40} is missing, so the conversation begins there")
        return by_id.get(wanted or "")

    live = branch(linked[-1], parent_of)
    left_out.count(ABANDONED, _count_spoken(entries) - _count_spoken(live))
    return live


def _count_spoken(entries: list[Json]) -> int:
    return sum(entry.get("type") in _SPOKEN for entry in entries)


def _after_compaction(live: list[Json], records: list[Json], left_out: LeftOut) -> list[Json]:
    """The latest summary, the entries that it kept, and all that came after it."""
    at = next((at for at in reversed(range(len(live))) if live[at].get("type") == "compaction"), None)
    if at is None:
        return live
    compaction = live[at]
    if "retainedTail" in compaction:
        kept = [{"type": "message", "message": message} for message in objects(compaction, "retainedTail")]
    elif (line := maybe(compaction, "firstKeptEntryIndex", int)) is not None:  # version 1, which counts the header
        kept = records[max(line, 1) : at + 1]
    else:
        first = maybe(compaction, "firstKeptEntryId", str)
        kept = live[next((index for index in range(at) if first and live[index].get("id") == first), at) : at]
    kept = [entry for entry in kept if entry.get("type") != "compaction"]
    left_out.count(COMPACTED, max(_count_spoken(live[:at]) - _count_spoken(kept), 0))
    return [compaction, *kept, *live[at + 1 :]]


def _setup(live: list[Json]) -> tuple[list[Message], list[Tool]]:
    """The system prompt and the tools. Each system message changes them, and a compaction states them anew."""
    texts: list[str] = []
    sections: dict[str, str | None] = {}
    tools: dict[str, Tool] = {}
    for entry in live:
        change = inner(entry, "message") if entry.get("type") == "message" else {}
        if entry.get("type") == "compaction" and (change := inner(entry, "systemMessage")):
            texts, sections, tools = [], {}, {}
        if change.get("role") == "system":
            texts += [need(part, "text", str) for part in text_or_parts(change, "content")]
            sections |= {name: maybe(change["sections"], name, str) for name in inner(change, "sections")}
            for removed in objects(change, "toolsRemoved"):
                tools.pop(need(removed, "name", str), None)
            tools |= {tool.name: tool for tool in map(function_tool, objects(change, "toolsAdded"))}
    prompt = "\n\n".join(filter(None, [*texts, *sections.values()]))
    return [system(prompt)] if prompt else [], [*tools.values()]


def _edited(entries: list[Json], left_out: LeftOut) -> Iterator[Json]:
    """Each entry's message, as the latest `context_edit` of it left it. An entry that has none is its own."""
    edits = {need(each, "targetId", str): each for each in entries if each.get("type") == "context_edit"}
    for entry in entries:
        if entry.get("type") not in _SPOKEN:
            continue
        wire = need(entry, "message", dict) if entry["type"] == "message" else entry
        edit = edits.get(maybe(entry, "id", str) or "")
        if edit is None:
            yield wire
        elif replacement := inner(edit, "replacement"):
            yield wire | {"content": text_or_parts(replacement, "content")}
        else:
            left_out.count(_HIDDEN)


def _messages(wire: Json, left_out: LeftOut) -> list[Message]:
    match role := maybe(wire, "role", str) or need(wire, "type", str):
        case "user" | "custom" | "custom_message" | "hookMessage":
            return [Message("user", _content(wire, left_out), injected=role != "user")]
        case "assistant" if wire.get("stopReason") in ("error", "aborted"):  # pi never sends them again
            left_out.count(FAILED_REPLIES)
        case "assistant":
            return _reply(wire, left_out)
        case "toolResult":
            call_id, name = need(wire, "toolCallId", str).partition("|")[0], maybe(wire, "toolName", str)
            return [Message("tool", _content(wire, left_out), call_id, name, is_error=bool(wire.get("isError")))]
        case "bashExecution" if wire.get("excludeFromContext"):
            left_out.count(_HIDDEN)
        case "bashExecution":
            return [user(_shell_report(wire))]
        case "compaction" | "compactionSummary" | "branch_summary" | "branchSummary":
            words = _AFTER_COMPACTION if role.startswith("compaction") else _AFTER_BRANCH
            return [user(words.format(need(wire, "summary", str)), injected=True)]
        case _ if role != "system":
            left_out.kind(role, UNKNOWN_ROLES)
    return []


def _content(wire: Json, left_out: LeftOut) -> tuple[Content, ...]:
    return text_and_media(wire, "content", left_out, image=_image)


def _image(part: Json, left_out: LeftOut) -> Content | None:
    return media(left_out, need(part, "data", str), need(part, "mimeType", str), is_image=True)


def _shell_report(wire: Json) -> str:
    output = maybe(wire, "output", str)
    paragraphs = [f"Ran `{need(wire, 'command', str)}`\n" + (f"```\n{output}\n```" if output else "(no output)")]
    if wire.get("cancelled"):
        paragraphs.append("(command cancelled)")
    elif code := count(wire, "exitCode"):
        paragraphs.append(f"Command exited with code {code}")
    if wire.get("truncated") and (path := maybe(wire, "fullOutputPath", str)):
        paragraphs.append(f"[Output truncated. Full output: {path}]")
    return "\n\n".join(paragraphs)


def _reply(wire: Json, left_out: LeftOut) -> list[Message]:
    api, model = maybe(wire, "api", str) or "", maybe(wire, "model", str)
    provider = issuer_of(maybe(wire, "provider", str), api=api, model=model)
    pieces: list[Piece] = []
    for part in text_or_parts(wire, "content"):
        if part.get("type") not in ("text", "thinking", "toolCall"):
            left_out.kind(part.get("type"), UNKNOWN_PARTS)
        elif "responses" in api:
            pieces.append(_item(part))
        elif provider == "openrouter":
            pieces += _openrouter_pieces(part)
        else:
            pieces.append(Piece(_block(part)))
    stop_reason, usage = maybe(wire, "stopReason", str), _usage(inner(wire, "usage"))
    return reply_of(pieces, provider, wire, left_out, model=model, stop_reason=stop_reason, usage=usage)


def _block(part: Json) -> Text | Thinking | ToolCall:
    if part["type"] == "text":
        return Text(need(part, "text", str), maybe(part, "textSignature", str) or None)
    if part["type"] == "toolCall":
        call_id, signature = need(part, "id", str).partition("|")[0], maybe(part, "thoughtSignature", str) or None
        return ToolCall(call_id, need(part, "name", str), arguments_in(part, "arguments"), signature=signature)
    signature = maybe(part, "thinkingSignature", str) or None
    if part.get("redacted"):  # its text is a notice for the screen
        return Thinking("", signature, redacted=True)
    return Thinking(maybe(part, "thinking", str) or "", None if signature in _FIELD_NAMES else signature)


def _item(part: Json) -> Piece:
    """With the Responses API, a signature is the item's id or JSON, and a call's id is "CALL|ITEM"."""
    block = _block(part)
    if isinstance(block, ToolCall):
        return Piece(block, part["id"].partition("|")[2])
    item = parse_object(block.signature or "") or {"id": block.signature}
    fields = {key: value for key, value in item.items() if type(value) is str}
    return Piece(block.replace(signature=fields.get("encrypted_content")), fields.get("id"), fields.get("phase"))


def _openrouter_pieces(part: Json) -> list[Piece]:
    """With OpenRouter, a signature is the JSON of one of its `reasoning_details`, or of a list of them."""
    block = _block(part)
    details = []
    if block.signature and block.signature.startswith(("[", "{")):
        try:
            given = parse(block.signature)
        except InputError:
            raise Malformed("its signature is not the JSON of reasoning details", part) from None
        details = [*map(Piece, reasoning_details(given if type(given) is list else [given], part))]
    if details and isinstance(block, Thinking):
        return details
    return [*details, Piece(block.replace(signature=None))]


def _usage(usage: Json) -> Usage | None:
    if not usage:
        return None
    read, written = count(usage, "cacheRead"), count(usage, "cacheWrite")
    return Usage(
        count(usage, "input") + read + written, count(usage, "output"), read, written, count(usage, "reasoning")
    )
