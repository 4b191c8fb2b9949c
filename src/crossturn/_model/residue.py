"""What a provider wrote that the neutral fields cannot say."""

from typing import Annotated, Any, Literal, Protocol, Self, TypeVar

from msgspec import UNSET, Meta

from crossturn._model.value import Value


class Edit(Value, frozen=True, gc=False):
    """Where our encoder writes `ours` at `path`, the provider wrote `theirs`. An unset side has no such key.

    An edit applies only while the encoder still writes `ours`, so it never undoes a change to a neutral field.
    """

    path: Annotated[tuple[str | int, ...], Meta(min_length=1)]
    theirs: Any = UNSET
    ours: Any = UNSET
    within: str | None = None
    """The `type` that the enclosing object must still have."""
    renamed: str | None = None
    """The provider's name for the key, when only the name differs."""
    echo: bool = False
    """It repeats what the neutral fields say, and so goes when they are edited."""


class Unknown(Value, frozen=True):
    """A wire block, item or tool that has no neutral form."""

    kind: str
    wire: dict[str, Any]
    text: str = ""
    """What another provider can be told in its place."""
    history: bool = False
    """It stands for earlier turns that only its issuer can read."""
    position: int = 0
    """Its index in the wire list that it came in."""
    only_tools: bool = False
    """It only marks the place where some of the request's tools were declared."""

    def __repr__(self) -> str:
        return f"Unknown({self.kind!r}, position={self.position})"


class Marks(Value, frozen=True, gc=False):
    """What a format's reader tells the core about a value. Each mark is for one kind of value."""

    # On a request
    history: str | bool = False
    """The conversation began on the issuer's server: the id of the reply that it continues, or `True`."""

    # On a block, a tool or a tool's result
    cache: Literal["5m", "1h"] | None = None
    """It ends a prefix that should be cached for so long."""

    # On a tool or a call
    built_in: bool = False
    """The tool's schema is the format's own, and is not declared."""

    # On a message
    tracking_line: str | None = None
    """A system message's first line is for the issuer's billing, and not for a model."""
    in_place: bool = False
    """A system message stood among the turns, and not before them."""
    aside: bool = False
    """The message is nobody's turn. It only holds unknown items, such as a change to the tool list."""
    empty: bool = False
    """The provider took the message with no content."""
    own_turn: bool = False
    """It was a wire turn by itself, though it could have been part of the one before."""
    with_results: bool = False
    """A user's words stood in the same wire turn as tool results, so they begin no new turn."""
    before_results: bool = False
    """Those words stood before a result, in a format that wants the results first."""
    follows_up: bool = False
    """A result may be a further answer to a call that already has one."""
    prefill: bool = False
    """The request asks, in so many words, that this turn be continued."""
    other_answers: bool = False
    """The reply had further answers, which are in the notes."""

    # On any block
    shares_item: bool = False
    """It has no place of its own in the wire list: it is part of another block's item, or stood beside the list."""

    # On reasoning
    in_text: bool = False
    """It stood in the message's text, between tags, and goes back there."""

    # On a call
    arguments_text: str | None = None
    """The model's own spelling of the arguments."""
    free_text: bool = False
    """The tool takes any text, so the arguments were never meant to be JSON."""
    as_declared: bool = False
    """It has been given the form of the caller's tool, which need not be the one that the model wrote it in."""
    result_only: bool = False
    """A server tool's result, whose call is in an earlier message."""
    result_gap: int | None = None
    """A server tool's result was an item of its own, with this many items between it and its call."""
    report_only: bool = False
    """The provider reported that it ran this tool, and has no field in which to take that back."""
    quotes_message: bool = False
    """A server tool's `raw` repeats the text of the message around it."""

    # On an image
    generated: bool = False
    """The model made it, so its issuer takes it in an assistant turn."""

    # On a server tool
    declared_as: str | None = None
    """The neutral `type` that it had when it was read."""
    definition: dict[str, Any] | None = None
    """The wire keys that name the tool and its version."""
    restricted: bool = False
    """It has a restriction for which there is no neutral field."""


NO_MARKS = Marks()


class Residue(Value, frozen=True, gc=False):
    """Rides on a block, message, tool or request, and goes back to `issuer` alone."""

    issuer: str
    marks: Marks = NO_MARKS
    notes: dict[str, Any] | None = None
    """From a format's reader to its own writer, which types them with a `Notes` class. The core reads none."""
    unmapped: tuple[Edit, ...] = ()
    """Keys that mean something. Leaving them behind is reported."""
    spelling: tuple[Edit, ...] = ()
    """Differences that mean nothing to anyone else: nulls, defaults, item ids, key case."""
    unknown: tuple[Unknown, ...] = ()
    envelope: tuple[Edit, ...] = ()
    """Edits to the object around this one: a reply's body, or the turn that holds a result."""
    basis: str | None = None
    """A hash of what the value said when it was read, where this residue repeats some of that. See `echoes`."""

    def __repr__(self) -> str:
        return f"Residue({self.issuer!r})"


class Holder(Protocol):
    """A value that can carry residue."""

    @property
    def residue(self) -> Residue | None: ...

    def replace(self, **changes: Any) -> Self: ...


Held = TypeVar("Held", bound=Holder)


def marks_of(value: object) -> Marks:
    residue: Residue | None = getattr(value, "residue", None)
    return NO_MARKS if residue is None else residue.marks


def with_marks(value: Held, **marks: Any) -> Held:
    """`value` with these marks set. If it had no residue, it gets one that is nobody's own."""
    residue = value.residue or Residue("")
    return value.replace(residue=residue.replace(marks=residue.marks.replace(**marks)))
