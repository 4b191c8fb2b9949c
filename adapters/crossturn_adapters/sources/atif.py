"""Trajectories in version 1 of the Agent Trajectory Interchange Format.

Where: `agent/trajectory.json` in a Harbor trial, and whatever else writes ATIF.
Carries: the system prompt, messages, calls and results, feedback from the environment, reasoning without signatures,
tools, models and usage.
Left out: subagents, media that is in other files, and a continuation in another file.
"""

from collections.abc import Iterator
from typing import Any

from crossturn import Content, Message, Thinking, ToolCall, Usage
from crossturn.adapter import Found, Json, Reading, Source, arguments_in, count, inner, maybe, need, objects
from crossturn_adapters.sources._shared.content import linked_media, text_and_media
from crossturn_adapters.sources._shared.history import Timeline, transcript
from crossturn_adapters.sources._shared.issuers import Author, author_of
from crossturn_adapters.sources._shared.left_out import LeftOut
from crossturn_adapters.sources._shared.replies import Piece, reply_of
from crossturn_adapters.sources._shared.tools import function_tools


class Atif(Source):
    description = "ATIF trajectories"

    def stands_alone(self, record: Json) -> bool:
        return self.recognises(record)

    def recognises(self, document: Any) -> bool:
        return isinstance(document, dict) and str(document.get("schema_version")).startswith("ATIF-v1")

    def read(self, document: Json, reading: Reading) -> Iterator[Found]:
        yield _trajectory(document, reading.full_history)


def _trajectory(trajectory: Json, full_history: bool) -> Found:
    left_out, agent = LeftOut(), inner(trajectory, "agent")
    default = author_of(maybe(agent, "model_name", str))
    timeline = Timeline[Message](full_history, left_out)
    for step in objects(trajectory, "steps", required=True):
        source = need(step, "source", str)
        if source == "agent":
            timeline.entries += _reply(step, default, left_out)
        elif source not in ("system", "user"):
            left_out.kind(source, "steps of unknown sources")
            continue
        elif change := inner(inner(step, "extra"), "context_management"):
            # Its message is for the reader. The model saw only its observation.
            if change.get("boundary") == "replace":
                timeline.compact()
        elif content := _content(step, "message", left_out):
            timeline.entries.append(Message("system" if source == "system" else "user", content))
        timeline.entries += _observed(step, left_out)
    left_out.count("trajectories of subagents", len(objects(trajectory, "subagent_trajectories")))
    if path := maybe(trajectory, "continued_trajectory_ref", str):
        left_out.note(f"the trajectory continues in {path!a:.200}")
    tools = function_tools(objects(agent, "tool_definitions"), left_out)
    return transcript(timeline.entries, left_out, tools=tools, provider=default.provider, model=default.model)


def _reply(step: Json, default: Author, left_out: LeftOut) -> list[Message]:
    name = maybe(step, "model_name", str)
    author = default if name in (None, default.model) else author_of(name)
    blocks = [Thinking(maybe(step, "reasoning_content", str) or ""), *_content(step, "message", left_out)]
    for call in objects(step, "tool_calls"):
        arguments = {} if call.get("arguments") is None else arguments_in(call, "arguments")
        blocks.append(ToolCall(need(call, "tool_call_id", str), need(call, "function_name", str), arguments))
    usage = _usage(inner(step, "metrics"))
    return reply_of(map(Piece, blocks), author.provider, step, left_out, model=author.model, usage=usage)


def _observed(step: Json, left_out: LeftOut) -> list[Message]:
    """One result for each call that was answered, and then the feedback that answers none."""
    by_call: dict[str | None, list[Content]] = {}
    for result in objects(inner(step, "observation"), "results"):
        left_out.count("references to subagents", len(objects(result, "subagent_trajectory_ref")))
        call_id = maybe(result, "source_call_id", str) or None
        by_call.setdefault(call_id, []).extend(_content(result, "content", left_out))
    feedback = by_call.pop(None, [])
    results = [Message("tool", tuple(content), call_id) for call_id, content in by_call.items()]
    return [*results, Message("user", tuple(feedback), injected=True)] if feedback else results


def _content(holder: Json, key: str, left_out: LeftOut) -> tuple[Content, ...]:
    return text_and_media(holder, key, left_out, image=_media, audio=_media)


def _media(part: Json, left_out: LeftOut) -> Content | None:
    source = need(part, "source", dict)
    return linked_media(left_out, need(source, "path", str), maybe(source, "media_type", str))


def _usage(metrics: Json) -> Usage | None:
    if metrics.keys().isdisjoint(("prompt_tokens", "completion_tokens")):
        return None
    return Usage(count(metrics, "prompt_tokens"), count(metrics, "completion_tokens"), count(metrics, "cached_tokens"))
