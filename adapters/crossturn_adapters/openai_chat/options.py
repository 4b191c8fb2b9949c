"""The options of a Chat Completions request, both ways."""

from operator import attrgetter
from typing import Any

from crossturn import Options, Request, ServerTool
from crossturn.adapter import Json, OptionKeys, inner, maybe
from crossturn_adapters._shared import openai, response_format
from crossturn_adapters._shared.tool_choice import free_text_entries
from crossturn_adapters.openai_chat.dialect import Dialect, EffortKey, WithDialect
from crossturn_adapters.openai_chat.notes import RequestNotes
from crossturn_adapters.openai_chat.tools import KINDS, is_option

# Few requests have any of these, and one test tells, so they are copied apart from the others.
_RARE_KEYS = {
    "top_k": "top_k",
    "seed": "seed",
    "presence_penalty": "presence_penalty",
    "frequency_penalty": "frequency_penalty",
    "verbosity": "verbosity",
    "cache_key": "prompt_cache_key",
}
_RARE, _rare_values, _NONE_SET = OptionKeys(_RARE_KEYS), attrgetter(*_RARE_KEYS), (None,) * len(_RARE_KEYS)
_RARE_WIRE_KEYS = frozenset({*_RARE_KEYS.values(), "random_seed"})

OPTIONS = OptionKeys(
    copied={
        "temperature": "temperature",
        "top_p": "top_p",
        "stop": "stop",
        "parallel_calls": "parallel_tool_calls",
        "stream": "stream",
        "store": "store",
    },
    built={
        **_RARE_KEYS,
        "max_tokens": "max_completion_tokens",
        "tool_choice": "tool_choice",
        "allowed_tools": "tool_choice",
        "thinking": "reasoning_effort",
        "response_schema": "response_format.json_schema.schema",
        "schema_name": "response_format.json_schema.name",
        "schema_description": "response_format.json_schema.description",
        "strict_schema": "response_format.json_schema.strict",
    },
)
_THINKING_KEYS = frozenset({"reasoning_effort", "reasoning", "thinking"})


def read_options(dialect: Dialect, body: Json, is_legacy: bool) -> tuple[Options, RequestNotes]:
    options = OPTIONS.read(body)
    if "response_format" in body:
        options |= response_format.read(inner(body, "response_format"))
    if not _RARE_WIRE_KEYS.isdisjoint(body):
        options |= _RARE.read(body) | {"seed": maybe(body, dialect.seed_key, int)}
    if (choice := body.get("function_call" if is_legacy else "tool_choice")) is not None:
        if is_legacy and isinstance(choice, dict):
            choice = {"type": "function", "function": choice}
        options |= openai.read_tool_choice(choice, KINDS)
    spelling: dict[str, Any] = {}
    for key in ("max_tokens", "max_completion_tokens"):
        if key in body and (limit := maybe(body, key, int)) is not None:
            options["max_tokens"], spelling["limit_key"] = limit, key
    if not _THINKING_KEYS.isdisjoint(body):
        key = dialect.effort_key
        if (thinking := _read_thinking(key, body)) is not None:
            options["thinking"] = thinking
            if key != "thinking":  # which a host takes from some of its models only
                spelling["effort_key"] = key
    return Options(**options), RequestNotes(**spelling)


def write_options(provider: WithDialect, request: Request) -> Json:
    options, notes, dialect = request.options, RequestNotes.of(request), provider.dialect
    body = {"model": request.model, **OPTIONS.write(options)} if request.model else OPTIONS.write(options)
    if options.max_tokens is not None:
        body[notes.limit_key or dialect.limit_key] = options.max_tokens
    if options.tool_choice or options.allowed_tools:
        choice = openai.write_tool_choice(options, openai.nested, free_text_entries(request, openai.nested))
        if notes.functions:
            body["function_call"] = choice.get("function", choice) if isinstance(choice, dict) else choice
        else:
            body["tool_choice"] = choice
    if options.response_schema is not None:
        body["response_format"] = response_format.write(options, openai.nested)
    if options.thinking is not None:
        body |= _write_thinking(notes.effort_key or dialect.effort_key, options.thinking)
    if _rare_values(options) != _NONE_SET:
        body |= {dialect.seed_key if key == "seed" else key: value for key, value in _RARE.write(options).items()}
    for tool in request.tools:
        if type(tool) is ServerTool and is_option(provider, tool):
            body["web_search_options"] = {}
    return body


def _read_thinking(key: EffortKey, body: Json) -> str | int | None:
    settings = {} if key == "reasoning_effort" else inner(body, key)
    effort = settings.get("effort") if key == "reasoning" else body.get("reasoning_effort")
    if settings.get("type") == "disabled" or settings.get("enabled") is False:
        return "none"
    if effort in openai.EFFORTS:
        return str(effort)
    if type(budget := settings.get("max_tokens")) is int and budget > 0:
        return budget
    return "auto" if settings.get("type") == "enabled" or settings.get("enabled") is True else None


def _write_thinking(key: EffortKey, asked: str | int) -> Json:
    if key == "reasoning":
        if isinstance(asked, int):
            return {key: {"max_tokens": asked}}
        return {key: {"enabled": True} if asked == "auto" else {"effort": asked}}
    if key == "thinking":
        switch: Json = {key: {"type": "disabled" if asked == "none" else "enabled"}}
        return switch if asked in ("none", "auto") else switch | {"reasoning_effort": asked}
    return {key: asked}
