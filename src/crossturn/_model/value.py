"""The base of the model's types."""

import sys
from typing import TYPE_CHECKING, Any, Protocol, Self

from msgspec import Struct, structs


class FieldForm(Protocol):
    """How a value is a pydantic field. That is the storage form, which a higher layer knows."""

    def write(self, value: "Value") -> dict[str, Any]: ...
    def core_schema(self, kind: type["Value"]) -> Any: ...
    def json_schema(self, kind: type["Value"], handler: Any) -> Any: ...
    def serializer(self) -> Any: ...


_field_form: FieldForm


def set_field_form(form: FieldForm) -> None:
    global _field_form
    _field_form = form


class Value(Struct, frozen=True, omit_defaults=True, repr_omit_defaults=True, forbid_unknown_fields=True):
    """Immutable, comparable, picklable, and stored without its defaults."""

    if TYPE_CHECKING:

        def replace(self, **changes: Any) -> Self:
            """A copy with other values in these fields."""

    else:
        replace = Struct.__replace__

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        return _field_form.core_schema(cls)

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> Any:
        return _field_form.json_schema(cls, handler)

    @property
    def __pydantic_serializer__(self) -> Any:
        """What pydantic looks for on a value where the annotation is `Any`."""
        if "pydantic_core" not in sys.modules:  # then it is a debugger that asks
            raise AttributeError("__pydantic_serializer__")
        return _field_form.serializer()

    if not TYPE_CHECKING:

        @property
        def __dict__(self):
            """FastAPI writes `vars(value)` for a route that has no return annotation."""
            return _field_form.write(self)


class Remarked(Value, frozen=True):
    """A value whose last field is a remark on how it was obtained. That is no part of it, and is not compared."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and structs.astuple(self)[:-1] == structs.astuple(other)[:-1]

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(structs.astuple(self)[:-1])
