"""The ways in which servers that speak Chat Completions spell it differently."""

from typing import Literal, TypeAlias

from crossturn import Message, Request, ServerTool
from crossturn.adapter import Held, Provider, Repairs, Report, Rule, Value, leftover, rules, without

LimitKey: TypeAlias = Literal["max_tokens", "max_completion_tokens"]
EffortKey: TypeAlias = Literal["reasoning_effort", "reasoning", "thinking"]

NO_SEARCH = Rule("no-search", "drop", "the search is left out", refusal="the model cannot search the web")


class Dialect(Value, frozen=True):
    limit_key: LimitKey = "max_completion_tokens"
    """Where the output limit goes."""
    reasoning_key: Literal["reasoning_content", "reasoning", "content"] = "reasoning_content"
    """Where an assistant message carries its reasoning; `content` is a chunk among the text."""
    effort_key: EffortKey = "reasoning_effort"
    """Where the thinking effort goes; `reasoning` is an object, and `thinking` a switch beside `reasoning_effort`."""
    seed_key: Literal["seed", "random_seed"] = "seed"
    """Where the seed goes."""
    file_part: Literal["file", "document_url"] = "file"
    """The type of a part that holds a document."""
    refused_keys: tuple[str, ...] = ()
    """Keys of an assistant message that it refuses, though a reply or an SDK may have put them there."""
    refused_parts: tuple[str, ...] = ()
    """Types of content part that it refuses, among those that have no neutral form."""
    refuses_search: bool = False
    """It refuses `web_search_options`, even in its own request."""


class WithDialect(Provider):
    dialect: Dialect = Dialect()

    def repairs(self, request: Request, report: Report, is_home: bool) -> Repairs:
        return _Refusals(request, report, is_home, self.dialect)


class _Refusals(Repairs):
    """What a server refuses in a request that was written for it."""

    def __init__(self, request: Request, report: Report, is_home: bool, dialect: Dialect) -> None:
        super().__init__(request, report, is_home)
        self._dialect = dialect

    def own_value(self, value: Held, message: Message | None) -> Held | None:
        if isinstance(value, ServerTool) and self._dialect.refuses_search:
            self.report.add(NO_SEARCH)  # OpenAI: "Web search options not supported with this model"
            return None
        if not isinstance(value, Message):
            return value
        for key in self._dialect.refused_keys:
            # OpenAI: "'messages[1].tool_calls': empty array". It does take a null.
            if leftover(value, key) is not None and (repaired := without(value, key)) is not value:
                self.report.add(rules.REFUSED_FIELD, key)
                value = repaired
        return self._without_refused_parts(value) if self._dialect.refused_parts else value

    def _without_refused_parts(self, value: Held) -> Held:
        if value.residue is None or not value.residue.unknown:
            return value
        kept = []
        for part in value.residue.unknown:
            if part.kind in self._dialect.refused_parts:
                self.report.add(rules.MEDIA, part.kind)  # DeepSeek: "unknown variant `video_url`, expected `text`"
            else:
                kept.append(part)
        return value.replace(residue=value.residue.replace(unknown=tuple(kept)))
