"""Thinking that a model binds to its prefix: the system prompt, the tools and the messages before it.

Anthropic: "Invalid `signature` in `thinking` block. The block is bound to a different conversation."

A reply that came through a connection has hashes of its prefix, so any later edit shows. Of another reply we only
know that it was made under the request that it came in. Thinking is kept unless we know that its prefix differs.
"""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from typing import TYPE_CHECKING, TypeGuard

from crossturn._json import same_when_equal
from crossturn._model.blocks import Content, File, Image, Reminder, Text, Thinking, ToolCall
from crossturn._model.message import Message
from crossturn._model.request import Request, Tool
from crossturn._profile.report import Rule
from crossturn._wire.origin import Origin

if TYPE_CHECKING:
    from _hashlib import HASH

BOUND_THINKING = Rule(
    "bound-thinking", "drop", "the thinking was made under another system prompt, other tools or another history"
)


def is_signed(block: Content, issuer: str) -> TypeGuard[Thinking]:
    return type(block) is Thinking and block.issuer == issuer and bool(block.signature)


def setup_of(sent: Request) -> str:
    """A hash of the system prompt and the tools. Cache markers are free to move, and are left out."""
    system = []
    for message in sent.messages:
        if message.role != "system":
            break
        system.append(message.text)
    tools = [[each.name, each.description, each.parameters] for each in sent.tools if isinstance(each, Tool)]
    server_tools = [each.replace(residue=None) for each in sent.tools if not isinstance(each, Tool)]
    return _short(sha256(same_when_equal(["".join(system), tools, server_tools])))


class Prefix:
    """Goes through a conversation, and finds the messages whose thinking does not fit what is before them."""

    def __init__(
        self, issuer: str, setup: str, is_original_setup: Callable[[], bool], shows_foreign_thinking: bool
    ) -> None:
        self._issuer, self._shows_foreign_thinking = issuer, shows_foreign_thinking
        self._setup, self._is_original_setup = setup, cache(is_original_setup)
        self._history = sha256()
        self._signature: str | None = None
        """That of the last thinking that stays."""
        self.misfits: list[int] = []
        """Once some thinking has to go, all that was made after it does."""
        self._is_summarised = False
        """The provider has put its own summary in place of earlier turns, and answers for what follows that."""

    @property
    def origin(self) -> Origin:
        """That of a reply to the messages so far."""
        thinking = self._signature and _short(sha256(self._signature.encode(errors="replace")))
        return Origin(setup=self._setup, history=_short(self._history), thinking=thinking)

    def add(self, index: int, message: Message) -> None:
        if message.residue and message.residue.unknown and any(each.history for each in message.residue.unknown):
            self._is_summarised = True
        signature, texts, others = None, [], []
        for block in message.content:
            if type(block) is Text:
                texts.append(block.text)
            elif is_signed(block, self._issuer):
                signature = block.signature
            else:
                others += self._said(block)
        if signature is not None:
            if self._fits(Origin.of(message)):
                self._signature = signature
            else:
                self.misfits.append(index)
        said = message.role, "".join(texts), others, message.tool_call_id, message.is_error
        self._history.update(same_when_equal(said))

    def _fits(self, made: Origin) -> bool:
        if made.setup is None:
            return not self.misfits and self._is_original_setup()
        if made.setup != self._setup:
            return False
        now = self.origin
        # Thinking may be left out from the start, but not from between other thinking.
        return self._is_summarised or (made.history == now.history and now.thinking in (None, made.thinking))

    def _said(self, block: Content) -> list[object]:
        if type(block) is ToolCall:
            return [] if block.server else [block.name, block.arguments]
        if isinstance(block, Image | File):
            return [block.url or block.file_id or block.data]
        is_foreign = type(block) is Thinking and block.issuer != self._issuer
        return [block.text] if type(block) is Reminder or (is_foreign and self._shows_foreign_thinking) else []


def _short(hashed: "HASH") -> str:
    return hashed.hexdigest()[:16]
