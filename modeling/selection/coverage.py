"""Choose a batch that stands for as much of what matters as possible.

`exploration` runs from 0, where only the model's doubt matters, to 1, where the whole
pool matters alike, since some of its classes are yet to be found.
"""

import numpy as np

from modeling.types import Rows, Vectors

# Each of these is for no exploration, and for nothing else.
SHORTLIST = (2000, 4500)
REACH = (0.2, 0.5)

LABELLED_AT_ONCE = 4096


def shortlist_of(
    doubt: Vectors, exploration: float, *, at_least: int, rng: np.random.Generator
) -> tuple[Rows, Vectors]:
    """Return the items worth covering, and what each is worth."""
    worth = (1 - exploration) * doubt / (doubt.mean() + 1e-12) + exploration
    # The noise turns the most doubtful items into a random sample, by degrees.
    ranks = np.log(worth + 1e-12) + 3 * exploration * rng.gumbel(size=len(worth))
    size = max(at_least, int(np.interp(exploration, (0, 1), SHORTLIST)))
    shortlist = np.argsort(-ranks, kind="stable")[:size]
    return shortlist, worth[shortlist].astype(np.float32)


def cover(
    points: Vectors,
    worth: Vectors,
    labelled: Vectors,
    exploration: float,
    *,
    count: int,
) -> Rows:
    """Greedily pick the points that cover the most worth not yet covered.

    A point covers another by exp((cosine - 1) / reach). This is uncertainty herding
    (Bae et al. 2025, arXiv:2412.20644); every prefix is a good batch.

    points: (points, dimensions) and labelled: (labelled, dimensions), of unit length.
    """
    reach = float(np.interp(exploration, (0, 1), REACH))
    nearest = np.full(len(points), -1, dtype=np.float32)
    for start in range(0, len(labelled), LABELLED_AT_ONCE):
        cosines = labelled[start : start + LABELLED_AT_ONCE] @ points.T
        nearest = np.maximum(nearest, cosines.max(axis=0))
    covered = np.exp((nearest - 1) / reach)
    coverage = points @ (points.T / reach)
    coverage -= 1 / reach
    np.exp(coverage, out=coverage)

    def gain(point: int) -> float:
        return np.maximum(coverage[point] - covered, 0) @ worth

    gains = np.array([gain(point) for point in range(len(points))])
    chosen: list[int] = []
    while len(chosen) < min(count, len(points)):
        # Gains only fall, so only the leader's needs bringing up to date.
        leader = int(gains.argmax())
        gains[leader] = gain(leader)
        if gains.argmax() == leader:
            chosen.append(leader)
            covered = np.maximum(covered, coverage[leader])
            gains[leader] = -1
    return np.array(chosen, dtype=np.intp)
