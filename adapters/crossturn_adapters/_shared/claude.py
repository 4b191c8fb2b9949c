"""What Claude demands on every cloud, and its thinking settings, which Messages and Converse spell alike."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from crossturn import Message, Request, ServerTool, Thinking, Tool
from crossturn.adapter import Json, Notes, OptionsDraft, Provider, Repairs, Rule, Value, inner, maybe, need
from crossturn_adapters._shared import schema_dialects
from crossturn_adapters._shared.models.claude import LEAST_BUDGET, LEVELS, MODELS

ThinkingOff: TypeAlias = Literal["disabled", "between_tools"]

_DISPLAYS = {"summarized": True, "omitted": False}

THINKING_SPELLING = Rule(
    "thinking-spelling",
    "rename",
    "thinking is turned off in the way that the model takes",
    refusal="the model has another way to turn thinking off",
)

# For a request that names no model. The table's rows are laid over these.
RULES: dict[str, Any] = {
    **schema_dialects.CLAUDE,
    "system_messages": "own",
    "supports_prefill": False,
    "thinking": "signed",
    "replies_show_foreign_thinking": False,
    "supports_sampling": False,
    "supports_sampling_while_thinking": False,
    "min_top_p_while_thinking": 0.95,
    "efforts": ("none", "auto", *LEVELS),
    "budgets": None,
    "max_cache_markers": 4,
    "caches_unasked": False,
}


class ClaudeDialect(Value, frozen=True):
    thinking_off: ThinkingOff | None = None
    """The type of `thinking` that turns it off. With `None`, a request keeps the one that it came with."""


class ThinkingNotes(Notes, frozen=True):
    thinking_off: ThinkingOff | None = None


class ThinkingRepairs(Repairs):
    """What Claude's thinking settings rule out."""

    def options(self, draft: OptionsDraft, messages: Sequence[Message], tools: Sequence[Tool | ServerTool]) -> None:
        if isinstance(draft.get("thinking"), int):
            self._fit_budget(draft, messages)
        elif self.is_home and draft.get("thinking") == "none":
            came = ThinkingNotes.of(self.request).thinking_off
            if came and came != (_model_rule(self.request.model, "thinking_off") or came):
                self.report.add(THINKING_SPELLING, option="thinking")  # '"thinking.type.disabled" is not supported'
        if "thinking" not in draft and draft.get("show_thinking"):  # it is a field of the thinking settings
            if _model_rule(self.request.model, "thinks_by_default"):
                draft["thinking"] = "auto"
            else:
                draft.drop("show_thinking")

    def _fit_budget(self, draft: OptionsDraft, messages: Sequence[Message]) -> None:
        limit = draft.get("max_tokens")
        # "Thinking may not be enabled when tool_choice forces tool use", and
        # "Expected `thinking` or `redacted_thinking`, but found `tool_use`".
        if draft.get("tool_choice") == "required" or self._is_in_unsigned_loop(messages):
            draft.drop("thinking")
        # "`max_tokens` must be greater than `thinking.budget_tokens`", unless its own request interleaves thinking.
        elif limit is not None and draft["thinking"] >= limit and not self.is_home:
            if limit // 2 >= LEAST_BUDGET:  # the limit is what the caller will pay for, so the budget gives way
                draft.change("thinking", limit // 2)
            else:
                draft.drop("thinking")

    def _is_in_unsigned_loop(self, messages: Sequence[Message]) -> bool:
        """Whether a tool loop is open that another model began. A signature cannot be forged for it."""
        opener = None
        for message in reversed(messages):
            if message.role == "user":
                break
            if message.role == "assistant":
                opener = message
        if opener is None or (self.is_home and opener.provider == self.request.provider):
            return False
        return Thinking not in map(type, opener.content)


def _model_rule(model: str | None, name: str) -> Any:
    return MODELS.rules(model).get(name) if model else None


def read_thinking(wire: Json, key: str = "thinking") -> dict[str, Any]:
    """Options, from the object that holds the thinking settings and `output_config`."""
    if not (thinking := inner(wire, key)):
        return {}
    shown = {"show_thinking": _DISPLAYS.get(maybe(thinking, "display", str) or "")}
    match thinking.get("type"):
        case "enabled":
            return {"thinking": need(thinking, "budget_tokens", int), **shown}
        case "adaptive":
            return {"thinking": _read_effort(wire) or "auto", **shown}
        case "disabled" | "between_tools":
            return {"thinking": "none"}
    return {}


def read_lone_effort(wire: Json, model: str | None, options: dict[str, Any]) -> dict[str, Any]:
    """An effort with no `thinking` beside it, if the model would take this request with adaptive thinking too."""
    if wire.get("thinking") or not (effort := _read_effort(wire)):
        return {}
    samples = not options.keys().isdisjoint(("temperature", "top_p", "top_k"))
    return {"thinking": effort} if not samples and "auto" in (_model_rule(model, "efforts") or ()) else {}


def _read_effort(wire: Json) -> str | None:
    effort = maybe(inner(wire, "output_config"), "effort", str)
    return effort if effort in LEVELS else None


def thinking_notes(thinking: Json) -> ThinkingNotes:
    """For settings that turn thinking off."""
    return ThinkingNotes("between_tools" if thinking.get("type") == "between_tools" else "disabled")


def write_thinking(provider: Provider, request: Request, key: str = "thinking") -> Json:
    asked, shown = request.options.thinking, request.options.show_thinking
    if asked == "none":
        assert isinstance(provider.dialect, ClaudeDialect)
        return {key: {"type": provider.dialect.thinking_off or ThinkingNotes.of(request).thinking_off or "disabled"}}
    thinking: Json = {"type": "enabled", "budget_tokens": asked} if isinstance(asked, int) else {"type": "adaptive"}
    if shown is not None:
        thinking["display"] = "summarized" if shown else "omitted"
    return {key: thinking} | ({"output_config": {"effort": asked}} if asked in LEVELS else {})
