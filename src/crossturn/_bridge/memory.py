"""What a bridge remembers, put to use: a client's request goes in, and the whole conversation comes out."""

from typing import NamedTuple

from crossturn._bridge.chains import Chains
from crossturn._bridge.model_request import ModelRequest
from crossturn._bridge.replies import History, Replies
from crossturn._errors import CrossturnError, InputError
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
    """A client that sends its whole history each time fills the chains quickly, so they have their own half."""

    def __init__(self, most_bytes: int) -> None:
        self._replies, self._chains = Replies(most_bytes // 2), Chains(most_bytes // 2)

    def recall(self, asked: ModelRequest, backend: Provider) -> Recalled:
        """What is not known here stays in the request as a reference, which only its issuer can follow."""
        client, key = asked.provider, asked.provider.serving.previous_key
        body = client.serving.dereferenced(asked.body, self._chains.item)
        previous = body[key] if key and type(body.get(key)) is str else None
        earlier = self._chains.up_to(previous, client, client.reader(backend)) if previous else None
        if earlier is not None:
            body = {client.messages_key: []} | {name: value for name, value in body.items() if name != key}
        elif key and previous:
            body = body | {key: self._chains.backends_id(client, previous)}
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
        if not client.serving.previous_key or request.options.store is False:
            return
        if not marks_of(request).history:
            self._chains.keep(client, recalled.body, recalled.previous, written, reply.replace(id=seen.id))
        elif seen.id and reply.id:
            self._chains.keep_backends_id(client, seen.id, reply.id)


def missing_history(client: Provider, recalled: Recalled) -> CrossturnError:
    """A model that is asked without the history answers wrongly, and nobody would know."""
    if recalled.previous:
        reason = f"the previous response {recalled.previous!a:.100} was not found; send the whole history"
        return client.serving.unknown_previous(reason)
    return InputError("the request refers to history that only another server has; send the whole history")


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
