"""Compare a small project with a very large one: pages, rounds, memory and a crowd.

    python -m benchmarks.scale [--items 10000 1000000] [--postgresql]

The vectors and the predictions of the whole pool are made up; all else is real. Each
finished size is kept under benchmarks/results/scale, and is not measured again.
"""

import argparse
import json
import sys
from contextlib import nullcontext
from functools import reduce
from pathlib import Path

from benchmarks.scale.steps import measure
from benchmarks.timing import print_table, rounded
from tests.daemons import postgresql

RESULTS = Path(__file__).parents[1] / "results" / "scale"
MOST_GROWTH = 2
ROWS = {
    "From the upload's end to the first item, s": "first_item_s",
    "... until the search is indexed, s": "indexed_s",
    "A process's first search, ms": "first_search_ms",
    "Its first filter by a column, ms": "first_column_ms",
    "The first round, with the worker's start, s": "first_round_s",
    "A later round, s": "round_s",
    "50 annotators: answers a second": "crowd a_second",
    "... median wait, ms": "crowd median",
    "... 95th percentile, ms": "crowd p95",
    "... errors": "crowd errors",
    "... items given to several": "crowd given_twice",
    "... models trained meanwhile": "crowd models",
    "Peak memory of the web process, MB": "peak_mb web",
    "... of the `interactive` worker": "peak_mb interactive",
    "... of the `rounds` worker": "peak_mb rounds",
    "... of the `slow` worker": "peak_mb slow",
}


def report(figures, *, every_page):
    sizes = [f"{items:,} items" for items in figures]
    rows = []
    for title, keys in ROWS.items():
        values = (reduce(dict.get, keys.split(), each) for each in figures.values())
        rows.append([title, *(v if type(v) is int else rounded(v) for v in values)])
    print_table(["", *sizes], rows)
    pages = [each["pages"] for each in figures.values()]
    waits = {
        name: [each[name]["p95"] for each in pages]
        for name in pages[0]
        if all(name in each for each in pages)
    }
    growth = {name: taken[-1] / taken[0] for name, taken in waits.items()}
    within = sum(times <= MOST_GROWTH for times in growth.values())
    print(
        f"Of {len(waits)} pages and endpoints, {within} have a 95th percentile within "
        "twice that of the small project. These are the others, and the slowest:\n"
    )
    slowest = sorted(waits, key=lambda name: -waits[name][-1])
    print_table(
        ["95th percentile, ms", *sizes, "Growth"],
        [
            [f"`{name}`", *map(rounded, waits[name]), f"{growth[name]:.1f}x"]
            for place, name in enumerate(slowest)
            if every_page or place < 5 or growth[name] > MOST_GROWTH
        ],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--items", type=int, nargs="+", default=[10_000, 1_000_000])
    add("--postgresql", action="store_true", help="on a throwaway server")
    add("--seconds", type=float, default=40, help="for which the 50 annotators work")
    add("--every-page", action="store_true", help="list them all")
    add("--again", action="store_true", help="forget earlier figures")
    options = parser.parse_args()
    RESULTS.mkdir(parents=True, exist_ok=True)
    figures = {}
    for items in options.items:
        database = "postgresql" if options.postgresql else "sqlite"
        path = RESULTS / f"{database}-{items}.json"
        if options.again or not path.exists():
            print(f"{items:,} items", file=sys.stderr)
            with postgresql() if options.postgresql else nullcontext() as server:
                url = server.url if server else ""
                measured = measure(items, database_url=url, seconds=options.seconds)
            path.write_text(json.dumps(measured))
        figures[items] = json.loads(path.read_text())
    report(figures, every_page=options.every_page)


if __name__ == "__main__":
    main()
