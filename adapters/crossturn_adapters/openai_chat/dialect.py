"""The ways in which servers that speak Chat Completions spell it differently."""

from typing import Literal

from crossturn import Message, Request
from crossturn.adapter import Held, HomeRules, Provider, Report, leftover, rules, without


class Dialect(Provider, frozen=True, kw_only=True, eq=False):
    limit_key: Literal["max_tokens", "max_completion_tokens"] = "max_completion_tokens"
    reasoning_key: Literal["reasoning_content", "reasoning", "content"] = "reasoning_content"
    """Where an assistant message carries its reasoning; `content` is a chunk among the text."""
    effort_key: Literal["reasoning_effort", "reasoning"] = "reasoning_effort"
    file_part: Literal["file", "document_url"] = "file"
    refused_keys: tuple[str, ...] = ()
    """Keys of an assistant message that it refuses, though a reply or an SDK may have put them there."""
    takes_stream_options: bool = True
    base_url: str | None = None
    key_variable: str | None = None
    """The environment variable that holds the API key, for `connect` by name."""


class RefusedKeys(HomeRules):
    def __init__(self, request: Request, report: Report, keys: tuple[str, ...]) -> None:
        super().__init__(request, report)
        self.keys = keys

    def mend(self, value: Held, message: Message | None) -> Held:
        if isinstance(value, Message):
            for key in self.keys:
                if leftover(value, key) is not None and (mended := without(value, key)) != value:
                    self.report.add(rules.REFUSED_FIELD, key)
                    value = mended
        return value
