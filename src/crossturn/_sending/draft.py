"""A call's first request. Sending makes two repairs that encoding leaves to its caller."""

from functools import cached_property
from itertools import takewhile

from msgspec.structs import replace

from crossturn._json import Json
from crossturn._mapping.calls import encode_request
from crossturn._mapping.steps import read_request
from crossturn._model.blocks import Text, Thinking
from crossturn._model.changes import Change, Encoded
from crossturn._model.message import Message
from crossturn._model.request import Request
from crossturn._prepare import wording
from crossturn._profile import rules
from crossturn._profile.report import Rule
from crossturn._sending.binding import BOUND_THINKING, Prefix, is_signed, setup_of
from crossturn._sending.extra_body import encode_with_extra
from crossturn._wire.origin import Origin, with_origin
from crossturn._wire.provider import Provider

USER_TURN = Rule("user-turn", "insert", "a short user turn is put after an assistant turn, for the model to answer")

_PROMPT = Message("user", (Text(wording.BRIDGE["user"]),))
# Nobody's thinking, which encoding drops. It keeps the place of a block, so that changes count as the caller does.
_GAP = Thinking()


class Draft:
    """`given` is the caller's conversation, and `request` is that with the call's tools and options."""

    def __init__(
        self, given: Request, request: Request, extra: Json, provider: Provider, model: str, may_be_edited: bool
    ) -> None:
        self._may_be_edited = may_be_edited
        self._given, self._extra, self._provider, self._model = given, extra, provider, model
        self._binds = provider.for_model(model).profile.content.binds_thinking
        self._request = request
        self._places = list(range(len(request.messages)))
        """For each message, its index in the caller's conversation. A turn that is put in has the next one's."""
        self._inserted: list[Change] = []
        self._gaps: set[tuple[int | None, int | None]] = set()
        self.body, changes = self._encode()
        self._is_prompted = any(change.code == rules.PREFILL.code for change in changes)
        self._insert_prompts()
        if self._binds and any(map(self._has_signed_thinking, request.messages)):
            self._drop_misfits()
        if self._request is not request:
            self.body, changes = self._encode()
        self.changes = (*map(self._as_given, changes), *self._inserted)

    def resuming(self, reply: Message) -> Json:
        """The request that has a paused reply go on."""
        return self._encode(reply).body

    def answered(self, reply: Message) -> Message:
        """`reply`, with what a later call has to know of this one."""
        origin = self._prefix.origin if self._binds and self._has_signed_thinking(reply) else Origin()
        return with_origin(reply, replace(origin, prompted=self._is_prompted))

    def _encode(self, *more: Message) -> Encoded:
        request = self._request.replace(messages=(*self._request.messages, *more))
        return encode_with_extra(request, self._extra, self._provider, self._model, self._may_be_edited)

    def _insert_prompts(self) -> None:
        """An earlier call's turn is put in again, so that each request starts with the one before."""
        messages = list(self._request.messages)
        places = [at for at in range(1, len(messages)) if _lacks_its_prompt(messages[at], messages[at - 1])]
        if self._is_prompted:
            places.append(len(messages))
        for place in reversed(places):
            messages.insert(place, _PROMPT)
            self._places.insert(place, min(place, len(self._given.messages) - 1))
        if places:
            self._inserted = [_change(USER_TURN, place - 1) for place in places]
            self._request = self._request.replace(messages=tuple(messages))

    def _has_signed_thinking(self, message: Message) -> bool:
        return any(is_signed(block, self._provider.name) for block in message.content)

    @cached_property
    def _prefix(self) -> Prefix:
        given, setup = self._given, self._setup(self.body)

        def is_original_setup() -> bool:
            if given.provider is None and not given.tools:  # bare messages do not say what tools they were sent with
                return True
            return setup == self._setup(encode_request(given, self._provider, model=self._model).body)

        prefix = Prefix(self._provider.name, setup, is_original_setup, self._request.options.foreign_thinking == "text")
        for index, message in enumerate(self._request.messages):
            prefix.add(index, message)
        return prefix

    def _setup(self, body: Json) -> str:
        """It is read from the body, since options and extra keys have a say in which tools are sent."""
        key = self._provider.messages_key
        system = list(takewhile(lambda each: each.role == "system", self._request.messages))
        head = body | {key: body[key][: len(system) + 1]}  # the later turns have no say, and are slow to read
        return setup_of(read_request(head, self._provider, self._provider.reader(), self._model))

    def _drop_misfits(self) -> None:
        messages = list(self._request.messages)
        for index in self._prefix.misfits:
            blocks = list(messages[index].content)
            for position, block in enumerate(blocks):
                if is_signed(block, self._provider.name):
                    blocks[position] = _GAP
                    self._gaps.add((index, position))
            messages[index] = messages[index].replace(content=tuple(blocks))
        if self._gaps:
            self._request = self._request.replace(messages=tuple(messages))

    def _as_given(self, change: Change) -> Change:
        if change.message is None:
            return change
        if (change.message, change.block) in self._gaps:
            return _change(BOUND_THINKING, self._places[change.message], change.block)
        return change.replace(message=self._places[change.message])


def _lacks_its_prompt(message: Message, before: Message) -> bool:
    return message.role == before.role == "assistant" and Origin.of(message).prompted


def _change(rule: Rule, message: int, block: int | None = None) -> Change:
    return Change(action=rule.action, code=rule.code, message=message, block=block, detail=rule.detail)
