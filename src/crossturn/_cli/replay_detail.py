"""What `crossturn replay` prints turn by turn."""

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from crossturn._cli.terminal import tokens
from crossturn._files.harmless import harmless, one_line
from crossturn._json import dump
from crossturn._model.message import Message
from crossturn._replay.api import Replay
from crossturn._replay.comparing import AGREEING, ReplayedTurn, side_by_side
from crossturn._replay.estimating import Estimate
from crossturn._replay.prices import counted
from crossturn._replay.tables import figure, in_words, labels, plural

_FEW_REQUESTS = 10


def print_requests(estimates: list[Estimate], everything: bool) -> None:
    lines = [
        f"{conversation}, turn {number}, to {model}: about {size:,} tokens"
        for model, estimate in zip(labels(estimates).values(), estimates, strict=True)
        for conversation, number, size in estimate.requests
    ]
    if not everything and len(lines) > _FEW_REQUESTS:
        lines[_FEW_REQUESTS:] = [f"and {plural(len(lines) - _FEW_REQUESTS, 'more request')}, which --detail lists"]
    if lines:
        print(*map(one_line, lines), "", sep="\n")


def print_turns(replayed: Replay) -> None:
    console, names = Console(), labels(replayed.summaries)
    for answers in side_by_side(replayed):
        first = answers[0]
        headings = ["Recorded", *(names[turn.provider, turn.model] for turn in answers)]
        table = Table(*(Column(Text(one_line(each)), ratio=1, overflow="fold") for each in headings), expand=True)
        table.add_row(Text("\n").join(_lines(first.recorded)), *map(_answer, answers))
        console.print(Text(one_line(f"{first.conversation}, turn {first.number}"), "bold"), table, "")


def _answer(turn: ReplayedTurn) -> Text:
    lines = _lines(turn.replayed) if turn.replayed else [Text(harmless(turn.error or ""))]
    lines.append(Text(in_words(turn.verdict), "green" if turn.verdict in AGREEING else "red"))
    lines += [Text(one_line(f"{name}: {figure(score)}")) for name, score in turn.scores.items()]
    return Text("\n").join(lines)


def _lines(message: Message) -> list[Text]:
    lines = [Text(harmless(message.text.strip()))] if message.text.strip() else []
    lines += [Text(harmless(f"{call.name} {dump(call.arguments)}"), "cyan") for call in message.tool_calls]
    if usage := counted(message):
        lines.append(Text(tokens(usage), "dim"))
    return lines
