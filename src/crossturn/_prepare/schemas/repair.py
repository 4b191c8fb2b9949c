"""The steps of a repair, in their order."""

from collections.abc import Callable

from crossturn._json import Json
from crossturn._prepare.schemas import keywords, references, roots, strict
from crossturn._prepare.schemas.dialect import OLD_DRAFT, PATTERN, REFERENCE, Dialect, shows
from crossturn._prepare.schemas.drafts import modernise
from crossturn._prepare.schemas.edits import declared_types, nodes
from crossturn._prepare.schemas.job import REWRITTEN, Job, Use
from crossturn._prepare.schemas.limits import weigh
from crossturn._prepare.schemas.memory import remembered
from crossturn._prepare.schemas.shapes import reshape


@remembered
def repair(text: bytes, dialect: Dialect, use: Use) -> Job:
    """The finished job for a schema, which is given as compact JSON."""
    job, rules = Job(text.decode(), dialect, use), dialect.rules
    has_references = shows(job.text, REFERENCE)
    if has_references and not references.are_gathered(job):
        references.gather_references(job)
    if dialect.is_strict or (rules.needs_current_draft and shows(job.text, OLD_DRAFT)):
        modernise(job)
    if has_references and dialect.reshapes:
        job.recursive = {node["$ref"] for node in references.loop_closers(job)}
    _root(job)
    if dialect.reshapes:
        reshape(job)
    _keywords(job)
    if has_references:
        references.limit_recursion(job)
    if dialect.is_strict:
        _objects(job)
        weigh(job)
    if job.changes and job.is_tidied:
        job.note(REWRITTEN, "$defs")
    return job


def _root(job: Job) -> None:
    rules, is_tool = job.rules, job.use == "tool"
    if rules.needs_object_root if is_tool else rules.needs_object_response:
        roots.make_object(job)
    if is_tool and rules.property_names:
        roots.rename_properties(job, rules.property_names)


def _keywords(job: Job) -> None:
    dialect = job.dialect
    if dialect.is_strict:  # a definition that nothing uses must not cost the schema its strictness
        references.drop_unused_definitions(job)
    wanted: dict[Callable[[Job, Json], None], object] = {
        keywords.add_type: dialect.needs_types,
        keywords.drop_refused: dialect.reshapes,
        keywords.drop_refused_patterns: dialect.refused_patterns and shows(job.text, PATTERN),
        keywords.add_items: job.rules.needs_array_items or dialect.requires_all,
        keywords.bare_reference: dialect.needs_bare_references,
    }
    if steps := [step for step, applies in wanted.items() if applies]:
        for node in nodes(job.root):
            for step in steps:
                step(job, node)


def _objects(job: Job) -> None:
    for node in nodes(job.root):
        if "object" in declared_types(node):
            strict.close(job, node)
            if job.dialect.requires_all:
                strict.require_all(job, node)
