"""What Chat Completions and Responses share. Chat nests under a tag what Responses keeps flat."""

from collections.abc import Callable
from typing import Any, NamedTuple

from crossturn import Citation, File, Grammar, Options, Tool, Usage
from crossturn.adapter import (
    Fields,
    Json,
    Provider,
    Reader,
    ServerToolKinds,
    count,
    import_extra,
    inner,
    maybe,
    need,
    objects,
)
from crossturn_adapters._shared.tools import named

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
AUDIO_FORMATS = {"audio/wav": "wav", "audio/mpeg": "mp3"}
AUDIO_TYPES = {name: mime_type for mime_type, name in AUDIO_FORMATS.items()}
IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/[*]")

OPAQUE_KEYS = frozenset({"encrypted_content", "signature", "thought_signature"})
ENUMERATED_KEYS = frozenset(
    "type role status detail phase execution format effort summary verbosity include ttl".split()
)
DEFAULT_SCHEMA_NAME = "response"


Nest = Callable[[str, Json], Json]
"""Builds a tagged object from its tag and fields."""

_CITATION = Fields(url=("url", str), title=("title", str), start=("start_index", int), end=("end_index", int))


def nested(tag: str, fields: Json) -> Json:
    return {"type": tag, tag: fields}


def flat(tag: str, fields: Json) -> Json:
    return {"type": tag, **fields}


def fields_of(wire: Json, tag: str) -> Json:
    return inner(wire, tag) if tag in wire else wire


def read_function(fields: Json) -> Tool:
    return Tool(
        name=need(fields, "name", str),
        description=maybe(fields, "description", str),
        parameters=maybe(fields, "parameters", dict),
        strict=maybe(fields, "strict", bool) or False,
    )


def function_fields(tool: Tool) -> Json:
    fields = named(tool)
    if tool.parameters is not None:
        fields["parameters"] = tool.parameters
    if tool.strict:
        fields["strict"] = True
    return fields


def read_custom(reader: Reader, fields: Json) -> Tool:
    shape, grammar = inner(fields, "format"), None
    if shape.get("type") == "grammar":
        rules = fields_of(shape, "grammar")
        grammar = Grammar(need(rules, "syntax", str), need(rules, "definition", str))
    name, description = need(fields, "name", str), maybe(fields, "description", str)
    return Tool(name, description, free_text=True, grammar=grammar, residue=reader.residue())


def custom_fields(tool: Tool, nest: Nest) -> Json:
    if tool.grammar is None:
        return named(tool)
    rules = {"syntax": tool.grammar.syntax, "definition": tool.grammar.definition}
    return named(tool) | {"format": nest("grammar", rules)}


def read_tool_choice(choice: Any, kinds: ServerToolKinds) -> dict[str, Any]:
    if choice is None:
        return {}
    if choice in ("auto", "required", "none", "any"):  # the last is Mistral's
        return {"tool_choice": "required" if choice == "any" else choice}
    if not isinstance(choice, dict) or type(choice.get("type")) is not str:
        return {}
    if choice["type"] != "allowed_tools":
        return {"tool_choice": "required", "allowed_tools": (_chosen_name(choice, kinds),)}
    allowed = fields_of(choice, "allowed_tools")
    names = tuple(_chosen_name(each, kinds) for each in objects(allowed, "tools"))
    if not names:
        return {"tool_choice": "none"}
    return {"tool_choice": "required" if allowed.get("mode") == "required" else "auto", "allowed_tools": names}


def _chosen_name(entry: Json, kinds: ServerToolKinds) -> str:
    kind = need(entry, "type", str)
    if kind in ("function", "custom"):
        return need(fields_of(entry, kind), "name", str)
    return kinds.type_in(kind) or kind


def write_tool_choice(options: Options, nest: Nest, server_tools: dict[str, Json]) -> str | Json | None:
    """`server_tools` has the entry for each name that is not a function's."""
    if not options.allowed_tools or options.tool_choice == "none":
        return options.tool_choice
    tools = [server_tools.get(name) or nest("function", {"name": name}) for name in options.allowed_tools]
    if len(tools) == 1 and options.tool_choice == "required":
        return tools[0]
    return nest("allowed_tools", {"mode": options.tool_choice or "auto", "tools": tools})


