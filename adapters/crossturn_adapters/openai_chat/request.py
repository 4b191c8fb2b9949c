"""The body of a Chat Completions request."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from crossturn import Message, Options, Request, ServerTool, Text, Tool
from crossturn.adapter import (
    NUMBER,
    Fields,
    Json,
    Reader,
    Unknown,
    fold,
    hint,
    inner,
    maybe,
    mismatch,
    need,
    objects,
    restore,
    unfold,
)
from crossturn_adapters._shared import openai
from crossturn_adapters._shared.tools import read_server_tool, write_server_tool
from crossturn_adapters._shared.turns import message_of, plain_text
from crossturn_adapters.openai_chat.assistant import LEGACY_ID, read_assistant, write_assistant
from crossturn_adapters.openai_chat.dialect import Dialect
from crossturn_adapters.openai_chat.parts import read_part, write_part

_OPTIONS = Fields(
    temperature=("temperature", NUMBER),
    top_p=("top_p", NUMBER),
    seed=("seed", int),
    stop=("stop", tuple),
    parallel_calls=("parallel_tool_calls", bool),
    stream=("stream", bool),
)
_PLAIN_KEYS = _OPTIONS.keys | {"model", "messages", "tools", "max_tokens", "max_completion_tokens"}
_FUNCTION_KEYS = frozenset({"name", "description", "parameters", "strict"})
_ROLES = {"user": "user", "system": "system", "developer": "system", "tool": "tool", "function": "tool"}


def read_request(provider: Dialect, body: Json, reader: Reader) -> Request:
    messages = _read_messages(provider, reader, objects(body, "messages", required=True))
    legacy = "functions" in body and not body.get("tools")
    wires = objects(body, "functions" if legacy else "tools")
    tools, residue = fold(reader, [_read_tool(provider, reader, each, legacy) for each in wires])
    options = _OPTIONS.read(body)
    options["max_tokens"] = maybe(body, "max_completion_tokens", int) or maybe(body, "max_tokens", int)
    plain = body.keys() <= _PLAIN_KEYS
    options = options if plain else options | _read_options(provider, body)
    request = Request(tuple(messages), tools, Options(**options), maybe(body, "model", str), residue=residue)
    if plain and not reader.exact:
        return request
    lists = {"messages": body["messages"]} | ({"functions" if legacy else "tools": wires} if wires else {})
    if legacy:
        request = reader.hinted(request, functions=True)
    if maybe(body, "web_search_options", dict) is not None:
        request = replace(
            request, tools=(*tools, ServerTool("web_search", reader.hints(type="web_search", option=True)))
        )
    return reader.keep(request, body, _write_settings(provider, request) | lists)


def write_request(provider: Dialect, request: Request) -> Json:
    body = _write_settings(provider, request)
    body["messages"] = [_write_message(provider, message) for message in request.messages]
    legacy = hint(request, "functions")
    if tools := unfold(request.tools, request.residue, lambda tool: _write_tool(provider, tool, legacy)):
        body["functions" if legacy else "tools"] = tools
    return restore(body, request.residue)


def _read_messages(provider: Dialect, reader: Reader, wires: list[Json]) -> list[Message]:
    messages = []
    for wire in wires:
        role, content = wire.get("role"), wire.get("content")
        if type(content) is str and content:
            if len(wire) == 2 and role in ("user", "assistant", "system"):
                messages.append(
                    Message(role, (Text(content),), provider=reader.issuer if role == "assistant" else None)
                )
                continue
            if len(wire) == 3 and role == "tool" and type(call_id := wire.get("tool_call_id")) is str:
                messages.append(Message("tool", (Text(content),), call_id))
                continue
        messages.append(
            read_assistant(provider, reader, wire) if role == "assistant" else _read_message(provider, reader, wire)
        )
    reader.places += range(len(messages))
    if provider.alternates:  # the hosted API is more lenient than the chat templates that the rule is for
        for index in range(1, len(messages)):
            before, role = messages[index - 1].role, messages[index].role
            if before == role != "tool" or (before, role) == ("user", "system"):
                messages[index] = reader.hinted(messages[index], split=True, in_place=True)
    return messages


def _read_message(provider: Dialect, reader: Reader, wire: Json) -> Message:
    role, content = _ROLES.get(str(wire.get("role"))), wire.get("content")
    if role is None:
        raise mismatch(wire, "role", f"one of assistant, {', '.join(_ROLES)}")
    if type(content) in (list, tuple):
        message = message_of(reader, role, [read_part(provider, reader, each) for each in objects(wire, "content")])
        message = reader.hinted(message, list=True) if reader.exact and content else message
    elif type(content) is str or (content is None and role == "tool"):
        message = message_of(reader, role, [Text(content)] if content else [])
    else:
        raise mismatch(wire, "content", "a string or a list")
    if role == "tool":
        legacy = wire["role"] == "function"
        message = replace(
            message, tool_call_id=LEGACY_ID + need(wire, "name", str) if legacy else need(wire, "tool_call_id", str)
        )
    elif not content:
        message = reader.hinted(message, empty=True)
    if role != "tool" and reader.skims(wire, {"role", "content"}):
        return message
    return reader.keep(message, wire, _write_message(provider, message) | ({"content": content} if content else {}))


def _write_message(provider: Dialect, message: Message) -> Json:
    role = message.role
    content: Any = plain_text(message)
    if role == "assistant":
        if content is not None and message.residue is None:
            return {"role": role, "content": content}
        wire = write_assistant(provider, message)
        if message.stop_reason and (audio := inner(wire, "audio")).get("id"):  # a spoken reply goes back by its id
            wire["audio"] = {"id": audio["id"]}
        return wire
    if content is None:
        content = unfold(message.content, message.residue, partial(write_part, provider))
        # A list outside a user message is more than many servers take.
        if not hint(message, "list") and (
            not content or (role != "user" and all(each.keys() == {"type", "text"} for each in content))
        ):
            content = "\n\n".join(each["text"] for each in content)
    if role != "tool":
        wire = {"role": role, "content": content}
    elif (call_id := message.tool_call_id or "").startswith(LEGACY_ID):
        wire = {"role": "function", "name": call_id.removeprefix(LEGACY_ID), "content": content}
    else:
        wire = {"role": role, "tool_call_id": call_id, "content": content}
    return wire if message.residue is None else restore(wire, message.residue)


def _read_tool(provider: Dialect, reader: Reader, wire: Json, legacy: bool) -> Tool | ServerTool | Unknown:
    kind = maybe(wire, "type", str) or "function"
    if kind != "function":
        offered = next((name for name, each in provider.server_tools.items() if each.get("type") == kind), None)
        return read_server_tool(reader, offered, wire) if offered else Unknown(kind, wire)
    fields = wire if legacy else need(wire, "function", dict)
    tool = openai.read_function(fields)
    if len(wire) == 2 and reader.skims(fields, _FUNCTION_KEYS):
        return tool
    return reader.keep(tool, wire, _write_tool(provider, tool, legacy) or {})


def _write_tool(provider: Dialect, tool: Tool | ServerTool, legacy: bool) -> Json | None:
    if isinstance(tool, ServerTool):
        return None if _is_option(provider, tool) else write_server_tool(provider, tool)
    fields = openai.function_fields(tool)
    return restore(fields if legacy else {"type": "function", "function": fields}, tool.residue)


def _is_option(provider: Dialect, tool: Tool | ServerTool) -> bool:
    """Whether a tool is OpenAI's web search, which is asked for beside the tool list."""
    return type(tool) is ServerTool and bool(hint(tool, "option") or not provider.server_tools.get(tool.type))


def _read_options(provider: Dialect, body: Json) -> dict[str, Any]:
    options = openai.read_tool_choice(body.get("tool_choice")) | openai.read_format(inner(body, "response_format"))
    effort = (
        inner(body, "reasoning").get("effort") if provider.effort_key == "reasoning" else body.get("reasoning_effort")
    )
    return options | {"thinking": effort} if effort in openai.EFFORTS else options


def _write_settings(provider: Dialect, request: Request) -> Json:
    options = request.options
    body = {"model": request.model, **_OPTIONS.write(options)} if request.model else _OPTIONS.write(options)
    if options.max_tokens is not None:
        body[provider.limit_key] = options.max_tokens
    if choice := openai.write_tool_choice(options, openai.nested):
        body["tool_choice"] = choice
    if options.response_schema is not None:
        body["response_format"] = openai.write_format(options, openai.nested)
    if options.thinking is not None:
        body[provider.effort_key] = (
            {"effort": options.thinking} if provider.effort_key == "reasoning" else options.thinking
        )
    if ServerTool in map(type, request.tools) and any(_is_option(provider, tool) for tool in request.tools):
        body["web_search_options"] = {}
    return body
