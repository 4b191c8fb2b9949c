"""From spans to conversations. Each call to a model repeats the history, so a later one supersedes an earlier."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

from crossturn import InputError
from crossturn.adapter import Json, digest, parse
from crossturn_adapters._shared.arguments import from_text
from crossturn_adapters.sources._shared.left_out import LeftOut
from crossturn_adapters.sources.otel.messages import REASONING
from crossturn_adapters.sources.otel.spans import INPUT, OUTPUT, Span

_NOT_MODELS = ("invoke_agent", "invoke_workflow", "create_agent", "execute_tool")
_OTHER_SPANS = "spans that add no messages"


class Call(NamedTuple):
    """A span, with its attributes that hold JSON parsed."""

    wire: Json
    attributes: Json
    trace: str | None
    system: list[Json]
    sent: list[Json]
    replies: list[Json]
    tools: list[Json]


class Turn(NamedTuple):
    message: Json
    call: Call
    is_reply: bool = False
    """It is the call's output, and so the span's model and usage are its own."""


@dataclass(eq=False)
class Thread:
    last: Call
    system: list[Turn] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    history: str = ""
    """The hash of `turns`."""
    notes: list[str] = field(default_factory=list)


def threads_of(spans: list[Span], left_out: LeftOut) -> list[Thread]:
    """The conversations, in the order in which they began."""
    threads: list[Thread] = []
    by_history: defaultdict[str, dict[Thread, None]] = defaultdict(dict)
    by_trace: dict[str | None, Thread] = {}
    for call in _calls(spans, left_out):
        hashes = _hashes(call.sent)
        thread = next((next(reversed(by_history[each])) for each in reversed(hashes[1:]) if by_history.get(each)), None)
        new = call.sent[len(thread.turns) if thread else 0 :]
        if thread is None and call.trace in by_trace and _only_answers(call, by_trace[call.trace]):
            thread = by_trace[call.trace]
        if thread is None:
            thread = Thread(call)
            threads.append(thread)
        by_history[thread.history].pop(thread, None)
        _extend(thread, call, new)
        by_history[thread.history][thread] = None
        by_trace[call.trace] = thread
    return threads


def _extend(thread: Thread, call: Call, new: list[Json]) -> None:
    if call.system:
        if thread.system and call.system != [turn.message for turn in thread.system]:
            thread.notes.append("an earlier span had other system instructions")
        thread.system = [Turn(message, call) for message in call.system]
    replies = call.replies
    if call.attributes.get("gen_ai.request.choice.count") not in (None, 1) and replies[1:]:
        thread.notes.append("a reply's further choices")
        replies = replies[:1]
    if not replies:
        thread.notes.append(f"a request has no reply: {call.attributes.get('error.type', 'none was recorded')!s:.80}")
    thread.history = _hashes([*new, *replies], thread.history)[-1]
    thread.turns += [Turn(message, call) for message in new]
    thread.turns += [Turn(message, call, is_reply=True) for message in replies]
    thread.last = call


def _only_answers(call: Call, thread: Thread) -> bool:
    """Where the provider keeps the history, a request starts with the results of the last reply's calls."""
    if not (call.sent and thread.turns):
        return False
    asked = [part.get("id") for part in _parts(thread.turns[-1].message) if part.get("type") == "tool_call"]
    first = _parts(call.sent[0])[:1]
    return any(part.get("type") == "tool_call_response" and part.get("id") in asked for part in first)


def _hashes(messages: list[Json], start: str = "") -> list[str]:
    """One for each prefix. A reply comes back without its reasoning, and with its arguments spelled in another way."""
    hashes = [start]
    for message in messages:
        said = [_gist(part) for part in _parts(message) if part.get("type") not in REASONING]
        hashes.append(digest([hashes[-1], message.get("role"), [each for each in said if each]]))
    return hashes


def _gist(part: Json) -> Any:
    if part.get("type") == "tool_call":
        arguments = part.get("arguments") or {}
        return part.get("name"), from_text(arguments) if isinstance(arguments, str) else arguments
    return part.get("content") if part.get("type") == "text" else part


def _parts(message: Json) -> list[Json]:
    """A faulty part is reported later, when the message is read."""
    parts = message.get("parts")
    return [part for part in parts if isinstance(part, dict)] if isinstance(parts, list) else []


def _calls(spans: list[Span], left_out: LeftOut) -> list[Call]:
    """An agent's span repeats those of its model, and so counts only in a trace that has none."""
    read = [(span, _call(span, left_out)) for span in spans]
    traces = {span.trace for span, call in read if call and _operation(span) not in _NOT_MODELS}
    calls = []
    for span, call in read:
        if call and (_operation(span) not in _NOT_MODELS or span.trace not in traces):
            calls.append(call)
        else:
            left_out.kind(_operation(span) or span.wire.get("name"), _OTHER_SPANS)
    return calls


def _operation(span: Span) -> Any:
    return span.attributes.get("gen_ai.operation.name")


def _call(span: Span, left_out: LeftOut) -> Call | None:
    sent = _listed(span, INPUT, left_out) or _listed(span, "pydantic_ai.all_messages", left_out)
    replies = _listed(span, OUTPUT, left_out)
    if not (sent or replies):
        return None
    system = list(takewhile(lambda message: message.get("role") in ("system", "developer"), sent))
    sent = sent[len(system) :]
    instructions = span.attributes.get("gen_ai.system_instructions")
    if isinstance(instructions, str) and not instructions.startswith("["):
        parts = [{"type": "text", "content": instructions}]
    else:
        parts = _listed(span, "gen_ai.system_instructions", left_out)
    if parts and not any(_parts(message) == parts for message in system):
        system.insert(0, {"role": "system", "parts": parts})
    return Call(*span, system, sent, replies, _listed(span, "gen_ai.tool.definitions", left_out))


def _listed(span: Span, name: str, left_out: LeftOut) -> list[Json]:
    """An attribute that is a list of objects, or the JSON of one. Exporters cut long attributes short."""
    if (value := span.attributes.get(name)) in (None, ""):
        return []
    try:
        value = parse(value) if isinstance(value, str) else value
    except InputError:
        value = None
    if isinstance(value, list) and all(isinstance(each, dict) for each in value):
        return value
    left_out.kind(name, "attributes that are cut short, or are not a list of objects")
    return []
