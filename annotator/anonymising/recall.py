"""How many known mentions the anonymiser would have hidden."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from annotator.anonymising.places import Place
from annotator.formats.records import Span

FEWEST_MENTIONS = 20
RESAMPLES = 1000


class Recall(NamedTuple):
    hidden: int
    mentions: int
    low: float  # The 95% interval.
    high: float


def count_hidden(text: str, mentions: Sequence[Span], places: Sequence[Place]) -> int:
    """A mention counts only if none of its letters or digits is left."""
    covered = {at for place in places for at in range(place.start, place.end)}
    return sum(
        all(at in covered or not text[at].isalnum() for at in range(start, end))
        for start, end, _ in mentions
    )


def measure_recall(counts: Sequence[tuple[int, int]]) -> Recall | None:
    """From each document's hidden and total mentions; None if they are too few.

    The interval spans both a bootstrap over documents, since one document's misses go
    together, and Wilson's, since a bootstrap of no misses would promise none.
    """
    table = np.array([pair for pair in counts if pair[1]]).reshape(-1, 2)
    hidden, total = map(int, table.sum(axis=0))
    if total < FEWEST_MENTIONS:
        return None
    rng = np.random.default_rng(0)
    sums = np.array(
        [rng.choice(table, len(table)).sum(axis=0) for _ in range(RESAMPLES)]
    )
    low, high = np.quantile(sums[:, 0] / sums[:, 1], [0.025, 0.975])
    z = 1.96
    centre = (hidden + z**2 / 2) / (total + z**2)
    reach = z * sqrt(hidden * (total - hidden) / total + z**2 / 4) / (total + z**2)
    return Recall(
        hidden,
        total,
        max(0.0, min(float(low), centre - reach)),
        min(1.0, max(float(high), centre + reach)),
    )
