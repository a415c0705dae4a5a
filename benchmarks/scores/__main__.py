"""Replay seeded projects, and print the tables of docs/scores.md.

python -m benchmarks.scores [--projects N] [--seed S] [SETTING...]
"""

import argparse
import hashlib
import json
from collections import defaultdict
from statistics import fmean, median

from benchmarks.classification.corpora import ROOT
from benchmarks.scores.predictions import RESULTS, SETTINGS, load_stages
from benchmarks.scores.replays import PRECISIONS, SAMPLE_SIZES, Replay
from modeling.scoring.intervals import MACRO, MICRO

MIN_ROWS = 20  # A share of fewer would mislead.
CHECKS = ["intervals", "savings", "thresholds", "forecasts"]
SOURCES = [
    *sorted((ROOT / "modeling/scoring").glob("*.py")),
    ROOT / "benchmarks/scores/replays.py",
]


def replay_all(name, seed, projects):
    """Kept until the method changes."""
    method = hashlib.sha256(b"".join(path.read_bytes() for path in SOURCES))
    path = RESULTS / f"{name}.{seed}.{projects}.{method.hexdigest()[:8]}.json"
    if not path.exists():
        stages = load_stages(name, seed)
        found = defaultdict(list)
        for project in range(projects):
            replay = Replay(SETTINGS[name], stages, seed * 10_000 + project)
            for check in CHECKS:
                found[check] += getattr(replay, check)()
        path.write_text(json.dumps(found))
    return json.loads(path.read_text())


def where(rows, **values):
    return [row for row in rows if all(row[key] == values[key] for key in values)]


def mean(rows, key):
    return fmean(row[key] for row in rows)


def table(title, header, rows):
    print(f"\n## {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(str, row)), "|")


def held_and_width(rows):
    if len(rows) < MIN_ROWS:
        return f"{sum(row['held'] for row in rows)} of {len(rows)}" if rows else "–"
    return f"{mean(rows, 'held'):.0%} ±{50 * mean(rows, 'width'):.0f}"


def report_intervals(rows):
    def by_size(title, **values):
        cells = (where(rows, answers=size, **values) for size in SAMPLE_SIZES)
        return [title, *map(held_and_width, cells)]

    table(
        "Held, and half-width",
        ["Score", *SAMPLE_SIZES],
        [by_size(s, score=s) for s in MACRO + MICRO],
    )
    names = list(dict.fromkeys(row["setting"] for row in rows))
    for score in ["macro_f1", "micro_f1"]:
        table(
            score,
            ["Setting", *SAMPLE_SIZES],
            [by_size(n, score=score, setting=n) for n in names],
        )

    def bias(name, key):
        cells = (
            where(rows, score="macro_f1", setting=name, answers=size)
            for size in [50, 200]
        )
        return [f"{round(100 * mean(cell, key)):+}" if cell else "–" for cell in cells]

    table(
        "Bias of macro-F1, in points",
        ["Setting", "Plain, 50", "Plain, 200", "Shown, 50", "Shown, 200"],
        [[name, *bias(name, "plain_error"), *bias(name, "error")] for name in names],
    )


def report_savings(rows):
    def worth(name):
        own = where(rows, setting=name)
        return f"{100 * (mean(own, 'alone') / mean(own, 'aided')) ** 2:.0f}"

    table(
        "Plain answers that 100 are worth, with 1,000 predicted ahead",
        ["Setting", "Answers"],
        [[name, worth(name)] for name in dict.fromkeys(r["setting"] for r in rows)],
    )


def report_thresholds(rows, tries):
    def cell(precision, size):
        offered = where(rows, precision=precision, answers=size)
        if not offered:
            return "–"
        return (
            f"{mean(offered, 'held'):.0%} of {len(offered)}, "
            f"covering {mean(offered, 'share'):.0%}"
        )

    table(
        f"The chosen precision held, where one was offered in {tries} projects",
        ["Precision", *SAMPLE_SIZES],
        [[f"{p:.0%}", *(cell(p, size) for size in SAMPLE_SIZES)] for p in PRECISIONS],
    )


def report_forecasts(rows):
    def summary(score):
        made = [row for row in where(rows, score=score) if "ratio" in row]
        off = median(max(row["ratio"], 1 / row["ratio"]) for row in made)
        missed = [row for row in where(rows, score=score) if "promised" in row]
        shares = f"{mean(made, 'held'):.0%}", f"{mean(missed, 'promised'):.1%}"
        gains = [row["gain"] for row in where(rows, score=score) if "gain" in row]
        flat = gains and f"{len(gains)}, then {100 * median(gains):+.1f} points"
        return [score, len(made), f"×{off:.2f}", *shares, flat or "–"]

    table(
        "Forecasts of the labels needed in all",
        ["Score", "Made", "Median error", "Held", "Promised in vain", "Levelled off"],
        map(summary, ["macro_f1", "micro_f1"]),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*", default=list(SETTINGS))
    parser.add_argument("--projects", type=int, default=100, help="for each setting")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rows = defaultdict(list)
    for name in options.settings:
        for check, found in replay_all(name, options.seed, options.projects).items():
            rows[check] += [row | {"setting": name} for row in found]
    report_intervals(rows["intervals"])
    report_savings(rows["savings"])
    report_thresholds(rows["thresholds"], options.projects * len(options.settings))
    report_forecasts(rows["forecasts"])


if __name__ == "__main__":
    main()
