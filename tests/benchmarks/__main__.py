"""Prints the tables of docs/performance.md:

uv run --group peers python -m tests.benchmarks [NAME ...] [--seed N] [--chart FILE]
"""

import argparse
from pathlib import Path

from tests.benchmarks import against_peers, proxies, scaling, soak
from tests.benchmarks.chart import chart

BENCHMARKS = {
    each.__name__: each
    for each in (
        against_peers.translate,
        against_peers.memory,
        against_peers.streams,
        against_peers.converse,
        against_peers.storage,
        against_peers.cold_start,
        proxies.serve,
        soak.soak,
        scaling.scaling,
        scaling.big_files,
    )
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
parser.add_argument("--seed", type=int, default=2027, help="another seed gives other conversations")
parser.add_argument("--chart", type=Path, help="write the chart of `translate` here")
arguments = parser.parse_args()
for name in arguments.names or BENCHMARKS:
    result = BENCHMARKS[name](arguments.seed)
    if name == "translate" and arguments.chart:
        arguments.chart.write_text(chart(result, against_peers.SIZES), encoding="utf-8")
