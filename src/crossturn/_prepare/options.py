"""Options as a target's model takes them: each one is kept, mapped to the nearest, or left out and reported."""

from collections.abc import Sequence
from typing import Any

from crossturn._errors import unknown_name
from crossturn._json import detach, is_sendable, sendable
from crossturn._model.blocks import Thinking
from crossturn._model.message import Message
from crossturn._model.request import Options, ServerTool, Tool
from crossturn._prepare import rules, schemas
from crossturn._prepare.content import ContentPass
from crossturn._prepare.names import Names
from crossturn._prepare.tools import can_enforce

# Each effort as a budget in tokens, for models that take only the one or the other.
BUDGETS = {"none": 0, "minimal": 1024, "low": 2048, "medium": 8192, "high": 16384, "xhigh": 24576, "max": 32000}

_SAMPLERS = ("temperature", "top_p", "top_k")
# The target has nothing to be told: it caches unasked, streams by URL, or the option is ours alone.
_NEEDS_NO_WIRE = frozenset({"cache", "stream", "foreign_thinking"})


class OptionsPass:
    __slots__ = ("given", "home", "names", "profile", "report")

    def __init__(self, content: ContentPass, names: Names) -> None:
        self.profile, self.report, self.names = content.profile, content.report, names
        self.home = content.request.provider == content.name
        self.given: dict[str, Any] = detach(content.request.options)
        """The options that are set."""

    def prepare(self, tools: Sequence[Tool | ServerTool], has_tools: bool, messages: Sequence[Message]) -> Options:
        given, profile = self.given, self.profile
        if not is_sendable(given):
            for name in _SAMPLERS:
                if not is_sendable(given.get(name)):
                    self._drop(name)
            self.report.add(rules.UNSENDABLE, "options")
            given |= sendable(given)
        if "tool_choice" in given or "allowed_tools" in given or "parallel_calls" in given:
            self._tool_choice(tools, has_tools)
        for name in () if given.keys() <= profile.options else sorted(given.keys() - profile.options):
            given.pop(name) if name in _NEEDS_NO_WIRE or given[name] in ((), "auto") else self._drop(name)
        if "thinking" in given:
            self._thinking(messages)
        if "temperature" in given or "top_p" in given or "top_k" in given:
            self._samplers()
        if profile.max_stops is not None and len(given.get("stop", ())) > profile.max_stops:
            self._change("stop", given["stop"][: profile.max_stops])
        if "response_schema" in given and not self.home:
            self._response_schema()
        if profile.default_max_tokens is not None:
            self._max_tokens(profile.default_max_tokens)
        return Options(**given)

    def _drop(self, name: str) -> None:
        if self.given.pop(name, None) is not None:
            self.report.add(rules.OPTION, name)

    def _change(self, name: str, value: Any) -> None:
        if value != self.given[name]:
            self.report.add(rules.OPTION_VALUE, f"{name} is sent as {value!a}")
            self.given[name] = value

    def _tool_choice(self, tools: Sequence[Tool | ServerTool], has_tools: bool) -> None:
        given = self.given
        if (mode := given.get("tool_choice", "auto")) not in (choices := ("auto", "required", "none")):
            raise unknown_name("tool_choice", given["tool_choice"], choices, "$.options.tool_choice")
        if not {"required": self.profile.forces_tools, "none": self.profile.forbids_tools}.get(mode, True):
            self._change("tool_choice", "auto")
        if allowed := given.get("allowed_tools"):
            allowed = given["allowed_tools"] = tuple(map(self.names.tool, allowed))
            forces_one = len(allowed) == 1 and given.setdefault("tool_choice", "auto") == "required"
            declared = self.home or {tool.name for tool in tools if type(tool) is Tool}.issuperset(allowed)
            if not (declared and (forces_one or self.profile.narrows_tools)):
                self._drop("allowed_tools")
        if not has_tools and not self.home:
            if given.get("tool_choice") == "required":
                self._drop("tool_choice")
            for name in ("tool_choice", "parallel_calls"):  # with no tools, these say nothing
                given.pop(name, None)
        if given.get("parallel_calls") and "parallel_calls" not in self.profile.options:
            del given["parallel_calls"]  # every provider's default

    def _thinking(self, messages: Sequence[Message]) -> None:
        given, efforts, budgets = self.given, self.profile.efforts, self.profile.budgets
        asked = given["thinking"]
        if asked not in efforts:
            if isinstance(asked, str) and asked != "auto" and asked not in BUDGETS:
                raise unknown_name("thinking effort", asked, (*BUDGETS, "auto"), "$.options.thinking")
            tokens = asked if isinstance(asked, int) else BUDGETS.get(asked, BUDGETS["medium"])
            levels = [effort for effort in efforts if BUDGETS.get(effort) or (effort == "none" and not tokens)]
            if budgets and (isinstance(asked, int) or not set(levels) - {"none"}):
                self._change("thinking", min(max(tokens, budgets[0]), budgets[1]))
            elif levels and asked != "auto":
                self._change("thinking", min(levels, key=lambda effort: abs(BUDGETS[effort] - tokens)))
            else:
                given.pop("thinking") if asked in ("auto", "none") else self._drop("thinking")
        if self.profile.claude_budgets and isinstance(given.get("thinking"), int):
            if given.get("tool_choice") == "required" or self._in_unsigned_loop(messages):
                self._drop("thinking")

    def _in_unsigned_loop(self, messages: Sequence[Message]) -> bool:
        """Whether a tool loop is open that another model began. A signature cannot be forged for it."""
        opener = None
        for message in reversed(messages):
            if message.role == "user":
                break
            opener = message if message.role == "assistant" else opener
        if opener is None or (self.home and opener.provider == self.profile.name):
            return False
        return Thinking not in map(type, opener.content)

    def _samplers(self) -> None:
        given, profile = self.given, self.profile
        thinks = given.get("thinking", "none") != "none"
        if not profile.samples or (thinks and not profile.samples_while_thinking):
            for name in _SAMPLERS:
                near_default = (
                    name == "top_p" and profile.claude_budgets and profile.samples and given.get(name, 1) >= 0.95
                )
                if name in given and not near_default and (given[name] != 1 or name == "top_k" or not self.home):
                    self._drop(name)
        if "temperature" in given:
            self._change("temperature", min(given["temperature"], profile.max_temperature))
            if not profile.mixes_samplers:
                self._drop("top_p")

    def _response_schema(self) -> None:
        given, profile, schema = self.given, self.profile, self.given["response_schema"]
        if not schema:
            if not profile.any_json:
                self._drop("response_schema")
        elif "closed" in profile.schemas:
            if (closed := schemas.map_schema(schema, schemas.closed)) != schema:
                self.report.add(rules.SCHEMA_FILLED, "response_schema")
                given["response_schema"] = closed
        elif given.get("strict_schema") and not can_enforce(schema, profile):
            self.report.add(rules.STRICT, "response_schema")
            given["strict_schema"] = False

    def _max_tokens(self, default: int) -> None:
        given = self.given
        budget = given["thinking"] if self.profile.claude_budgets and isinstance(given.get("thinking"), int) else 0
        limit = given.get("max_tokens")
        if limit is None:
            given["max_tokens"] = budget + default
            self.report.add(rules.MAX_TOKENS, str(budget + default))
        elif budget >= limit and budget and not self.home and self.profile.budgets:
            # The limit is what the caller will pay for, so the budget gives way.
            self._change("thinking", limit // 2) if limit // 2 >= self.profile.budgets[0] else self._drop("thinking")
