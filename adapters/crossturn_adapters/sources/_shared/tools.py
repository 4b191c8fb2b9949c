"""Tool definitions, which files keep in OpenAI's form or Anthropic's, with or without the wrapper."""

from crossturn import Tool
from crossturn.adapter import Json, inner, maybe, need
from crossturn_adapters.sources._shared.left_out import LeftOut


def function_tool(definition: Json) -> Tool:
    parameters = maybe(definition, "parameters", dict) or maybe(definition, "input_schema", dict)
    return Tool(need(definition, "name", str), maybe(definition, "description", str), parameters)


def function_tools(definitions: list[Json], left_out: LeftOut) -> list[Tool]:
    """The functions among tools that are recorded as the provider was sent them."""
    tools = []
    for definition in definitions:
        fields = inner(definition, "function") or definition
        if definition.get("type") in (None, "function") or "input_schema" in fields:
            tools.append(function_tool(fields))
        else:
            left_out.kind(definition["type"], "tools that are not functions")
    return tools
