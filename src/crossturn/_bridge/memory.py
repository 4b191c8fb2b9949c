"""What a bridge remembers, put to use: a client's request goes in, and the whole conversation comes out."""

from typing import NamedTuple

from crossturn._bridge.asked import Asked
from crossturn._bridge.replies import History, Replies
from crossturn._bridge.threads import Threads
from crossturn._json import Json, detach
from crossturn._mapping.steps import read_request
from crossturn._model.blocks import Thinking, ToolCall
from crossturn._model.message import Message
from crossturn._model.request import Request
from crossturn._model.residue import marks_of
from crossturn._wire.provider import Provider


class Recalled(NamedTuple):
    request: Request
    history: History
    body: Json
    """The client's, with what it referred to."""
    previous: str | None
    """The id of the reply that it continues."""


class Memory:
    """A client that sends its whole history each time fills the threads quickly, so they have their own half."""

    def __init__(self, most_bytes: int) -> None:
        self._replies, self._threads = Replies(most_bytes // 2), Threads(most_bytes // 2)

    def recall(self, asked: Asked, backend: Provider) -> Recalled:
        """What is not known here stays in the request as a reference, which only its issuer can follow."""
        client, key = asked.provider, asked.provider.serving.previous_key
        body = client.serving.dereferenced(asked.body, self._threads.item)
        previous = body[key] if key and type(body.get(key)) is str else None
        earlier = self._threads.up_to(previous, client, client.reader(backend)) if previous else None
        if earlier is not None:
            body = {client.messages_key: []} | {name: value for name, value in body.items() if name != key}
        reader = client.reader(backend)
        request = read_request(body, client, reader, asked.model)
        if earlier is not None:
            start = reader.places.count(-1)  # the instructions stay in front
            messages = (*request.messages[:start], *earlier.messages, *request.messages[start:])
            request = request.replace(messages=messages, tools=(*earlier.tools, *request.tools))
        history = self._replies.restore(request.messages)
        messages = history.messages
        if backend.name == client.name and (stand_in := client.profile.replies.stand_in_signature):
            messages = tuple([_without_signature(stand_in, message) for message in messages])
        return Recalled(request.replace(messages=messages), history, body, previous or None)

    def keep(self, client: Provider, recalled: Recalled, written: Json, reply: Message) -> None:
        """`written` is the body that the client got for `reply`, or that its stream added up to."""
        seen = client.read_reply(detach(written), client.reader())
        reply = _with_ids_of(seen, reply).replace(usage=None, changes=())
        self._replies.keep(recalled.history, seen, reply)
        request = recalled.request
        if client.serving.previous_key and request.options.store is not False and not marks_of(request).history:
            self._threads.keep(client, recalled.body, recalled.previous, written, reply.replace(id=seen.id))


def _without_signature(stand_in: str, message: Message) -> Message:
    """In a turn that is no longer remembered, the bridge's own stand-in must not pass for the backend's signature."""
    blocks = list(message.content)
    for position, block in enumerate(blocks):
        if type(block) is Thinking and block.signature == stand_in:
            blocks[position] = Thinking(block.text)
            message = message.replace(content=tuple(blocks))
    return message


def _with_ids_of(seen: Message, reply: Message) -> Message:
    """A call that came with no id was given one for the client."""
    given = iter(seen.tool_calls)
    blocks = []
    for block in reply.content:
        if type(block) is ToolCall and not block.server:
            call = next(given, block)
            block = block if block.id else block.replace(id=call.id)
        blocks.append(block)
    return reply.replace(content=tuple(blocks))
