"""Reproduce the known result, and measure each method's gain and cost. It resumes.

OMP_NUM_THREADS=1 RAYON_NUM_THREADS=1 python -m benchmarks.toolbox
"""

import argparse
from pathlib import Path

from benchmarks.toolbox import plan, report
from benchmarks.toolbox.trials import RESULTS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", help="methods; with none, only report")
    parser.add_argument("--plot", type=Path, default=RESULTS / "curves.png")
    options = parser.parse_args()
    for trials, method, size in runs():
        if options.only is None or method in options.only:
            trials.run(method, size)
    print(report.reproduction_table(), report.gains_table(), sep="\n\n")
    report.draw(options.plot)


def runs():
    for size in (*plan.SIZES, plan.MANY):
        for method in plan.ROWS if size in plan.SIZES else plan.WITH_MANY:
            yield from ((trials, method, size) for trials in plan.REPRODUCED)
    for method in plan.BASELINES:
        yield from ((trials, method, plan.FEW) for trials in plan.COMPARED)


if __name__ == "__main__":
    main()