def read_format(wire: Json) -> dict[str, Any]:
    if wire.get("type") != "json_schema":
        return {"response_schema": {}} if wire.get("type") == "json_object" else {}
    fields = fields_of(wire, "json_schema")
    if not (schema := maybe(fields, "schema", dict)):
        return {}
    name = maybe(fields, "name", str)
    return {
        "response_schema": schema,
        "strict_schema": maybe(fields, "strict", bool),
        "schema_name": None if name == DEFAULT_SCHEMA_NAME else name,
    }


def write_format(options: Options, nest: Nest) -> Json:
    if not options.response_schema:
        return {"type": "json_object"}
    strict = {} if options.strict_schema is None else {"strict": options.strict_schema}
    name = options.schema_name or DEFAULT_SCHEMA_NAME
    return nest("json_schema", {"name": name, "schema": options.response_schema, **strict})


def read_citation(reader: Reader, wire: Json, nest: Nest) -> Citation:
    fields = fields_of(wire, "url_citation")
    found = {"title": maybe(fields, "filename", str), **_CITATION.read(fields)}
    citation = Citation(**found, residue=reader.residue())
    return reader.keep(citation, wire, citation_wire(citation, nest))


def citation_wire(citation: Citation, nest: Nest, length: int = 0) -> Json:
    """Another provider's citation may lack what the format demands; it then covers the whole text."""
    defaults = {} if citation.residue else {"title": "", "start_index": 0, "end_index": length}
    return nest("url_citation", defaults | _CITATION.write(citation))


def read_file(reader: Reader, fields: Json) -> File:
    data = maybe(fields, "file_data", str)
    source = {"url": data or maybe(fields, "file_url", str), "file_id": maybe(fields, "file_id", str)}
    if data and ":" not in data[:8]:  # some servers take bare base64
        source |= {"url": None, "data": data, "mime_type": "application/pdf"}
    return reader.media(File, fields, filename=maybe(fields, "filename", str), **source)


def file_fields(block: File) -> Json:
    if not (url := block.as_url or "").startswith("data:"):
        return {"file_url": url} if url else {"file_id": block.file_id}
    # The API wants a name with inline data, and judges by its extension.
    extension = {"text/plain": "txt"}.get(block.mime_type or "") or (block.mime_type or "").rpartition("/")[2]
    return {"filename": block.filename or f"file.{extension}", "file_data": url}


class UsageKeys(NamedTuple):
    prompt: str
    completion: str

    def read(self, wire: Json) -> Usage:
        prompt, completion = self
        given, details = count(wire, prompt), inner(wire, f"{prompt}_details")
        cached = (
            count(details, "cached_tokens")
            or count(wire, "prompt_cache_hit_tokens")
            or count(wire, "num_cached_tokens")
        )
        return Usage(
            input_tokens=given,
            # xAI and Gemini's Chat endpoint leave reasoning out of the completion count, but not out of the total.
            output_tokens=max(count(wire, completion), count(wire, "total_tokens") - given),
            cache_read_tokens=cached,
            cache_write_tokens=count(details, "cache_write_tokens"),
            reasoning_tokens=count(inner(wire, f"{completion}_details"), "reasoning_tokens"),
            raw=wire,
        )

    def write(self, usage: Usage) -> Json:
        prompt, completion = self
        return {
            prompt: usage.input_tokens,
            completion: usage.output_tokens,
            "total_tokens": usage.input_tokens + usage.output_tokens,
            f"{prompt}_details": {
                "cached_tokens": usage.cache_read_tokens,
                "cache_write_tokens": usage.cache_write_tokens,
            },
            f"{completion}_details": {"reasoning_tokens": usage.reasoning_tokens},
        }


def make_client(base_url: str | None, key: str | None, asynchronous: bool) -> Any:
    sdk = import_extra("openai", "openai")
    kind = sdk.AsyncOpenAI if asynchronous else sdk.OpenAI
    return kind(base_url=base_url, api_key=key)


def write_error(provider: Provider, status: int, reason: str) -> Json:
    kind = "invalid_request_error" if status < 500 else "server_error"
    return {"error": {"message": reason, "type": kind, "param": None, "code": None}}
