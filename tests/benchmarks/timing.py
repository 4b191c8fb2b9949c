"""Timing, and tables of the results."""

import gc
import statistics
import time

ROUNDS = 9
ROUND_SECONDS = 0.02


def race(runners, rounds=ROUNDS):
    """The median milliseconds of a call of each runner. They take turns, so that a busy moment slows them all."""
    calls = {}
    for name, run in runners.items():
        run()
        calls[name] = max(1, int(ROUND_SECONDS / _timed(run, 1)))
    times = [{name: _timed(run, calls[name]) for name, run in runners.items()} for _ in range(rounds)]
    return {name: statistics.median(each[name] for each in times) * 1000 for name in runners}


def _timed(run, calls):
    gc.collect(1)
    start = time.perf_counter()
    for _ in range(calls):
        run()
    return (time.perf_counter() - start) / calls


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def table(title, heading, rows):
    print(f"\n### {title}\n")
    for row in (heading, ["---"] * len(heading), *rows):
        print(
            "| " + " | ".join(figure(cell) if isinstance(cell, float) else str(cell) for cell in row) + " |", flush=True
        )
