"""The summary in words and cells, which the terminal and the page each lay out in their own way."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, get_args

from crossturn._model.message import Usage
from crossturn._replay.comparing import Outcome, ReplayedTurn, side_by_side
from crossturn._replay.estimating import Estimate
from crossturn._replay.prices import price_list
from crossturn._replay.summary import Share, Summary

UNKNOWN = "unknown"
_NOTHING = "-"
_MOST_ERRORS = 3
_LONGEST_ERROR = 240


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    words: tuple[int, ...] = (0,)
    """The columns that hold words. The others hold figures."""
    notes: Sequence[str] = ()


def labels(models: Sequence[Summary | Estimate]) -> dict[tuple[str, str], str]:
    """By provider and model. The provider is named only where the model's name is not enough."""
    uses = Counter(each.model for each in models)
    return {
        (each.provider, each.model): each.model if uses[each.model] == 1 else f"{each.model} at {each.provider}"
        for each in models
    }


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def dollars(cost: float | None) -> str:
    if cost is None:
        return UNKNOWN
    if 0 < cost < 0.0001:
        return "<$0.0001"
    return f"${cost:.4f}" if 0 < cost < 0.1 else f"${cost:,.2f}"


def duration(seconds: float | None) -> str:
    return UNKNOWN if seconds is None else f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.0f} s"


def figure(score: float) -> str:
    return f"{score:,.0f}" if abs(score) >= 1000 else f"{score:.3g}"


def in_words(name: str) -> str:
    """An outcome or a verdict."""
    return name.replace("_", " ")


def headline(turns: Sequence[ReplayedTurn]) -> str:
    recorded = [answers[0] for answers in side_by_side(turns)]
    conversations = plural(len({turn.conversation for turn in recorded}), "conversation")
    with_calls = sum(bool(turn.recorded.tool_calls) for turn in recorded)
    return f"{plural(len(recorded), 'turn')} of {conversations}, {with_calls:,} with tool calls"


def summary_tables(
    summaries: Sequence[Summary], turns: Sequence[ReplayedTurn], most_tools: int | None = None
) -> list[Table]:
    models = dict(zip(labels(summaries).values(), summaries, strict=True))
    tables = [
        _agreement(models),
        _scores(models),
        _replies(models),
        _tokens(models, any(turn.made_up_tools for turn in turns)),
        _by_tool(models, most_tools),
        _losses(models, turns),
        _errors(models),
    ]
    return [table for table in tables if table.rows or table.notes]


def estimate_tables(estimates: Sequence[Estimate]) -> list[Table]:
    models = dict(zip(labels(estimates).values(), estimates, strict=True))
    rows = [
        [name, f"{len(each.requests):,}", f"{each.reused:,}", *_in_and_out(each.usage), dollars(each.cost)]
        for name, each in models.items()
    ]
    notes = [
        "A rough guide: four characters count as a token, answers are as long as the recorded ones, and nothing is "
        "read from a cache.",
        *_price_notes(each.cost for each in estimates),
    ]
    estimate = Table("Estimate", ["Model", "Requests", "Reused", "Tokens in", "Tokens out", "Cost"], rows, notes=notes)
    lost = {name: list(each.losses) for name, each in models.items()}
    return [estimate, _loss_table(lost, {code: why for each in estimates for code, why in each.losses.items()})]


def _share(share: Share) -> str:
    if share.rate is None:
        return _NOTHING
    percent = round(100 * share.rate)
    if 0 < share.count < share.of:  # 0% and 100% mean none and all
        percent = min(max(percent, 1), 99)
    return f"{share.count:,}/{share.of:,} {percent:3}%"


def _in_and_out(usage: Usage | None) -> list[str]:
    return [f"{usage.input_tokens:,}", f"{usage.output_tokens:,}"] if usage else [UNKNOWN, UNKNOWN]


def _price_notes(costs: Iterable[float | None]) -> list[str]:
    return ["For prices, install crossturn[prices]."] if None in costs and price_list() is None else []


def _agreement(models: dict[str, Summary]) -> Table:
    rows = [
        [name, *map(_share, (each.same_tools, each.same_arguments, each.text_for_text))]
        for name, each in models.items()
    ]
    notes = ["Failed turns are left out."] if any(each.errors for each in models.values()) else []
    return Table("Agreement", ["Model", "Same tools", "Same arguments", "Text for text"], rows, notes=notes)


def _replies(models: dict[str, Summary]) -> Table:
    outcomes = get_args(Outcome)[1:]
    rows = [
        [
            name,
            *(f"{each.outcomes[kind]:,}" for kind in outcomes),
            *map(duration, (each.median_seconds, each.p95_seconds)),
        ]
        for name, each in models.items()
    ]
    header = ["Model", *(in_words(kind).capitalize() for kind in outcomes), "Median", "p95"]
    return Table("Replies and latency", header, rows)


