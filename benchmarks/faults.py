"""Break a working installation again and again, and see whether anything is lost.

python -m benchmarks.faults [SETUP ...] [--faults N] [--seed N]
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path
from random import Random

from tests.faults.breaking import FAULTS
from tests.faults.harness import faults_of, run_faults
from tests.faults.site import SETUPS

RESULTS = Path(__file__).resolve().parent / "results" / "faults"


def schedule(setup, count, seed):
    """Each deck has every kind in its share."""
    rng, kinds = Random(seed), []
    deck = [kind for kind in faults_of(setup) for _ in range(FAULTS[kind][1])]
    while len(kinds) < count:
        kinds += rng.sample(deck, len(deck))
    return kinds[:count]


def measure(setup, count, seed):
    path = RESULTS / f"{setup}.{count}.{seed}.json"
    if path.exists():
        return json.loads(path.read_text())
    RESULTS.mkdir(parents=True, exist_ok=True)
    struck = Counter()

    def note(kind):
        struck[kind] += 1
        print(f"{setup} {struck.total()}: {kind}", file=sys.stderr, flush=True)

    log = path.with_suffix(".log")
    outcome = run_faults(
        setup, schedule(setup, count, seed), seed=seed, log=log, on_strike=note
    )
    figures = {"faults": struck, **outcome._asdict()}
    if not outcome.problems:
        path.write_text(json.dumps(figures))
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setups", nargs="*", default=SETUPS)
    parser.add_argument("--faults", type=int, default=70, help="on each setup")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    runs = [measure(name, options.faults, options.seed) for name in options.setups]
    rows = {
        "": options.setups,
        **{kind: [run["faults"].get(kind, 0) for run in runs] for kind in FAULTS},
        "Answers acknowledged": [run["answers"] for run in runs],
        "Requests turned away": [run["turned_away"] for run in runs],
        "Promises broken": [len(run["problems"]) for run in runs],
    }
    for title, cells in rows.items():
        print(f"| {title} | {' | '.join(map(str, cells))} |")
    problems = [problem for run in runs for problem in run["problems"]]
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
