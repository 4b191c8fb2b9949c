"""The messages of a request, both ways."""

from functools import partial
from typing import Any

from crossturn import Message, Text
from crossturn.adapter import Json, Reader, inner, mismatch, need, restore, unfold
from crossturn_adapters._shared.cache_control import read_marker, with_marker
from crossturn_adapters._shared.turns import AS_LIST, TurnNotes, message_of, plain_text
from crossturn_adapters.openai_chat.assistant import read_assistant, write_assistant
from crossturn_adapters.openai_chat.calls import legacy_id
from crossturn_adapters.openai_chat.dialect import Dialect, WithDialect
from crossturn_adapters.openai_chat.notes import BlockNotes
from crossturn_adapters.openai_chat.parts import read_parts, write_part


def read_messages(provider: WithDialect, reader: Reader, wires: list[Json], model: str | None) -> list[Message]:
    dialect, messages = provider.dialect, []
    for wire in wires:
        role = wire.get("role")
        if role == "assistant":
            messages.append(read_assistant(dialect, reader, wire, False, model))
        elif role == "tool":
            messages.append(_read_message(dialect, reader, wire, "tool", need(wire, "tool_call_id", str)))
        elif role == "user":
            messages.append(_read_message(dialect, reader, wire, "user"))
        elif role in ("system", "developer"):
            messages.append(_read_message(dialect, reader, wire, "system"))
        elif role == "function":
            name = need(wire, "name", str)
            messages.append(_read_message(dialect, reader, wire, "tool", legacy_id(name), name))
        else:
            raise mismatch(wire, "role", "one of assistant, user, system, developer, tool, function")
    reader.places += range(len(messages))
    if provider.profile.turns.must_alternate:  # the hosted API is more lenient than the chat templates that ask this
        for index in range(1, len(messages)):
            before, role = messages[index - 1].role, messages[index].role
            if before == role != "tool" or (before, role) == ("user", "system"):
                messages[index] = reader.marked(messages[index], own_turn=True, in_place=True)
    return messages


def _read_message(
    dialect: Dialect, reader: Reader, wire: Json, role: Any, call_id: str | None = None, legacy_name: str | None = None
) -> Message:
    content = wire.get("content")
    if type(content) is str or (content is None and role == "tool"):
        message = Message(role, (Text(content),) if content else (), call_id)
    elif type(content) in (list, tuple):
        parts = read_parts(dialect, reader, wire)
        message = message_of(reader, role, parts).replace(tool_call_id=call_id)
        message = reader.spelled(message, AS_LIST) if parts else message
    else:
        raise mismatch(wire, "content", "a string or a list")
    if not content and role != "tool":
        message = reader.marked(message, empty=True)
    ours = _message_wire(message, content or "", legacy_name)
    if "cache_control" in wire:
        message = read_marker(reader, message, wire["cache_control"])
        with_marker(ours, message)
    return reader.keep(message, wire, ours)


def write_messages(dialect: Dialect, messages: tuple[Message, ...]) -> list[Json]:
    wires = []
    legacy_names: dict[str | None, str] = {}  # by id, for the last assistant message's call in the old form
    for message in messages:
        role, text = message.role, plain_text(message)
        if text is None and role == "assistant":
            wire = write_assistant(dialect, message)
            legacy_names = _legacy_names(message) if "function_call" in wire else {}
        else:
            content = _write_content(dialect, message) if text is None else text
            wire = _message_wire(message, content, legacy_names.get(message.tool_call_id) if legacy_names else None)
            if message.residue is not None:
                wire = restore(with_marker(wire, message), message.residue)
        if message.stop_reason and (audio := inner(wire, "audio")).get("id"):  # a spoken reply goes back by its id
            wire["audio"] = {"id": audio["id"]}
        wires.append(wire)
    return wires


def _legacy_names(message: Message) -> dict[str | None, str]:
    first = [call for call in message.tool_calls if BlockNotes.of(call).legacy][:1]
    return {call.id: call.name for call in first}


def _write_content(dialect: Dialect, message: Message) -> str | list[Json]:
    parts = unfold(message.content, message.residue, partial(write_part, dialect))
    if TurnNotes.of(message).as_list or (parts and message.role == "user"):
        return parts
    # A list outside a user message is more than many servers take.
    if all(each.keys() == {"type", "text"} for each in parts):
        return "\n\n".join(need(each, "text", str) for each in parts)
    return parts


def _message_wire(message: Message, content: Any, legacy_name: str | None) -> Json:
    if message.role != "tool":
        return {"role": message.role, "content": content}
    if legacy_name is not None:
        return {"role": "function", "name": legacy_name, "content": content}
    return {"role": "tool", "tool_call_id": message.tool_call_id or "", "content": content}
