"""Claude's rules by model, and its thinking settings, which are the same on every cloud."""

from typing import Any

from crossturn import Options
from crossturn.adapter import Json, inner, maybe, need

_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_DISPLAYS = {"summarized": True, "omitted": False}

NEWEST: dict[str, Any] = {
    "system": "own",
    "prefills": False,
    "thinking": "signed",
    "replies_unsigned": False,
    "samples": False,
    "samples_while_thinking": False,
    "efforts": ("none", "auto", *_EFFORTS),
    "budgets": None,
    "claude_budgets": True,
    "schemas": frozenset({"object-root", "plain-root", "closed"}),
}


def _before(minor: int) -> str:
    """The models older than Claude 4.`minor`. A date after the major version is not a minor one."""
    return rf"claude-(v?[23]|instant|(opus|sonnet|haiku)-4(?![-.][{minor}-9](?!\d)))"


OLDER: tuple[tuple[str, dict[str, Any]], ...] = (
    (_before(8), {"system": "leading"}),
    (
        _before(7),
        {"samples": True, "budgets": (1024, 128_000), "efforts": ("none", "auto", "low", "medium", "high", "max")},
    ),
    (_before(6), {"prefills": True, "efforts": ("none",)}),
    (r"claude-\w+-4[-.][1-6](?!\d)", {"mixes_samplers": False}),
    (r"claude-(v?2|instant|3(?![-.]7))", {"budgets": None}),
)


def read_thinking(wire: Json) -> dict[str, Any]:
    """Options, from the object that holds `thinking` and `output_config`."""
    thinking, effort = inner(wire, "thinking"), maybe(inner(wire, "output_config"), "effort", str)
    shown = {"show_thinking": _DISPLAYS.get(maybe(thinking, "display", str) or "")}
    match thinking.get("type"):
        case "enabled":
            return {"thinking": need(thinking, "budget_tokens", int), **shown}
        case "adaptive":
            return {"thinking": effort if effort in _EFFORTS else "auto", **shown}
        case "disabled":
            return {"thinking": "none"}
    return {}


def write_thinking(options: Options) -> Json:
    asked = options.thinking
    if asked is None or asked == "none":
        return {"thinking": {"type": "disabled"}} if asked else {}
    thinking: Json = {"type": "enabled", "budget_tokens": asked} if isinstance(asked, int) else {"type": "adaptive"}
    if options.show_thinking is not None:
        thinking["display"] = "summarized" if options.show_thinking else "omitted"
    return {"thinking": thinking} | ({"output_config": {"effort": asked}} if asked in _EFFORTS else {})
