"""The pool's nearest-neighbour graph, along which vectors are smoothed.

Neighbours mostly share a label, so pulling them together is consistency training in
closed form (Zhou et al. 2004, "Learning with Local and Global Consistency").
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array

from modeling.classifiers.arrays import as_stored, blocks, unit
from modeling.types import Rows, Vectors

NEIGHBOURS = 10
HOPS = 3
IDENTICAL = 0.999
# How far outside an anchor's own neighbourhood, in cosine, its pull falls by e.
TOLERANCE = 0.1
# Below this many items, ten neighbours would take in other classes.
FEWEST_ANCHORS = 200


class Neighbours(NamedTuple):
    rows: Rows  # (items, neighbours), among the anchors, nearest first
    cosines: Vectors


@dataclass(frozen=True)
class Graph:
    anchors: Vectors  # (anchors, dimensions): distinct items of the pool
    smoothed: Vectors  # (anchors, dimensions)
    radii: Vectors  # (anchors,): the cosine to each one's farthest neighbour

    @classmethod
    def fit(cls, anchors: Vectors, *, pull: float) -> tuple["Graph", Neighbours]:
        """Also returns the anchors' own neighbours, which are slow to find."""
        anchors = as_stored(anchors)
        near = nearest(anchors, anchors)
        graph = cls(anchors, anchors, near.cosines.min(axis=1, initial=1))
        for _ in range(HOPS - 1):
            smoothed = graph.smooth(anchors, near, pull=pull)
            graph = cls(anchors, as_stored(smoothed), graph.radii)
        return graph, near

    def smooth(self, vectors: Vectors, near: Neighbours, *, pull: float) -> Vectors:
        """An outlier is pulled less, or a rare class would melt into a common one."""
        outside = np.maximum(self.radii[near.rows] - near.cosines, 0)
        return self.blend(vectors, near.rows, np.exp(-outside / TOLERANCE), pull=pull)

    def blend(
        self, vectors: Vectors, rows: Rows, weights: Vectors, *, pull: float
    ) -> Vectors:
        items, neighbours = rows.shape
        links = csr_array(
            (weights.ravel(), rows.ravel(), np.arange(items + 1) * neighbours),
            shape=(items, len(self.anchors)),
        )
        around = links @ self.smoothed / max(1, neighbours)
        return unit((1 - pull) * vectors + pull * around)


def nearest(vectors: Vectors, anchors: Vectors) -> Neighbours:
    """An item is not its own neighbour, so it lies alike in the pool and out of it."""
    count = min(NEIGHBOURS, len(anchors) * NEIGHBOURS // FEWEST_ANCHORS)
    rows = np.empty((len(vectors), count), dtype=np.intp)
    cosines = np.empty((len(vectors), count), dtype=np.float32)
    for block in blocks(len(vectors)) if count else ():
        best, places = torch.from_numpy(vectors[block] @ anchors.T).topk(count + 1)
        others = torch.arange(count) + (best[:, :1] > IDENTICAL)
        rows[block] = places.gather(1, others).numpy()
        cosines[block] = best.gather(1, others).numpy()
    return Neighbours(rows, cosines)
