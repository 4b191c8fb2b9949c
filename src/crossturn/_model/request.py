"""A conversation with its tools and options."""

from collections.abc import Iterable
from typing import Any, ClassVar, Literal, TypeAlias

import msgspec

from crossturn._errors import InputError, unknown_name
from crossturn._model.message import Message
from crossturn._model.residue import Residue, Value

Effort: TypeAlias = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max", "auto"]


class Tool(Value, frozen=True, tag_field="kind", tag="tool"):
    """A function that the model may ask you to run."""

    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None
    """A JSON Schema for the arguments."""
    strict: bool = False
    """Ask the provider to enforce the schema."""
    residue: Residue | None = None


class ServerTool(Value, frozen=True, tag_field="kind", tag="server_tool"):
    """A tool that the provider runs, such as `web_search`, `web_fetch` or `code_execution`."""

    type: str
    residue: Residue | None = None


class Options(Value, frozen=True):
    """How to generate. `None` leaves the choice to the provider."""

    max_tokens: int | None = None
    temperature: int | float | None = None
    top_p: int | float | None = None
    top_k: int | float | None = None
    seed: int | None = None
    stop: tuple[str, ...] | None = None
    tool_choice: Literal["auto", "required", "none"] | None = None
    allowed_tools: tuple[str, ...] | None = None
    """Narrows `tool_choice`: `required` with one name forces that tool."""
    parallel_calls: bool | None = None
    thinking: Effort | int | None = None
    """An effort, or a budget in tokens."""
    show_thinking: bool | None = None
    """Ask for the reasoning, or its summary, in the reply."""
    response_schema: dict[str, Any] | None = None
    """A JSON Schema for the answer; `{}` asks for any JSON."""
    strict_schema: bool | None = None
    cache: Literal["5m", "1h"] | None = None
    """Ask for prompt caching, from the providers that have to be asked."""
    stream: bool | None = None
    foreign_thinking: Literal["drop", "text"] | None = None
    """`text` sends another provider's reasoning inside `<thinking>` tags. The default drops it."""


class Request(Value, frozen=True, dict=True):
    """Everything that goes to a provider."""

    messages: tuple[Message, ...] = ()
    tools: tuple[Tool | ServerTool, ...] = ()
    options: Options = Options()
    model: str | None = None
    provider: str | None = None
    """The provider that `model` belongs to; the name goes to no other."""
    residue: Residue | None = None

    skipped: ClassVar[tuple[str, ...]] = ()
    """On a request from `load`, what the file held that is not here. Not compared or stored."""


Conversation: TypeAlias = Request | Iterable[Message]


def as_request(conversation: Conversation) -> Request:
    if isinstance(conversation, Request):
        return conversation
    if isinstance(conversation, str | bytes | dict) or not isinstance(conversation, Iterable):
        raise InputError(f"expected a Request or a list of Messages, got {type(conversation).__name__}")
    return Request(tuple(conversation))


def with_options(options: Options, given: dict[str, Any]) -> Options:
    """`options` with keyword arguments laid over it, checked for name and type."""
    for name in given:
        if name not in Options.__struct_fields__:
            raise unknown_name("option", name, Options.__struct_fields__)
    try:
        return msgspec.convert(msgspec.structs.asdict(options) | given, Options)
    except msgspec.ValidationError as error:
        raise InputError(f"bad option: {error}") from None
