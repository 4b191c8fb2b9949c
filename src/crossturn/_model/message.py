"""Messages, and the short ways to make them."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, Literal, TypeAlias

from msgspec.structs import replace

from crossturn._errors import InputError
from crossturn._model.blocks import Content, Text, Thinking, ToolCall
from crossturn._model.changes import Change
from crossturn._model.residue import Residue, Value
from crossturn.content import ContentPart, to_block

Role: TypeAlias = Literal["system", "user", "assistant", "tool"]
Part: TypeAlias = str | ContentPart | Content


class Usage(Value, frozen=True):
    """Token counts, with one meaning for every provider."""

    input_tokens: int = 0
    """Includes the tokens read from and written to the cache."""
    output_tokens: int = 0
    """Includes reasoning."""
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    reasoning_tokens: int = 0
    raw: dict[str, Any] | None = None
    """The provider's own counts."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(getattr(self, name) + getattr(other, name) for name in self.__struct_fields__ if name != "raw"))


class Message(Value, frozen=True, dict=True):
    """One turn, or one tool result."""

    role: Role
    content: tuple[Content, ...] = ()
    tool_call_id: str | None = None
    """The call that a result answers."""
    tool_name: str | None = None
    is_error: bool = False
    injected: bool = False
    """A harness wrote the whole message: the model reads it, and a reader need not."""
    provider: str | None = None
    """The provider whose wire an assistant message came from."""
    model: str | None = None
    id: str | None = None
    """A reply's id."""
    stop_reason: str | None = None
    """`stop`, `tool_calls`, `length`, `stop_sequence`, `refusal`, `content_filter`, `pause_turn`,
    `continuation`, or the provider's own word."""
    usage: Usage | None = None
    residue: Residue | None = None

    changes: ClassVar[tuple[Change, ...]] = ()
    """On a reply from `connect`, what encoding its request changed. Not compared or stored."""

    @property
    def text(self) -> str:
        """The Text blocks, with nothing between them."""
        return "".join([block.text for block in self.content if type(block) is Text])

    @property
    def tool_calls(self) -> list[ToolCall]:
        """The calls that are yours to run."""
        return [block for block in self.content if type(block) is ToolCall and not block.server]


def _blocks(parts: Iterable[Part | Iterable[Part]]) -> Iterator[Content]:
    for part in parts:
        if isinstance(part, str):
            yield Text(part)
        elif isinstance(part, ContentPart):
            yield to_block(part)
        elif isinstance(part, Content):
            yield part
        elif isinstance(part, list | tuple):
            yield from _blocks(part)
        else:
            raise InputError(f"expected a string, a ContentPart or a content block, got {type(part).__name__}")


def system(*parts: Part | Iterable[Part], injected: bool = False) -> Message:
    """Instructions for the model."""
    return Message("system", tuple(_blocks(parts)), injected=injected)


def user(*parts: Part | Iterable[Part], injected: bool = False) -> Message:
    """A user's turn."""
    return Message("user", tuple(_blocks(parts)), injected=injected)


def assistant(*parts: Part | Iterable[Part]) -> Message:
    """A model's turn."""
    return Message("assistant", tuple(_blocks(parts)))


def tool_result(call: ToolCall | str, *parts: Part | Iterable[Part], is_error: bool = False) -> Message:
    """The answer to a call, or to the call with that id."""
    if not isinstance(call, ToolCall | str):
        raise InputError(f"expected a ToolCall or its id, got {type(call).__name__}")
    call_id, name = (call, None) if isinstance(call, str) else (call.id, call.name)
    return Message("tool", tuple(_blocks(parts)), call_id, name, is_error)


def drop_thinking(messages: Iterable[Message]) -> list[Message]:
    """The messages without their Thinking, which a model may refuse once the history before it is edited."""
    kept = []
    for message in messages:
        content = tuple(block for block in message.content if type(block) is not Thinking)
        if content or not message.content:
            kept.append(replace(message, content=content))
    return kept
