"""UIMessage, which a chat's page keeps. One of the assistant's holds all the steps of a tool loop, results included."""

from collections.abc import Iterator

from crossturn import Message
from crossturn.adapter import Json, inner, maybe, need, objects
from crossturn_adapters.sources._shared.content import texts
from crossturn_adapters.sources._shared.left_out import LeftOut
from crossturn_adapters.sources.ai_sdk.model import DENIED, PartReader, read_input

_FOR_THE_SCREEN = "parts for the screen"


def is_ui_message(wire: Json) -> bool:
    return wire["role"] == "data" or any(
        wire.get(key) is not None for key in ("parts", "toolInvocations", "experimental_attachments")
    )


def read_ui_message(wire: Json, left_out: LeftOut) -> list[Message]:
    if wire["role"] == "data":
        left_out.kind("data", _FOR_THE_SCREEN)
        return []
    parts = []
    for part in (*(objects(wire, "parts") or _parts_before_there_were_any(wire)), *_attachments(wire)):
        if need(part, "type", str).startswith(("data-", "source")):
            left_out.kind(part["type"], _FOR_THE_SCREEN)
        else:
            parts.append(part)
    if wire["role"] != "assistant":
        return [read_input(wire, parts, left_out)]
    return [message for step in _steps(parts) if step for message in _read_step(wire, step, left_out)]


def _parts_before_there_were_any(wire: Json) -> list[Json]:
    calls = [{"type": "tool-invocation", "toolInvocation": each} for each in objects(wire, "toolInvocations")]
    return [*calls, {"type": "text", "text": text}] if (text := maybe(wire, "content", str)) else calls


def _attachments(wire: Json) -> Iterator[Json]:
    for each in objects(wire, "experimental_attachments"):
        mime_type, name = maybe(each, "contentType", str), maybe(each, "name", str)
        yield {"type": "file", "url": need(each, "url", str), "mediaType": mime_type, "filename": name}


def _steps(parts: list[Json]) -> Iterator[list[Json]]:
    """Version 4 may have no `step-start`. There, a step ends with its calls, which are numbered by step."""
    step: list[Json] = []
    for part in parts:
        follows_call = bool(step) and step[-1]["type"] == "tool-invocation"
        if part["type"] == "step-start" or (follows_call and _step_number(part) != _step_number(step[-1])):
            yield step
            step = []
        if part["type"] != "step-start":
            step.append(part)
    yield step


def _step_number(part: Json) -> int | None:
    return maybe(inner(part, "toolInvocation"), "step", int) or 0 if part["type"] == "tool-invocation" else None


def _read_step(wire: Json, parts: list[Json], left_out: LeftOut) -> list[Message]:
    reply, results = PartReader(parts, left_out), []
    for part in parts:
        kind = part["type"]
        if kind == "tool-invocation" and "toolInvocation" in part:
            call = need(part, "toolInvocation", dict)
            results += _read_tool(reply, call, need(call, "toolName", str), left_out)
        elif kind == "dynamic-tool":
            results += _read_tool(reply, part, need(part, "toolName", str), left_out)
        elif kind.startswith("tool-"):
            results += _read_tool(reply, part, kind.removeprefix("tool-"), left_out)
        elif kind == "reasoning" and "text" not in part:  # version 4
            for detail in objects(part, "details") or [{"text": need(part, "reasoning", str)}]:
                redacted = maybe(detail, "data", str)
                signature = redacted or maybe(detail, "signature", str)
                reply.add(reply.thinking(maybe(detail, "text", str) or "", signature, redacted=bool(redacted)))
        else:
            reply.read(part)
    return [*reply.messages(wire), *results]


def _read_tool(reply: PartReader, part: Json, name: str, left_out: LeftOut) -> list[Message]:
    """Add the call to `reply`, and give its result if it has one."""
    state = part.get("state")
    if state in ("input-streaming", "partial-call"):
        left_out.count("calls that were still being streamed")
        return []
    arguments = next((part[key] for key in ("input", "args", "rawInput") if part.get(key) is not None), None)
    reply.read_call(part, name, arguments)
    if state in ("output-available", "result"):
        result, failed = part.get("output", part.get("result")), False
    elif state == "output-error":
        result, failed = part.get("errorText"), True
    elif state == "output-denied":
        result, failed = inner(part, "approval").get("reason") or DENIED, True
    else:
        return []
    if part.get("providerExecuted"):
        reply.add_server_result(part["toolCallId"], name, result, failed)
        return []
    return [Message("tool", tuple(texts(result)), part["toolCallId"], name, failed)]
