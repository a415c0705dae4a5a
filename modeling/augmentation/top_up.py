"""How many copies each answer gets: the rarer its label, the more."""

from collections import Counter
from statistics import fmean

from modeling.types import Answers

COPIES = 2
MOST_COPIES = 8


def plan_copies(answers: Answers) -> list[tuple[int, int]]:
    """Return (row, number of the copy), for the class that is then smallest first."""
    classes: dict[int, set[int | None]] = {
        row: {mark.label for mark in marks} or {None} for row, marks in answers.items()
    }
    sizes = Counter(label for labels in classes.values() for label in labels)
    wanted = COPIES * fmean(sizes.values() or [0])
    plan = []
    for row, labels in classes.items():
        size = min(sizes[label] for label in labels)
        copies = min(max(1, round(wanted / size)), MOST_COPIES)
        plan += [((copy + 1) * size, row, copy) for copy in range(copies)]
    return [(row, copy) for _, row, copy in sorted(plan)]
