"""A call's arguments, between the schema that the caller declared and the one that is sent."""

from typing import Any

from crossturn._json import Json
from crossturn._paths import children
from crossturn._prepare.schemas.dialect import Dialect, dialect_of
from crossturn._prepare.schemas.edits import dict_at, list_at
from crossturn._prepare.schemas.job import Job
from crossturn._prepare.schemas.memory import remembered
from crossturn._prepare.schemas.repair import repair
from crossturn._prepare.schemas.strict import alternatives, could_fit

_CONTAINERS = (dict, list)


class Arguments:
    """Neither way changes the value that it is given, or anything that the schema does not describe."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._originals = {sent: name for name, sent in job.renamed.items()}

    def restore(self, arguments: Json) -> Json:
        return _renamed(self._with_nulls(arguments, [self.job.root], wanted=False), self._originals)

    def send(self, arguments: Json) -> Json:
        filled: Json = self._with_nulls(_renamed(arguments, self.job.renamed), [self.job.root], wanted=True)
        return filled

    def _with_nulls(self, value: Any, schemas: list[Any], wanted: bool) -> Any:
        """`value` with, or without, the nulls that stand for properties that are left out."""
        if not self.job.optional:
            return value
        fitting = [node for node in alternatives(self.job, schemas) if self._fits(value, node)]
        if not fitting:
            return value
        inner = value.copy()
        for key, item in children(value):
            if isinstance(item, _CONTAINERS):
                inner[key] = self._with_nulls(item, [_schema_at(node, key) for node in fitting], wanted)
        if isinstance(value, list):
            return inner
        if wanted:
            optional = self.job.optional.get(id(fitting[0]), {})
            return {name: inner.get(name) for name in fitting[0]["properties"]} if optional else inner
        # Of branches that differ in their optional properties alone, a strict reply has all the names of its own.
        chosen = min(fitting, key=lambda node: len(dict_at(node, "properties")))
        added = self.job.optional.get(id(chosen), {})
        return {name: item for name, item in inner.items() if item is not None or not added.get(name)}

    def _fits(self, value: Json | list[Any], node: Json) -> bool:
        """Whether this may be the value's branch of a union, going by its names and their values' types and tags."""
        if not could_fit(value, node):
            return False
        if isinstance(value, list):
            return True
        properties, optional = dict_at(node, "properties"), self.job.optional.get(id(node), {})
        return properties.keys() - optional <= value.keys() <= properties.keys() and all(
            any(could_fit(item, each) for each in alternatives(self.job, [properties[name]]))
            for name, item in value.items()
        )


@remembered
def arguments_for(text: bytes, dialect: Dialect) -> Arguments | None:
    job = repair(text, dialect, "tool")
    if job.obstacle:
        job = repair(text, dialect_of(dialect.rules, False), "tool")
    return Arguments(job) if job.renamed or job.optional else None


def _schema_at(node: Json, key: str | int) -> Any:
    """The schema of an object's property, or of an array's item."""
    if isinstance(key, str):
        return dict_at(node, "properties").get(key)
    places = list_at(node, "prefixItems")
    return places[key] if key < len(places) else node.get("items")


def _renamed(arguments: Json, names: dict[str, str]) -> Json:
    return {names.get(name, name): value for name, value in arguments.items()} if names else arguments
