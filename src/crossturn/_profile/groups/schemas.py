"""The rules for JSON Schemas."""

from typing import Literal, TypeAlias

from crossturn._model.value import Value
from crossturn._profile.groups.checks import Positive, check_pattern

PatternFeature: TypeAlias = Literal["not_python", "lookaround", "backreference", "word_boundary"]
Recursion: TypeAlias = Literal["anywhere", "optional", "never"]
Fault: TypeAlias = Literal[
    "scalar_root",
    "untyped_root",
    "old_draft",
    "no_items",
    "no_type",
    "keyword",
    "pattern",
    "reference",
    "crowded_reference",
    "crowded_union",
    "recursion",
    "open_object",
    "optional_property",
    "limit",
    "no_json_word",
]


class SchemaRules(Value, frozen=True, cache_hash=True):
    """What it demands of a JSON Schema. A schema is strict if the target is to enforce it."""

    needs_object_root: bool = False
    """A tool's schema has the type `object`."""
    needs_plain_root: bool = False
    """A tool's schema has no `anyOf`, `oneOf` or `allOf` at the top, even in the provider's own request."""
    property_names: str | None = None
    """A pattern for the names of a tool's top-level properties, even in the provider's own request."""
    needs_current_draft: bool = False
    """A schema is well formed by draft 2020-12."""
    needs_array_items: bool = False
    """Every array has `items`, and the root has `properties`."""
    needs_types: bool = False
    """Every subschema has a `type`, or is a union or a reference."""
    needs_known_references: bool = False
    """Every `$ref` leads to a part of the same schema."""
    needs_bare_references: bool = False
    """Every `$ref` leads into `$defs`, and has no keyword beside it."""
    needs_bare_unions: bool = False
    """An `anyOf` has only annotations beside it."""
    supports_boolean_schemas: bool = True
    """`true` and `false` may stand for the schema of a property or an item."""
    recursion: Recursion = "anywhere"
    """Where a schema may refer to itself. `optional` is inside a property or an item that can be left out."""
    refused_keywords: frozenset[str] = frozenset()
    """Keywords that no schema may have."""
    refused_patterns: frozenset[PatternFeature] = frozenset()
    """What no `pattern` may have. `not_python` is whatever Python's `re` cannot compile."""

    needs_closed_objects: bool = False
    """In a strict schema, no object allows further properties. Every response schema is strict."""
    strict_needs_all_required: bool = False
    """In a strict schema, every object is closed and requires all of its properties."""
    strict_needs_bare_references: bool = False
    """In a strict schema, not even an annotation stands beside a `$ref`."""
    strict_needs_one_type_enums: bool = False
    """In a strict schema, an `enum` does not stand beside a list of types."""
    strict_supports_recursion: bool = True
    """A strict schema may refer to itself."""
    strict_keywords: frozenset[str] | None = None
    """The only keywords that a strict schema may have."""
    strict_formats: frozenset[str] | None = None
    """The only values of `format` in a strict schema."""
    strict_refused_patterns: frozenset[PatternFeature] = frozenset()
    """What a `pattern` in a strict schema may not have, beyond `refused_patterns`."""
    strict_max_min_items: Positive | None = None
    """The highest `minItems` in a strict schema."""

    max_strict_tools: Positive | None = None
    """The most strict tools in a request."""
    max_strict_unions: Positive | None = None
    """The most properties that are unions, over a request's strict schemas. One schema alone has to stay below it."""
    max_strict_optionals: Positive | None = None
    """The most optional properties, over a request's strict schemas. One schema alone has to stay below it."""
    max_strict_depth: Positive | None = None
    """The most levels of objects below the root of a strict schema."""
    max_strict_properties: Positive | None = None
    """The most properties in a strict schema."""
    max_strict_enum_values: Positive | None = None
    """The most `enum` values in a strict schema."""
    max_strict_characters: Positive | None = None
    """The most characters in the names and listed values of a strict schema."""

    supports_response_schema: bool = True
    """It can be given a schema for its answer. If not, the schema goes into the prompt."""
    needs_object_response: bool = False
    """A response schema is one plain object."""
    supports_any_json: bool = True
    """It can be asked for JSON without a schema."""
    needs_json_word: bool = False
    """To be asked for JSON without a schema, it has to find the word "JSON" in the messages."""
    json_word_in_system: bool = True
    """A system message is a place to ask for JSON. If not, the first user turn is."""

    own_faults: frozenset[Fault] = frozenset()
    """The faults that it is known to refuse. Its own schema is repaired, and fails `check`, only if it has one."""
    tolerated_keywords: frozenset[str] = frozenset()
    """Keywords that are kept from it, but are no fault in its own schemas."""

    def __post_init__(self) -> None:
        if self.property_names is not None:
            check_pattern(self.property_names)