def _tokens(models: dict[str, Summary], made_up_tools: bool) -> Table:
    def row(name: str, turns: int, usage: Usage | None, cost: float | None) -> list[str]:
        cached = f"{usage.cache_read_tokens / usage.input_tokens:.0%}" if usage and usage.input_tokens else _NOTHING
        tokens_in, tokens_out = _in_and_out(usage)
        return [name, f"{turns:,}", tokens_in, cached, tokens_out, dollars(cost)]

    new = [row(name, each.counted_turns, each.usage, each.cost) for name, each in models.items()]
    old = [row("  recorded", each.counted_turns, each.recorded_usage, each.recorded_cost) for each in models.values()]
    if not any(each.counted_turns for each in models.values()):
        rows = new
    elif all(each == old[0] for each in old):
        rows = [*new, ["recorded", *old[0][1:]]]
    else:  # the models answered different turns
        rows = [each for pair in zip(new, old, strict=True) for each in pair]
    notes = _price_notes(each.cost for each in models.values())
    if made_up_tools and any(each.recorded_usage for each in models.values()):
        notes.append("The recording lacks its tool definitions, so its input counts text that the models did not get.")
    header = ["Model", "Turns", "In", "Cached", "Out", "Cost"]
    return Table("Tokens and cost", header, rows, notes=notes)


def _scores(models: dict[str, Summary]) -> Table:
    rows = []
    for title in dict.fromkeys(title for each in models.values() for title in each.scores):
        scores = [(name, each.scores[title]) for name, each in models.items() if title in each.scores]
        cells = [[name, *map(figure, (s.mean, s.lowest, s.highest)), f"{s.turns:,}"] for name, s in scores]
        rows += _under(title, cells)
    return Table("Scores", ["Score", "Model", "Mean", "Lowest", "Highest", "Turns"], rows, words=(0, 1))


def _by_tool(models: dict[str, Summary], most: int | None) -> Table:
    uses: Counter[str] = Counter()
    for each in models.values():
        uses.update({tool: agreement.same_tool.of + agreement.extra for tool, agreement in each.by_tool.items()})
    rows = []
    for tool, _ in uses.most_common(most):
        found = [(name, each.by_tool[tool]) for name, each in models.items() if tool in each.by_tool]
        cells = [[name, _share(a.same_tool), _share(a.same_arguments), f"{a.extra:,}"] for name, a in found]
        rows += _under(tool, cells)
    notes = [f"Not shown: {plural(len(uses) - most, 'rarer tool')}."] if most and len(uses) > most else []
    return Table("By tool", ["Tool", "Model", "Same tool", "Same arguments", "Extra"], rows, (0, 1), notes)


def _losses(models: dict[str, Summary], turns: Sequence[ReplayedTurn]) -> Table:
    lost = {name: [f"{code} ({plural(n, 'turn')})" for code, n in each.losses.items()] for name, each in models.items()}
    reasons = {code: why for turn in turns for code, why in turn.losses.items()}
    if unknown := sum(1 for turn in turns if turn.replayed and turn.seconds is None):
        reasons["unknown"] = f"version 0.1 stored {plural(unknown, 'answer')} without losses or latency"
    return _loss_table(lost, reasons)


def _loss_table(lost: dict[str, list[str]], reasons: dict[str, str]) -> Table:
    rows = [[name, ", ".join(losses)] for name, losses in lost.items() if losses]
    notes = [f"{code}: {why}" for code, why in reasons.items()] or ["Nothing."]
    return Table("Lost in translation", ["Model", "Losses"], rows, (0, 1), notes)


def _errors(models: dict[str, Summary]) -> Table:
    rows = []
    for name, each in models.items():
        errors = list(each.errors.items())
        cells = [[f"{count:,}", _shortened(error)] for error, count in errors[:_MOST_ERRORS]]
        if rest := sum(count for _, count in errors[_MOST_ERRORS:]):
            cells.append([f"{rest:,}", "other errors"])
        rows += _under(name, cells)
    return Table("Failures", ["Model", "Turns", "Error"], rows, words=(0, 2))


def _shortened(error: str) -> str:
    error = " ".join(error.removeprefix("ProviderError: ").split())
    return error if len(error) <= _LONGEST_ERROR else f"{error[:_LONGEST_ERROR]}..."


def _under(heading: str, rows: list[list[str]]) -> list[list[str]]:
    """The rows with one more column in front, which only the first fills."""
    return [["" if index else heading, *row] for index, row in enumerate(rows)]
