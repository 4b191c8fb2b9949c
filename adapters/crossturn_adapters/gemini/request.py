"""The body of a generateContent request."""

from typing import Any

from crossturn import Message, Options, Request, ServerTool, Text, Tool
from crossturn.adapter import (
    NUMBER,
    Fields,
    Json,
    Malformed,
    Reader,
    fold,
    hint,
    inner,
    maybe,
    mismatch,
    objects,
    restore,
    strings,
)
from crossturn_adapters._shared.google import LEVELS
from crossturn_adapters._shared.turns import TurnReader, leading_system, message_of, write_turns
from crossturn_adapters.gemini.host import Host
from crossturn_adapters.gemini.parts import PartReader, PartWriter
from crossturn_adapters.gemini.spelling import camel, json_schema
from crossturn_adapters.gemini.tools import read_tools, schema_field, write_tools

_OPTIONS = Fields(
    max_tokens=("maxOutputTokens", int),
    temperature=("temperature", NUMBER),
    top_p=("topP", NUMBER),
    top_k=("topK", NUMBER),
    seed=("seed", int),
    stop=("stopSequences", tuple),
)
_PLAIN_KEYS = frozenset({"contents", "systemInstruction", "tools", "generationConfig"})
_MODES = {"AUTO": "auto", "ANY": "required", "NONE": "none"}
_BUDGETS = {0: "none", -1: "auto"}


def read_request(provider: Host, body: Json, reader: Reader) -> Request:
    wire, parts, messages = camel(body), PartReader(reader), []
    system = inner(wire, "systemInstruction")
    if system_parts := objects(system, "parts"):
        messages.append(message_of(reader, "system", _without_results(parts, system)))
        reader.places.append(-1)
    _read_contents(parts, objects(wire, "contents", required=True), messages)
    tools, residue = fold(reader, list(read_tools(reader, wire)))
    config = camel(inner(wire, "generationConfig"))
    options = _OPTIONS.read(config)
    plain = wire.keys() <= _PLAIN_KEYS and config.keys() <= _OPTIONS.keys
    options = options if plain else options | _read_options(wire, config)
    model = (maybe(wire, "model", str) or "").removeprefix("models/") or None
    request = Request(tuple(messages), tools, Options(**options), model, residue=residue)
    if plain and not reader.exact:
        return request
    if wire.get("cachedContent") or config.get("responseSchema"):
        request = reader.hinted(request, history=bool(wire.get("cachedContent")), openapi=config.get("responseSchema"))
    ours = _write_settings(provider, request) | {"contents": wire["contents"]}
    if "tools" in ours and not reader.exact:
        ours["tools"] = wire["tools"]
    if system_parts:
        ours["systemInstruction"] = {"parts": system_parts}
    if model:
        ours["model"] = model
    request = reader.keep(request, body, ours)
    return reader.hinted(request, model=True) if model else request


def write_request(provider: Host, request: Request) -> Json:
    start = leading_system(request.messages)
    parts = PartWriter()
    body: Json = {"model": request.model} if request.model and hint(request, "model") else {}
    if start:
        body["systemInstruction"] = {
            "parts": [part for message in request.messages[:start] for part in parts.write_all(message)]
        }
    body["contents"] = write_turns(request.messages[start:], "parts", "model", parts.write_all, parts.write_result)
    return restore(body | _write_settings(provider, request), request.residue)


def _without_results(parts: PartReader, wire: Json) -> list[Any]:
    pieces = list(map(parts.read, objects(wire, "parts")))
    if Message in map(type, pieces):
        raise Malformed("a functionResponse belongs in a user's turn", wire, "parts")
    return pieces


def _read_contents(parts: PartReader, contents: list[Json], messages: list[Message]) -> None:
    reader = parts.reader
    add = TurnReader(reader, "parts", messages, results_lead=False).add
    for index, wire in enumerate(contents):
        role = wire.get("role") or "user"
        if role == "model" and messages and messages[-1].role != "assistant":
            parts.new_step()
        given = wire.get("parts")
        if type(given) is list and len(given) == 1 and len(wire) == 2 and type(part := given[0]) is dict:
            if (
                len(part) == 1
                and type(text := part.get("text")) is str
                and text
                and wire.get("role") in ("user", "model")
            ):
                issuer = reader.issuer if role == "model" else None
                messages.append(Message("assistant" if issuer else "user", (Text(text),), provider=issuer))
                reader.places.append(index)
                continue
        if role == "model":
            add(index, wire, "assistant", "model", _without_results(parts, wire))
        elif role in ("user", "function", "tool"):
            add(index, wire, "user", "user", list(map(parts.read, objects(wire, "parts"))))
        else:
            raise mismatch(wire, "role", "one of user, model")
        if not given:
            messages[-1] = reader.hinted(messages[-1], empty=role == "model")


def _read_options(body: Json, config: Json) -> dict[str, Any]:
    calling = camel(inner(camel(inner(body, "toolConfig")), "functionCallingConfig"))
    thinking = camel(inner(config, "thinkingConfig"))
    level, budget = (maybe(thinking, "thinkingLevel", str) or "").lower(), maybe(thinking, "thinkingBudget", int)
    options: dict[str, Any] = {
        "thinking": level if level in LEVELS else None if budget is None else _BUDGETS.get(budget, budget),
        "show_thinking": maybe(thinking, "includeThoughts", bool),
    }
    if mode := _MODES.get((maybe(calling, "mode", str) or "").upper()):
        options |= {"tool_choice": mode, "allowed_tools": tuple(strings(calling, "allowedFunctionNames")) or None}
    if config.get("responseMimeType") == "application/json":
        options["response_schema"] = inner(config, "responseJsonSchema") or json_schema(inner(config, "responseSchema"))
    return options


def _write_settings(provider: Host, request: Request) -> Json:
    body: Json = {}
    options, config = request.options, _OPTIONS.write(request.options)
    if tools := write_tools(provider, request):
        body["tools"] = tools
    if options.tool_choice:
        mode = next(word for word, ours in _MODES.items() if ours == options.tool_choice)
        allowed = {"allowedFunctionNames": list(options.allowed_tools)} if options.allowed_tools else {}
        # AUTO takes no list of names; VALIDATED is AUTO with one.
        body["toolConfig"] = {
            "functionCallingConfig": {"mode": "VALIDATED" if allowed and mode == "AUTO" else mode, **allowed}
        }
    # The Gemini API mixes the two kinds of tool only with this setting, which Vertex does not have.
    if len(tools) > 1 and not provider.vertex and {Tool, ServerTool} <= set(map(type, request.tools)):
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
