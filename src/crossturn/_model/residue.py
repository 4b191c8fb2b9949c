"""What a provider wrote that the neutral fields cannot say."""

from typing import Any

from msgspec import UNSET, Struct


class Value(Struct, frozen=True, omit_defaults=True, repr_omit_defaults=True, forbid_unknown_fields=True):
    """The base of the model's types: immutable, comparable, picklable, and stored without its defaults."""


class Edit(Value, frozen=True):
    """Where our encoder writes `ours` at `path`, the provider wrote `theirs`. An unset side has no such key.

    An edit applies only while the encoder still writes `ours`, so it never undoes a change to a neutral field.
    """

    path: tuple[str | int, ...]
    theirs: Any = UNSET
    ours: Any = UNSET
    within: str | None = None
    """The `type` that the enclosing object must still have."""
    renamed: str | None = None
    """The provider's name for the key, when only the name differs."""


class Unknown(Value, frozen=True):
    """A wire block, item or tool that has no neutral form."""

    kind: str
    wire: dict[str, Any]
    text: str = ""
    """What another provider can be told in its place."""
    history: bool = False
    """It stands for earlier turns that only its issuer can read."""
    position: int = 0

    def __repr__(self) -> str:
        return f"Unknown({self.kind!r}, position={self.position})"


class Residue(Value, frozen=True):
    """Rides on a block, message, tool or request, and goes back to `issuer` alone."""

    issuer: str
    hints: dict[str, Any] | None = None
    """Notes from a decoder to its encoder, such as "this content was a list"."""
    unmapped: tuple[Edit, ...] = ()
    """Keys that mean something. Leaving them behind is reported."""
    spelling: tuple[Edit, ...] = ()
    """Differences that mean nothing to anyone else: nulls, defaults, item ids, key case."""
    unknown: tuple[Unknown, ...] = ()
    envelope: tuple[Edit, ...] = ()
    """Edits to the object around this one: a reply's body, or the turn that holds a result."""

    def __repr__(self) -> str:
        return f"Residue({self.issuer!r})"
