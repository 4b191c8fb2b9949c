"""Lays the summary's tables out as plain text."""

import io
from collections.abc import Iterable

from rich.console import Console
from rich.padding import Padding
from rich.table import Column
from rich.table import Table as Grid
from rich.text import Text

from crossturn._files.harmless import one_line
from crossturn._replay.tables import Table


def as_text(tables: Iterable[Table], width: int) -> str:
    page = io.StringIO()
    console = Console(file=page, width=width, color_system=None, force_jupyter=False, legacy_windows=False)
    for table in tables:
        console.print(Text(f"\n{table.title}"))
        if table.rows:
            console.print(_grid(table))
        for note in table.notes:
            console.print(Padding(Text(one_line(note)), (0, 0, 0, 2)))
    return "\n".join(line.rstrip() for line in page.getvalue().strip().splitlines())


def _grid(table: Table) -> Grid:
    """Words wrap where the line is full. A figure never does."""
    columns = [
        Column(name, overflow="fold") if index in table.words else Column(name, justify="right", no_wrap=True)
        for index, name in enumerate(table.header)
    ]
    grid = Grid(*columns, box=None, padding=(0, 0, 0, 2))
    for row in table.rows:
        grid.add_row(*(Text(one_line(cell)) for cell in row))
    return grid
