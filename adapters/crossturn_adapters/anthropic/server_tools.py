"""The tools that Anthropic runs: what each is called in neutral terms, and its result as text."""

from typing import Any

from crossturn import ServerToolOutput, ToolCall
from crossturn.adapter import Json, Reader, arguments_in, dump, need, output_lines, search_lines, server_result

_KINDS = ("web_search", "web_fetch", "code_execution", "tool_search", "mcp")


def kind_of(name: str) -> str | None:
    """The neutral name in a tool's name, version or result type, such as `bash_code_execution_tool_result`."""
    return next((kind for kind in _KINDS if kind in name), None)


def read_call(reader: Reader, wire: Json) -> ToolCall:
    name = need(wire, "name", str)
    kind = "mcp" if wire["type"] == "mcp_tool_use" else kind_of(name) or name
    arguments = arguments_in(wire, "input")
    return ToolCall(need(wire, "id", str), name, arguments, True, kind, issuer=reader.issuer, residue=reader.hints())


def read_result(reader: Reader, wire: Json) -> ToolCall:
    content, name = wire.get("content"), wire["type"].removesuffix("_tool_result")
    failed = bool(wire.get("is_error")) or (isinstance(content, dict) and "error_code" in content)
    output = ServerToolOutput(_summary(content), wire, failed)
    return server_result(reader, need(wire, "tool_use_id", str), kind_of(name) or name, output)


def text_in(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_in, content)))
    text = content.get("text") if isinstance(content, dict) else content
    return text if isinstance(text, str) else ""


def _summary(content: Any) -> str:
    match content:
        case [{"type": "web_search_result"}, *_]:
            return search_lines((each.get("title"), each.get("url")) for each in content if isinstance(each, dict))
        case {"error_code": code}:
            return output_lines(code, content.get("error_message"))
        case {"stderr": stderr}:
            return output_lines(content.get("stdout"), stderr)
        case {"url": url, "content": {"source": dict(source)} as document}:
            page = source.get("data") if source.get("type") == "text" else None
            return output_lines(search_lines([(document.get("title"), url)]), page)
        case {"tool_references": list(references)}:
            return output_lines(*(each.get("tool_name") for each in references if isinstance(each, dict)))
        case {"lines": list(lines)}:
            return output_lines(*lines)
        case {"content": str(text)} | {"text": str(text)}:
            return text
        case dict():
            plain = {key: value for key, value in content.items() if key != "type" and "encrypted" not in key}
            return dump(plain) if plain else ""
    return text_in(content)
