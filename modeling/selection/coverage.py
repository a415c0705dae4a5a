"""Choose a batch that stands for as much of what matters as possible."""

import numpy as np

from modeling.types import Rows, Vectors


def cover(
    points: Vectors, weights: Vectors, labelled: Vectors, *, count: int, reach: float
) -> Rows:
    """Greedily pick the points that cover the most weight not yet covered.

    A point covers another by exp((cosine - 1) / reach). This is uncertainty herding
    (Bae et al. 2025, arXiv:2412.20644); every prefix is a good batch.

    points: (points, dimensions) and labelled: (labelled, dimensions), of unit length.
    """
    coverage = np.exp((points @ points.T - 1) / reach)
    covered = np.exp(((points @ labelled.T).max(axis=1, initial=-1) - 1) / reach)
    gains = np.maximum(coverage - covered, 0) @ weights
    chosen: list[int] = []
    while len(chosen) < min(count, len(points)):
        # Gains only fall, so only the leader's needs bringing up to date.
        leader = int(gains.argmax())
        gains[leader] = np.maximum(coverage[leader] - covered, 0) @ weights
        if gains.argmax() == leader:
            chosen.append(leader)
            covered = np.maximum(covered, coverage[leader])
            gains[leader] = -1
    return np.array(chosen, dtype=np.intp)
