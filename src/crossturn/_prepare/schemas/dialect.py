"""What a target takes in one kind of schema, and the quick look that spares most schemas any more work."""

import json
import re
from functools import lru_cache

from crossturn._prepare.schemas.edits import TYPE_NAMES, dict_at
from crossturn._profile.groups.schemas import SchemaRules

_TYPE = f"(?:{'|'.join(TYPE_NAMES)})"

# Each sign matches, from just after an opening quote, the compact JSON of any schema that needs a certain step.
# It may match others too.
OLD_DRAFT = (
    r'items":[\[n]|exclusiveM..imum":[tf]|required":[tfn]|properties":[\[n]|description":n|enum":n'
    rf'|type":(?:n|(?:\[(?:"{_TYPE}",)*+)?"(?!{_TYPE}"))'
)
NO_ITEMS = r'array"(?!,"items":)'
PATTERN = r'pattern(?:Properties)?":'
REFERENCE = r'\$ref":'
_AT_THE_ROOT = frozenset(("allOf", "anyOf", "oneOf", "$ref", "enum", "const", "not"))


class Dialect:
    """The rules for ordinary or for strict schemas, with what follows from them."""

    def __init__(self, rules: SchemaRules, strict: bool) -> None:
        self.rules = rules
        self.requires_all = strict and rules.strict_needs_all_required
        self.is_strict = self.requires_all or (strict and rules.needs_closed_objects)
        """It is compiled to a grammar. Asking for strictness changes nothing at a target with no rules for it."""
        strict = self.is_strict
        self.needs_types = strict or rules.needs_types
        self.needs_bare_unions = strict or rules.needs_bare_unions
        self.needs_bare_references = rules.needs_bare_references or (strict and rules.strict_needs_bare_references)
        self.needs_known_references = strict or rules.needs_known_references or rules.needs_bare_references
        self.supports_booleans = rules.supports_boolean_schemas and not strict
        self.refused_patterns = rules.refused_patterns | (rules.strict_refused_patterns if strict else frozenset())
        self.keywords = rules.strict_keywords if strict else None
        self.formats = rules.strict_formats if strict else None
        self.reshapes = bool(
            self.needs_types
            or self.needs_bare_unions
            or self.needs_bare_references
            or rules.refused_keywords
            or not self.supports_booleans
        )
        """It takes so few shapes that every step has to look at a schema."""
        signs = {
            OLD_DRAFT: rules.needs_current_draft,
            NO_ITEMS: rules.needs_array_items,
            PATTERN: self.refused_patterns,
            REFERENCE: self.needs_known_references or rules.recursion != "anywhere",
        }
        self._signs = [sign for sign, applies in signs.items() if applies]

    def takes(self, keyword: str) -> bool:
        return keyword not in self.rules.refused_keywords and (self.keywords is None or keyword in self.keywords)

    def plainly_takes(self, text: str) -> bool:
        """True of a tool's schema, as compact JSON, only if it needs no repair. Nearly all are known by this."""
        schema, names = json.loads(text), self.rules.property_names
        return (
            not self.reshapes
            and schema.get("type") == "object"
            and "properties" in schema
            and _AT_THE_ROOT.isdisjoint(schema)
            and not any(shows(text, sign) for sign in self._signs)
            and not (names and any(not re.fullmatch(names, name, re.DOTALL) for name in dict_at(schema, "properties")))
        )


dialect_of = lru_cache(maxsize=256)(Dialect)


def shows(text: str, sign: str) -> bool:
    return re.search(f'"(?:{sign})', text) is not None
