"""The chart: for each model, how its turns went, what they cost and how long they took."""

from collections.abc import Callable

from crossturn._replay.comparing import Verdict
from crossturn._replay.report.markup import Html, tag
from crossturn._replay.summary import Summary
from crossturn._replay.tables import dollars, duration, in_words, plural

BEST_FIRST: tuple[Verdict, ...] = (
    "same_calls",
    "both_text",
    "other_arguments",
    "other_tools",
    "cut_off",
    "empty",
    "refused",
    "failed",
)
_NARROWEST_LABELLED = 0.06


def chart(models: dict[str, Summary]) -> Html:
    summaries = list(models.values())
    costs = _bars([each.cost for each in summaries], dollars)
    times = _bars([each.median_seconds for each in summaries], duration)
    head = tag("div", (tag("span", name) for name in ("", "Turns", "Cost", "Median latency")), class_="row head")
    rows = (
        tag("div", tag("b", name), _stack(summary), cost, time, class_="row")
        for (name, summary), cost, time in zip(models.items(), costs, times, strict=True)
    )
    seen = [verdict for verdict in BEST_FIRST if any(each.verdicts[verdict] for each in summaries)]
    legend = tag("figcaption", (tag("span", in_words(verdict), class_=f"badge {verdict}") for verdict in seen))
    return tag("figure", head, rows, legend, class_="chart")


def _stack(summary: Summary) -> Html:
    """Sizes are SVG's attributes, since the page's policy allows no inline style."""
    pieces, spoken, left = [], [], 0.0
    for verdict in BEST_FIRST:
        if count := summary.verdicts[verdict]:
            width = count / summary.turns
            spoken.append(f"{in_words(verdict)}: {plural(count, 'turn')}")
            box = tag("rect", tag("title", spoken[-1]), x=f"{left:.2%}", width=f"{width:.2%}", height="100%")
            label = tag("text", f"{width:.0%}", x=f"{left + width / 2:.2%}", y="50%")
            pieces.append(tag("g", box, label if width >= _NARROWEST_LABELLED else None, class_=verdict))
            left += width
    return tag("svg", pieces, class_="stack", role="img", aria_label=", ".join(spoken))


def _bars(values: list[float | None], written: Callable[[float | None], str]) -> list[Html]:
    most = max(value or 0 for value in values) or 1
    boxes = (tag("rect", width=f"{(value or 0) / most:.2%}", height="100%") for value in values)
    return [
        tag("div", written(value), tag("svg", box, aria_hidden="true"), class_="bar")
        for value, box in zip(values, boxes, strict=True)
    ]
