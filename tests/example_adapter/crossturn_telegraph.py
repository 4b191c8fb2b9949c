"""An adapter for a made-up format, in which a turn is `{"from", "says", "asks", "answers"}`."""

from crossturn import Message, Request, Text, ToolCall
from crossturn.adapter import Json, Provider, Reader, maybe, mismatch, need, objects, restore

ROLES = {"office": "system", "sender": "user", "clerk": "assistant", "runner": "tool"}
SPEAKERS = {role: speaker for speaker, role in ROLES.items()}


def read_turn(reader: Reader, wire: Json) -> Message:
    role = ROLES.get(need(wire, "from", str))
    if role is None:
        raise mismatch(wire, "from", f"one of {', '.join(ROLES)}")
    texts = [Text(need(each, "text", str)) for each in objects(wire, "says")]
    calls = [
        ToolCall(need(each, "id", str), need(each, "tool", str), need(each, "with", dict))
        for each in objects(wire, "asks")
    ]
    provider = reader.issuer if role == "assistant" else None
    message = Message(role, (*texts, *calls), maybe(wire, "answers", str), provider=provider)
    return reader.keep(message, wire, write_turn(message))


def write_turn(message: Message) -> Json:
    wire = {
        "from": SPEAKERS[message.role],
        "says": [{"text": block.text} for block in message.content if isinstance(block, Text)],
        "asks": [{"id": call.id, "tool": call.name, "with": call.arguments} for call in message.tool_calls],
        "answers": message.tool_call_id,
    }
    return restore({key: value for key, value in wire.items() if value}, message.residue)


class Telegraph(Provider, frozen=True, kw_only=True, eq=False):
    format = "telegraph"
    messages_key = "turns"

    def read_request(self, body: Json, reader: Reader) -> Request:
        turns = objects(body, "turns", required=True)
        reader.places += range(len(turns))
        request = Request(tuple(read_turn(reader, each) for each in turns))
        return reader.keep(request, body, {"turns": turns})

    def write_request(self, request: Request) -> Json:
        return restore({"turns": [write_turn(each) for each in request.messages]}, request.residue)

    def read_reply(self, body: Json, reader: Reader) -> Message:
        return read_turn(reader, need(body, "turn", dict))

    def write_reply(self, message: Message) -> Json:
        return {"turn": write_turn(message)}


TELEGRAPH = Telegraph(
    name="telegraph",
    model_key=None,
    call_ids=r"\w{1,8}",
    id_template="{hash:.8}",
    flags_errors=False,
    thinking="never",
    declares_tools=False,
)
