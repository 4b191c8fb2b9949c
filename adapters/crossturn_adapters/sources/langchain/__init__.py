"""LangChain and LangGraph, Python or JavaScript: messages as objects, or as `messages_to_dict`, `dumpd` or
`model_dump` saves them, in a list or in a graph's state.

It carries text, media, calls and results, cache markers, reasoning with its signatures, and each reply's model and
usage, from LangChain's standard blocks or the provider's own. It defines no tools. Left out: a result's `artifact`,
the rest of a graph's state, citations in the standard form, and RemoveMessage.
"""

import sys
from collections.abc import Iterator
from typing import Any

from crossturn import Message
from crossturn.adapter import Found, Json, Malformed, Reading, Source, detach, maybe, need
from crossturn_adapters.sources._shared.call_ids import paired
from crossturn_adapters.sources._shared.history import transcript
from crossturn_adapters.sources._shared.left_out import LeftOut
from crossturn_adapters.sources._shared.records import holds_messages, messages_in
from crossturn_adapters.sources.langchain.blocks import read_content
from crossturn_adapters.sources.langchain.replies import read_reply

# By a message's type, or its class's name without "Message" and "Chunk".
_ROLES: dict[str, Any] = {
    "human": "user",
    "user": "user",
    "ai": "assistant",
    "assistant": "assistant",
    "system": "system",
    "developer": "system",
    "tool": "tool",
    "function": "tool",
}


class LangChain(Source):
    description = "LangChain messages and LangGraph states"

    def from_objects(self, value: Any) -> Any:
        # Whoever has its objects has imported it.
        if (module := sys.modules.get("langchain_core.messages.base")) is None:
            return None
        if callable(getattr(value, "to_messages", None)):  # a prompt's value
            value = value.to_messages()
        state = value if isinstance(value, dict) else getattr(value, "values", None)  # a graph's snapshot
        held = state.get("messages") if isinstance(state, dict) else getattr(value, "messages", value)
        messages = held if isinstance(held, list | tuple) else [held]
        if not any(isinstance(each, module.BaseMessage) for each in messages):
            return None
        plain = [_fields(each) if isinstance(each, module.BaseMessage) else detach(each) for each in messages]
        # The rest of a state may be anything, and only its names are needed.
        return {**dict.fromkeys(map(str, state), True), "messages": plain} if isinstance(state, dict) else plain

    def recognises(self, document: Any) -> bool:
        return any(map(_is_telling, messages_in(_state(document))))

    def can_read(self, document: Any) -> bool:
        return bool(messages_in(_state(document)))

    def stands_alone(self, record: Json) -> bool:
        return holds_messages(_state(record)) and self.recognises(record)

    def read(self, document: Any, reading: Reading) -> Iterator[Found]:
        left_out = LeftOut()
        unwrapped = [_unwrapped(wire) for wire in messages_in(_state(document), left_out)]
        # A file's id does not say who holds the file. It can only be whoever was answering.
        replies = {
            at: read_reply(fields, left_out)
            for at, (kind, fields) in enumerate(unwrapped)
            if _ROLES.get(kind) == "assistant"
        }
        issuers = {message.provider for reply in replies.values() for message in reply}
        holder = issuers.pop() if len(issuers) == 1 else None
        messages: list[Message] = []
        for at, (kind, fields) in enumerate(unwrapped):
            if at in replies:
                messages += replies[at]
            elif kind == "remove":
                left_out.kind("RemoveMessage")
            else:
                messages.append(_read_input(kind, fields, holder, left_out))
        yield transcript(paired(messages), left_out)


def _fields(message: Any) -> Json:
    """An artifact may be any object, as may the parsed answer among the additional arguments."""
    fields = dict(message)
    fields["artifact"] = None if fields.get("artifact") is None else True
    fields["additional_kwargs"] = {key: each for key, each in fields["additional_kwargs"].items() if key != "parsed"}
    plain: Json = detach(fields)
    return plain


def _state(document: Any) -> Any:
    """LangGraph's server has a thread's state under `values`, and a checkpoint has it under `channel_values`."""
    if isinstance(document, dict):
        return next(
            filter(holds_messages, (document, document.get("values"), document.get("channel_values"))), document
        )
    return document


def _is_telling(wire: Json) -> bool:
    """Other tools have records of the types "system" and "tool" too."""
    match wire:
        case {"lc": _, "id": [*_, str(name)], "kwargs": dict()}:
            return name.endswith(("Message", "MessageChunk"))
        case {"type": str(), "data": {"content": _, "additional_kwargs": _}} | {"type": str(), "additional_kwargs": _}:
            return True
        case {"type": "human" | "ai" | "AIMessageChunk"}:
            return "role" not in wire and ("content" in wire or "data" in wire)
    return False


def _unwrapped(wire: Json) -> tuple[str, Json]:
    """A message's kind and its fields, however it was saved."""
    if "lc" in wire:
        name, fields = str((need(wire, "id", list) or [""])[-1]), need(wire, "kwargs", dict)
    else:
        name = maybe(wire, "type", str) or need(wire, "role", str)
        fields = wire if "content" in wire else maybe(wire, "data", dict) or wire
    kind = name.removesuffix("Chunk").removesuffix("Message").lower()
    if kind in ("chat", "generic"):  # it may have any role, which a provider takes as a user's
        role = need(fields, "role", str)
        kind = role if role in _ROLES else "user"
    if kind not in _ROLES and kind != "remove":
        raise Malformed(f"not a kind of LangChain message: {name!r:.40}", wire)
    return kind, fields


def _read_input(kind: str, fields: Json, holder: str | None, left_out: LeftOut) -> Message:
    content = read_content(fields, holder, left_out)
    if _ROLES[kind] != "tool":
        return Message(_ROLES[kind], content)
    left_out.count("results' artifacts, which no model sees", fields.get("artifact") is not None)
    call_id, name = maybe(fields, "tool_call_id", str), maybe(fields, "name", str)
    return Message("tool", content, call_id, name, fields.get("status") == "error")
