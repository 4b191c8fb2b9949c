"""Gemini reads its keys in camelCase or snake_case, and its SDK sends a mixture. We write camelCase."""

import re
from typing import Any

from crossturn.adapter import Json, map_schema

_KEYS = """
    systemInstruction generationConfig toolConfig cachedContent functionDeclarations parametersJsonSchema
    functionCallingConfig allowedFunctionNames maxOutputTokens topP topK stopSequences responseMimeType responseSchema
    responseJsonSchema thinkingConfig thinkingBudget thinkingLevel includeThoughts googleSearch googleSearchRetrieval
    urlContext codeExecution fileSearch inlineData fileData mimeType fileUri displayName functionCall functionResponse
    thoughtSignature executableCode codeExecutionResult toolCall toolResponse toolType toolName finishReason
    usageMetadata modelVersion responseId promptFeedback blockReason groundingMetadata excludeDomains
"""
ALIASES = {re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), key): key for key in _KEYS.split()}

_SNAKE_KEYS = frozenset(ALIASES)
_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")


def camel(wire: Json) -> Json:
    """`wire` with its own keys in camelCase; the same object where they already are."""
    return wire if _SNAKE_KEYS.isdisjoint(wire) else {ALIASES.get(key, key): value for key, value in wire.items()}


def json_schema(schema: Json) -> Json:
    """The JSON Schema for one in Gemini's older OpenAPI dialect."""
    return map_schema(schema, _from_openapi, before=_snake_free)


def _snake_free(node: Json) -> Json:
    keywords = {re.sub("_([a-z])", lambda found: found[1].upper(), key): value for key, value in node.items()}
    if "defs" in keywords:
        keywords["$defs"] = keywords.pop("defs")
    return keywords


def _from_openapi(node: Json) -> Json:
    node.pop("propertyOrdering", None)
    if isinstance(node.get("ref"), str):
        node["$ref"] = node.pop("ref").replace("#/defs/", "#/$defs/", 1)
    if isinstance(node.get("type"), str):
        node["type"] = node["type"].lower()
    if node.get("type") == "type_unspecified":
        del node["type"]
    if node.get("format") == "enum":
        del node["format"]
    if node.get("type") == "integer" and isinstance(node.get("enum"), list):
        node["enum"] = [_whole_number(each) for each in node["enum"]]
    if node.pop("nullable", False):
        _allow_null(node)
    return node | {key: _whole_number(node[key]) for key in _COUNTS if key in node}


def _whole_number(value: Any) -> Any:
    """Counts and the values of an `enum` are written as strings."""
    return int(value) if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,19}", value) else value


def _allow_null(node: Json) -> None:
    if isinstance(node.get("type"), str) and node["type"] != "null":
        node["type"] = [node["type"], "null"]
    if "$ref" in node and "anyOf" not in node:
        node["anyOf"] = [{"$ref": node.pop("$ref")}]
    for keyword, null in (("enum", None), ("anyOf", {"type": "null"})):
        if isinstance(node.get(keyword), list) and null not in node[keyword]:
            node[keyword] = [*node[keyword], null]
