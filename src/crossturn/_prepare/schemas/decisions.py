"""What is sent for each schema: itself, a repaired one, one that is not enforced, or words in the prompt."""

from crossturn._json import detach, encode
from crossturn._model.message import Message
from crossturn._model.request import Tool
from crossturn._prepare.context import Context
from crossturn._prepare.schemas.dialect import Dialect, dialect_of
from crossturn._prepare.schemas.edits import declared_types
from crossturn._prepare.schemas.job import Job
from crossturn._prepare.schemas.limits import StrictBudget
from crossturn._prepare.schemas.prompting import JSON_WORD, SCHEMA_IN_PROMPT, add_json_word, ask_for_json
from crossturn._prepare.schemas.repair import repair
from crossturn._profile import rules
from crossturn._profile.repairs import OptionsDraft
from crossturn._profile.report import Rule

REFUSED = Rule(
    "schema-refused",
    "rename",
    "the schema is repaired as one from elsewhere would be",
    refusal="the schema has a fault that the provider is known to refuse",
    field="parameters",
)

_RESPONSE = "response_schema"


class Decisions:
    def __init__(self, context: Context, ordinary: Dialect) -> None:
        self.context, self.rules = context, ordinary.rules
        self._ordinary, self._strict = ordinary, dialect_of(self.rules, True)
        self._budget = StrictBudget(self.rules)
        self._strict_response = self._reserve_for_response()

    def _reserve_for_response(self) -> Job | None:
        """The response schema comes before the tools, since some targets take it only if it is strict."""
        options = self.context.request.options
        is_strict = options.strict_schema or self.rules.needs_closed_objects
        if options.response_schema and is_strict and self.rules.supports_response_schema:
            return self._budget.charge(repair(encode(options.response_schema), self._strict, "response"))
        return None

    def tool(self, tool: Tool, text: bytes) -> Tool:
        """`text` is the tool's schema as compact JSON."""
        schema = tool.parameters
        can_be_strict = tool.strict and self.context.profile.tools.supports_strict_tools
        if can_be_strict:
            job = self._budget.charge(repair(text, self._strict, "tool"))
        else:
            job = repair(text, self._ordinary, "tool")
        if not schema and not job.obstacle and "untyped_root" not in self.rules.own_faults:
            job = job.with_verdict(None, None)  # a tool without arguments need not say that it takes no others
        if self._stands(job):
            return tool
        strict = can_be_strict and not job.obstacle
        if tool.strict and not strict:
            job = self._relaxed(job, tool.name)
        elif not job.changes:
            return tool
        self._report(job, tool.name)
        return tool.replace(parameters=detach(job.root) if job.changes else schema, strict=strict)

    def response(self, draft: OptionsDraft, messages: list[Message]) -> None:
        schema = draft[_RESPONSE]
        if not schema:
            self._any_json(draft, messages)
            return
        if not self.rules.supports_response_schema:  # DeepSeek: "This response_format type is unavailable now"
            self._into_prompt(draft, messages)
            return
        job = self._strict_response or repair(encode(schema), self._ordinary, "response")
        if self._stands(job):
            return
        if job.obstacle and job.dialect.is_strict and not self.rules.needs_closed_objects:
            job = self._relaxed(job, _RESPONSE)
            draft["strict_schema"] = False
        if job.obstacle:
            self._into_prompt(draft, messages, job.obstacle)
        else:
            self._report(job, _RESPONSE)
            draft[_RESPONSE] = detach(job.root) if job.changes else schema

    def _stands(self, job: Job) -> bool:
        """The provider may well have accepted its own schema, unless we know otherwise."""
        return self.context.is_home and not job.refusal and not job.renamed

    def _relaxed(self, job: Job, name: str) -> Job:
        """The job for the same schema without strictness."""
        self.context.report.add(rules.STRICT, f"{name} ({job.obstacle})" if job.obstacle else name)
        relaxed = repair(job.text.encode(), self._ordinary, job.use)
        return relaxed.with_verdict(job.refusal, relaxed.obstacle)

    def _report(self, job: Job, name: str) -> None:
        report, option = self.context.report, _RESPONSE if job.use == "response" else None
        if job.refusal and self.context.is_home and not any(rule.refusal for rule in job.changes):
            report.add(REFUSED._replace(refusal=job.refusal), name, option=option)
        for rule, subjects in job.changes.items():
            report.add(rule, f"{name} ({', '.join(subjects)})", option=option)

    def _any_json(self, draft: OptionsDraft, messages: list[Message]) -> None:
        if self.rules.supports_any_json:
            if self.rules.needs_json_word:
                add_json_word(self.context, messages)
        elif not self.context.is_home:
            draft.drop(_RESPONSE)
            ask_for_json(self.context, messages)
            self.context.report.add(JSON_WORD, option=_RESPONSE)

    def _into_prompt(self, draft: OptionsDraft, messages: list[Message], reason: str | None = None) -> None:
        schema = draft.pop(_RESPONSE)
        draft.pop("strict_schema", None)
        # Some targets' JSON without a schema is always an object.
        if self.rules.supports_any_json and not reason and "object" in (declared_types(schema) or ["object"]):
            draft[_RESPONSE] = {}
        ask_for_json(self.context, messages, schema)
        self.context.report.add(SCHEMA_IN_PROMPT, reason, option=_RESPONSE)
