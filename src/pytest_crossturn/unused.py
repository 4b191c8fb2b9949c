"""Lists, at the end of a run, the recorded exchanges that no test asked for."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TypedDict

import pytest

_ATTRIBUTE = "crossturn_cassette_use"
_MOST_SHOWN = 10  # of one file, unless the run is verbose


class Use(TypedDict):
    """What a test that passed made of its cassette."""

    file: str
    users: int
    """How many of the collected tests name the file."""
    unused: dict[str, str]


def attach(report: pytest.TestReport, use: Use) -> None:
    """pytest-xdist carries a report's plain attributes from a worker to the process that prints."""
    setattr(report, _ATTRIBUTE, use)


class Unused:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._by_file: dict[str, dict[str, Use]] = {}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if use := getattr(report, _ATTRIBUTE, None):
            self._by_file.setdefault(use["file"], {})[report.nodeid] = use

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        lines = []
        for file, uses in sorted(self._by_file.items()):
            if unused := _left_by_all(list(uses.values())):
                shown = unused if terminalreporter.verbosity > 0 else unused[:_MOST_SHOWN]
                lines += [file.removeprefix(f"{self._root}{os.sep}"), *(f"  {each}" for each in shown)]
                lines += [f"  and {len(unused) - len(shown)} more; -v lists them"] if shown != unused else []
        if lines:
            terminalreporter.section("recorded exchanges that no test of this run asked for")
        for line in lines:
            terminalreporter.line(line if line.isprintable() else ascii(line)[1:-1])


def _left_by_all(uses: list[Use]) -> list[str]:
    """A test that failed or did not run might have asked for any of them."""
    first, *rest = uses
    if len(uses) < first["users"]:
        return []
    return [text for name, text in first["unused"].items() if all(name in use["unused"] for use in rest)]
