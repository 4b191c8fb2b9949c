"""A long run, which prints each kind of failure once:

uv run python -m tests.mutation 100000 [--first SEED] [--only CASE] [--files FILE ...]
"""

import argparse
import sys
import traceback
from collections import Counter
from pathlib import Path

from tests.mutation import SHARES, files, run

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("count", type=int)
parser.add_argument("--first", type=int, default=0, help="the first seed")
parser.add_argument("--only", nargs="+", metavar="CASE", help="the names of the cases to run")
parser.add_argument("--files", nargs="+", type=Path, default=[], help="your own transcripts, to be damaged too")
arguments = parser.parse_args()

files.MORE_SEEDS += arguments.files
shares = SHARES | {files.given_case: 25 if arguments.files else 0}
cases = [case for case, share in shares.items() for _ in range(share)]
cases = [case for case in cases if not arguments.only or case.__name__ in arguments.only]
outcomes = Counter()
for seed in range(arguments.first, arguments.first + arguments.count):
    case = cases[seed % len(cases)]
    try:
        outcome = run(case, seed)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        outcome = f"FAILED with {type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
        if (case.__name__, outcome) not in outcomes:
            print(f"\n{case.__name__}, seed {seed}:\n{traceback.format_exc(limit=-4)}", flush=True)
    outcomes[case.__name__, outcome] += 1
print(*(f"{times:7} {case}: {outcome}" for (case, outcome), times in sorted(outcomes.items())), sep="\n")
sys.exit(any(outcome.startswith("FAILED") for _, outcome in outcomes))
