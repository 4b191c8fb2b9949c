"""The body of a Chat Completions request."""

from crossturn import Request, ServerTool
from crossturn.adapter import Json, Reader, fold, maybe, objects, restore, unfold
from crossturn_adapters.openai_chat.dialect import WithDialect
from crossturn_adapters.openai_chat.messages import read_messages, write_messages
from crossturn_adapters.openai_chat.notes import RequestNotes, SearchNotes
from crossturn_adapters.openai_chat.options import read_options, write_options
from crossturn_adapters.openai_chat.tools import read_tool, write_tool


def read_request(provider: WithDialect, body: Json, reader: Reader) -> Request:
    model = maybe(body, "model", str)
    messages = read_messages(provider, reader, objects(body, "messages", required=True), model)
    is_legacy = "functions" in body and not body.get("tools")
    tools_key = "functions" if is_legacy else "tools"
    wires = objects(body, tools_key)
    tools, residue = fold(reader, [read_tool(provider, reader, each, is_legacy) for each in wires])
    if maybe(body, "web_search_options", dict) is not None:
        search = ServerTool("web_search", residue=reader.residue(declared_as="web_search"))
        tools = (*tools, reader.noted(search, SearchNotes(option=True)))
    options, spelling = read_options(provider.dialect, body, is_legacy)
    request = Request(tuple(messages), tools, options, model=model, residue=residue)
    if is_legacy:
        request = reader.noted(request, RequestNotes(functions=True))
    request = reader.spelled(request, spelling)
    ours = write_options(provider, request)
    ours["messages"] = body["messages"]
    if wires:
        ours[tools_key] = wires
    if "store" in provider.profile.options.unsupported_options:  # it is only sent back where it came
        ours.pop("store", None)
    return reader.keep(request, body, ours)


def write_request(provider: WithDialect, request: Request) -> Json:
    body = write_options(provider, request)
    body["messages"] = write_messages(provider.dialect, request.messages)
    is_legacy = RequestNotes.of(request).functions
    if tools := unfold(request.tools, request.residue, lambda tool: write_tool(provider, tool, is_legacy)):
        body["functions" if is_legacy else "tools"] = tools
    return restore(body, request.residue)
