"""Take Handful and its peers through the same steps, one program at a time.

    python -m benchmarks.peers --doccano VENV --label-studio VENV

Each finished run is kept under benchmarks/results/peers, and is not made again.
"""

import argparse
import json
import sys
import time
from itertools import cycle
from pathlib import Path

from benchmarks.texts import sheet, true_labels
from benchmarks.timing import crowd, percentiles, print_table, repeat, rounded
from benchmarks.tools import Doccano, Handful, HandfulAtRest, LabelStudio

RESULTS = Path(__file__).parent / "results" / "peers"
WORDS = ["refund", "card", "exchange", "identity"]
ANNOTATORS = 8
STARTS = 3

# Each row's title, its figure, and whether more of that is better.
ROWS = [
    ("Answer and get the next item, ms", "answer", "median", False),
    (f"Answers a second, {ANNOTATORS} annotators", "crowd", "a_second", True),
    ("List page, ms", "list", "median", False),
    ("Search, ms", "search", "median", False),
    ("Start to first page, ms", "start", "median", False),
    ("Start to an item, signed in, ms", "resume", "median", False),
]


def measure(kind, venv, items, seconds):
    labels = sorted(set(true_labels()))
    with kind.installed(venv) as tool:
        with tool.running():
            tool.create_project(labels)
            tool.import_csv(sheet(items))
            team = [tool.add_annotator(f"annotator{n}") for n in range(ANNOTATORS)]
            tool.wait_until_ready()
            figures = time_steps(tool, team, items, seconds)
        pages, cards = zip(*(time_start(tool) for _ in range(STARTS)), strict=True)
    return figures | {"start": percentiles(pages), "resume": percentiles(cards)}


def time_start(tool):
    """Milliseconds until the sign-in page, and until the lead has an item again."""
    with tool.running() as start:
        started = time.perf_counter()
        next(tool.work(tool.lead))
        return 1000 * start, 1000 * (start + time.perf_counter() - started)


def time_steps(tool, team, items, seconds):
    page = tool.listing("")
    assert page() == items
    searches = {word: tool.listing(word) for word in WORDS}
    found = {word: search() for word, search in searches.items()}
    turns = cycle(searches.values())
    next(work := tool.work(tool.lead))
    steps = {
        "list": repeat(page, times=100, seconds=seconds / 4),
        "search": repeat(lambda: next(turns)(), times=100, seconds=seconds / 2),
        "answer": repeat(lambda: next(work), times=300, seconds=seconds),
    }
    figures = {name: percentiles(taken) for name, taken in steps.items()}
    return figures | {"found": found, "crowd": crowd(tool, team, seconds=seconds)}


def report(items, figures):
    """Beside each of Handful's figures, how many times better than the faster peer."""
    ours = [HandfulAtRest.name, Handful.name]
    rows = []
    for title, step, key, more_is_better in ROWS:
        values = {name: each[step][key] for name, each in figures.items()}
        cells = {name: rounded(value) for name, value in values.items()}
        if theirs := [value for name, value in values.items() if name not in ours]:
            for name in ours:
                own = values[name]
                times = own / max(theirs) if more_is_better else min(theirs) / own
                cells[name] += f" (**{times:.1f}x**)"
        rows.append([title, *cells.values()])
    for title, key in [("Their errors", "errors"), ("Given to several", "given_twice")]:
        rows.insert(2, [title, *(each["crowd"][key] for each in figures.values())])
    print_table([f"{items:,} items", *figures], rows)
    if len({str(each["found"]) for each in figures.values()}) > 1:
        found = {name: each["found"] for name, each in figures.items()}
        print(f"The searches disagree: {found}\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--items", type=int, nargs="+", default=[10_000, 100_000])
    add("--doccano", type=Path, metavar="VENV", help="where it is installed")
    add("--label-studio", type=Path, metavar="VENV", help="where it is installed")
    add("--seconds", type=float, default=6, help="the most for a timed step")
    add("--again", action="store_true", help="forget earlier figures")
    options = parser.parse_args()
    peers = {Doccano: options.doccano, LabelStudio: options.label_studio}
    kinds = dict.fromkeys([HandfulAtRest, Handful])
    kinds |= {kind: venv for kind, venv in peers.items() if venv}
    RESULTS.mkdir(parents=True, exist_ok=True)
    for items in options.items:
        figures = {}
        for kind, venv in kinds.items():
            path = RESULTS / f"{kind.__name__}-{items}.json"
            if options.again or not path.exists():
                print(f"{kind.name}, {items:,} items", file=sys.stderr)
                path.write_text(json.dumps(measure(kind, venv, items, options.seconds)))
            figures[kind.name] = json.loads(path.read_text())
        report(items, figures)


if __name__ == "__main__":
    main()
