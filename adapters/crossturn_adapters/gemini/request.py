"""The body of a generateContent request."""

from typing import Any

from crossturn import Options, Request, ServerTool, Tool
from crossturn.adapter import Json, Notes, OptionKeys, Reader, fold, inner, maybe, mismatch, objects, restore, strings
from crossturn_adapters._shared.google import LEVELS
from crossturn_adapters._shared.turns import TurnReader, leading_system, message_of, write_turns
from crossturn_adapters.gemini.dialect import WithDialect
from crossturn_adapters.gemini.parts import PartReader, PartWriter
from crossturn_adapters.gemini.spelling import camel, json_schema
from crossturn_adapters.gemini.tools import SchemaNotes, is_one_list, read_tools, schema_field, write_tools

OPTIONS = OptionKeys(
    within="generationConfig",
    copied={
        "max_tokens": "maxOutputTokens",
        "temperature": "temperature",
        "top_p": "topP",
        "top_k": "topK",
        "seed": "seed",
        "stop": "stopSequences",
    },
    built={
        "tool_choice": "toolConfig.functionCallingConfig.mode",
        "allowed_tools": "toolConfig.functionCallingConfig.allowedFunctionNames",
        "thinking": "generationConfig.thinkingConfig",
        "show_thinking": "generationConfig.thinkingConfig.includeThoughts",
        "response_schema": "generationConfig.responseJsonSchema",
        "strict_schema": "generationConfig.responseJsonSchema",
        "store": "store",
    },
)
_MODES = {"AUTO": "auto", "ANY": "required", "NONE": "none"}
_BUDGETS = {0: "none", -1: "auto"}


class _Notes(Notes, frozen=True):
    model: bool = False
    """The body named its model, which usually travels in the URL alone."""


def read_request(provider: WithDialect, body: Json, reader: Reader) -> Request:
    wire, parts, turns = camel(body), PartReader(reader), TurnReader(reader, "parts")
    system = inner(wire, "systemInstruction")
    if system_parts := objects(system, "parts"):
        turns.add_system_prompt(message_of(reader, "system", parts.read_all(system, may_hold_results=False)))
    _read_contents(parts, objects(wire, "contents", required=True), turns)
    tools, residue = fold(reader, list(read_tools(provider, reader, wire)))
    config = camel(inner(wire, "generationConfig"))
    options = Options(**OPTIONS.read(config), **_read_options(wire, config), **_read_tool_choice(wire))
    model = (maybe(wire, "model", str) or "").removeprefix("models/") or None
    request = Request(tuple(turns.messages), tools, options, model=model, residue=residue)
    if cache := maybe(wire, "cachedContent", str):
        request = reader.marked(request, history=cache)
    if openapi := inner(config, "responseSchema"):
        request = reader.noted(request, SchemaNotes(openapi))
    if model:
        request = reader.noted(request, _Notes(model=True))
    ours = _write_settings(provider, request) | {"contents": wire["contents"]}
    if system_parts:
        ours["systemInstruction"] = {"parts": system_parts}
    if tools or residue:
        ours["tools"] = wire["tools"] if is_one_list(wire["tools"]) else write_tools(provider, request)
    return reader.keep(request, body, ours)


def write_request(provider: WithDialect, request: Request) -> Json:
    start, parts = leading_system(request.messages), PartWriter()
    body: Json = {}
    if start:
        system = [part for message in request.messages[:start] for part in parts.write_all(message)]
        body["systemInstruction"] = {"parts": system}
    body["contents"] = write_turns(request.messages[start:], "parts", "model", parts.write_all, parts.write_result)
    if tools := write_tools(provider, request):
        body["tools"] = tools
    return restore(body | _write_settings(provider, request), request.residue)


def _read_contents(parts: PartReader, contents: list[Json], turns: TurnReader) -> None:
    reader, messages = parts.reader, turns.messages
    for index, wire in enumerate(contents):
        role = wire.get("role") or "user"
        if role == "model":
            if messages and messages[-1].role != "assistant":
                parts.new_step()
            decoded = parts.read_all(wire, may_hold_results=False)
            turns.add_message(index, wire, "model", message_of(reader, "assistant", decoded))
            if not decoded:
                messages[-1] = reader.marked(messages[-1], empty=True)
        elif role in ("user", "function", "tool"):
            turns.add(index, wire, "user", "user", parts.read_all(wire))
        else:
            raise mismatch(wire, "role", "one of user, model")


def _read_tool_choice(body: Json) -> dict[str, Any]:
    if not (config := inner(body, "toolConfig")):
        return {}
    calling = camel(inner(camel(config), "functionCallingConfig"))
    choice, names = _MODES.get((maybe(calling, "mode", str) or "").upper()), strings(calling, "allowedFunctionNames")
    if names and choice != "none":
        return {"tool_choice": choice or "auto", "allowed_tools": tuple(names)}
    return {"tool_choice": choice}


def _read_options(body: Json, config: Json) -> dict[str, Any]:
    options: dict[str, Any] = {"store": maybe(body, "store", bool)}
    if thinking := inner(config, "thinkingConfig"):
        options |= _read_thinking(camel(thinking))
    if config.get("responseMimeType") == "application/json":
        options["response_schema"] = inner(config, "responseJsonSchema") or json_schema(inner(config, "responseSchema"))
    return options


def _read_thinking(thinking: Json) -> dict[str, Any]:
    options: dict[str, Any] = {"show_thinking": maybe(thinking, "includeThoughts", bool)}
    if (level := (maybe(thinking, "thinkingLevel", str) or "").lower()) in LEVELS:
        options["thinking"] = level
    elif (budget := maybe(thinking, "thinkingBudget", int)) is not None:
        options["thinking"] = _BUDGETS.get(budget, budget)
    return options


def _write_settings(provider: WithDialect, request: Request) -> Json:
    body: Json = {"model": request.model} if request.model and _Notes.of(request).model else {}
    options, config = request.options, OPTIONS.write(request.options)
    if options.store is not None:
        body["store"] = options.store
    if options.tool_choice:
        mode = next(word for word, ours in _MODES.items() if ours == options.tool_choice)
        allowed = {"allowedFunctionNames": list(options.allowed_tools)} if options.allowed_tools else {}
        # AUTO takes no list of names; VALIDATED is AUTO with one.
        body["toolConfig"] = {
            "functionCallingConfig": {"mode": "VALIDATED" if allowed and mode == "AUTO" else mode, **allowed}
        }
    if provider.dialect.announces_mixed_tools and set(map(type, request.tools)) == {Tool, ServerTool}:
        body.setdefault("toolConfig", {})["includeServerSideToolInvocations"] = True
    if options.response_schema is not None:
        config["responseMimeType"] = "application/json"
        if options.response_schema:
            config |= schema_field(request, options.response_schema, "responseSchema", "responseJsonSchema")
    if options.thinking is not None or options.show_thinking is not None:
        config["thinkingConfig"] = _write_thinking(options)
    if config:
        body["generationConfig"] = config
    return body


def _write_thinking(options: Options) -> Json:
    asked = options.thinking
    shown = {} if options.show_thinking is None else {"includeThoughts": options.show_thinking}
    if asked is None:
        return shown
    if isinstance(asked, str) and asked in LEVELS:
        return {"thinkingLevel": asked.upper(), **shown}
    return {"thinkingBudget": next((budget for budget, word in _BUDGETS.items() if word == asked), asked), **shown}
