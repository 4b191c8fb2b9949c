"""Exchanges that a client leaves to the server, to continue by a reply's id or to refer to by an item's."""

from typing import NamedTuple

from crossturn._bridge.store import Store
from crossturn._json import Json, encode, parse
from crossturn._mapping.steps import read_request
from crossturn._model.message import Message
from crossturn._model.request import Request, ServerTool, Tool
from crossturn._wire.provider import Provider
from crossturn._wire.reader import Reader


class _Link(NamedTuple):
    previous: str | None
    added: bytes
    """The request's own messages, as JSON. Its instructions and settings held for it alone."""
    reply: Message


class Chains:
    def __init__(self, most_bytes: int) -> None:
        self._store: Store[_Link | bytes | str] = Store(most_bytes)

    def keep(self, client: Provider, body: Json, previous: str | None, written: Json, reply: Message) -> None:
        """`reply` has the id that the client knows it by, and `written` is the body that the client got."""
        self._store.put([(client.format, reply.id)], _Link(previous, encode(body.get(client.messages_key, [])), reply))
        for item_id, item in client.serving.referable(written).items():
            self._store.put([item_id], encode(item))

    def keep_backends_id(self, client: Provider, clients_id: str, backends_id: str) -> None:
        """For a reply whose history is at the backend. A stream begins before the backend's id is known."""
        self._store.put([(client.format, clients_id)], backends_id)

    def backends_id(self, client: Provider, clients_id: str) -> str:
        found = self._store.get((client.format, clients_id))
        return found if isinstance(found, str) else clients_id

    def item(self, item_id: str) -> Json | None:
        found = self._store.get(item_id)
        return parse(found) if isinstance(found, bytes) else None

    def up_to(self, reply_id: str, client: Provider, reader: Reader) -> Request | None:
        """The conversation that ends with this reply, if all of it is still here."""
        links: dict[str, _Link] = {}
        wanted: str | None = reply_id
        while wanted is not None:
            link = self._store.get((client.format, wanted))
            if not isinstance(link, _Link) or wanted in links:  # a backend that repeats its ids makes a ring
                return None
            links[wanted], wanted = link, link.previous
        messages: list[Message] = []
        tools: list[Tool | ServerTool] = []
        for link in reversed(links.values()):
            added = read_request({client.messages_key: parse(link.added)}, client, reader)
            messages += [*added.messages, link.reply]
            tools += added.tools
        return Request(tuple(messages), tuple(tools))
