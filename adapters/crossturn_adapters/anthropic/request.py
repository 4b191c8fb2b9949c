"""The body of a Messages request."""

from crossturn import Message, Options, Request, Text
from crossturn.adapter import Decoded, Json, Provider, Reader, fold, maybe, mismatch, objects, restore, unfold
from crossturn_adapters._shared.turns import TurnReader, leading_system, plain_text, write_turns
from crossturn_adapters.anthropic.blocks import read_block, read_content, read_result, write_blocks, write_result
from crossturn_adapters.anthropic.options import note_settings, read_options, write_settings
from crossturn_adapters.anthropic.tools import read_tool, write_tool

_BILLING = "x-anthropic-billing-header:"  # Claude Code opens its system prompt with this


def read_request(provider: Provider, body: Json, reader: Reader) -> Request:
    turns = TurnReader(reader, "content", results_lead=True)
    if body.get("system"):
        turns.add_system_prompt(_read_system(reader, body))
    for index, wire in enumerate(objects(body, "messages", required=True)):
        role, content = wire.get("role"), wire.get("content")
        if role not in ("user", "assistant", "system"):
            raise mismatch(wire, "role", "one of user, assistant, system")
        if type(content) is str:
            issuer = reader.issuer if role == "assistant" else None
            turns.add_message(index, wire, role, Message(role, (Text(content),), provider=issuer))
        else:
            decoded: list[Decoded | Message] = []
            for block in objects(wire, "content", required=True):
                read = read_result if block.get("type") == "tool_result" else read_block
                decoded.append(read(reader, block))
            turns.add(index, wire, role, role, decoded, listed=True)
    tools, residue = fold(reader, [read_tool(provider, reader, each) for each in objects(body, "tools")])
    options = Options(**read_options(body))
    request = Request(tuple(turns.messages), tools, options, model=maybe(body, "model", str), residue=residue)
    request = note_settings(reader, request, body)
    if body.get("thread"):
        request = reader.marked(request, history=True)
    lists = {key: body[key] for key in ("system", "tools") if body.get(key)}
    return reader.keep(request, body, write_settings(provider, request) | {"messages": body["messages"]} | lists)


def write_request(provider: Provider, request: Request) -> Json:
    body, start = write_settings(provider, request), leading_system(request.messages)
    if start:
        system = request.messages[:start]
        text = plain_text(system[0]) if start == 1 else None
        body["system"] = text or [block for message in system for block in write_blocks(message)]
    body["messages"] = write_turns(
        request.messages[start:], "content", "assistant", write_blocks, write_result, strings=True
    )
    if tools := unfold(request.tools, request.residue, lambda tool: write_tool(provider, tool)):
        body["tools"] = tools
    return restore(body, request.residue)


def _read_system(reader: Reader, body: Json) -> Message:
    message = read_content(reader, body, "system", "system")
    match message.content:
        case (Text(text=text), *_) if text.startswith(_BILLING):
            return reader.marked(message, tracking_line=text.partition("\n")[0])
    return message
