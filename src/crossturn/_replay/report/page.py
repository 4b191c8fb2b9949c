"""Fills the template: the summary, then the turns, disagreements first."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from importlib.resources import files
from string import Template
from typing import get_args

from crossturn._errors import InputError
from crossturn._replay.comparing import AGREEING, ReplayedTurn, Verdict, side_by_side
from crossturn._replay.report.chart import BEST_FIRST, chart
from crossturn._replay.report.markup import Html, join, tag
from crossturn._replay.report.turns import turn_html
from crossturn._replay.summary import summarise
from crossturn._replay.tables import Table, headline, in_words, labels, summary_tables


def page(turns: Sequence[ReplayedTurn]) -> Iterator[str]:
    """In pieces, so that a long page is never in memory."""
    if not turns:
        raise InputError("there is no replayed turn to report on")
    summaries = summarise(turns)
    names = labels(summaries)
    style, script = _asset("page.css"), _asset("page.js")
    seen = {turn.verdict for turn in turns}
    before, _, after = _asset("page.html").partition("$turns")
    yield Template(before).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        title=join(", ".join(names.values())),
        headline=join(headline(turns)),
        chart=chart(dict(zip(names.values(), summaries, strict=True))),
        tables=join(map(_table, summary_tables(summaries, turns))),
        models=join(tag("option", name, value=name) for name in names.values()),
        verdicts=join(tag("option", in_words(each).capitalize(), value=each) for each in BEST_FIRST if each in seen),
    )
    for order, answers in sorted(enumerate(side_by_side(turns)), key=lambda pair: _urgency(pair[1])):
        yield turn_html(answers, names, order) + "\n"
    yield after


def _urgency(answers: list[ReplayedTurn]) -> tuple[int, int]:
    """The gravest disagreement first, and then the turn on which more models disagree."""
    verdicts = get_args(Verdict)
    ranks = [verdicts.index(turn.verdict) for turn in answers if turn.verdict not in AGREEING]
    return min(ranks, default=len(verdicts)), -len(ranks)


def _table(table: Table) -> Html:
    def row(kind: str, cells: list[str]) -> Html:
        return tag(
            "tr", (tag(kind, cell) if at in table.words else _figure(kind, cell) for at, cell in enumerate(cells))
        )

    grid = tag("table", tag("thead", row("th", table.header)), tag("tbody", (row("td", each) for each in table.rows)))
    notes = (tag("p", note) for note in table.notes)
    return tag("section", tag("h3", table.title), tag("div", grid, class_="scroll") if table.rows else None, notes)


def _figure(kind: str, cell: str) -> Html:
    """A share is a count and a percentage, and the percentages line up."""
    if cell.endswith("%") and " " in cell:
        count, percent = cell.split()
        return tag(kind, count, " ", tag("small", percent), class_="n")
    return tag(kind, cell, class_="n")


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    """The page's policy allows its own style and script by their hashes, and nothing else."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
