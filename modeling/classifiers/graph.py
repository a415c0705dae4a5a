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
PULL = 0.7
IDENTICAL = 0.999
# How far outside an anchor's own neighbourhood, in cosine, its pull falls by e.
TOLERANCE = 0.1
# A smaller pool gets fewer neighbours, since ten would take in other classes.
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
    def fit(cls, vectors: Vectors, anchor_rows: Rows) -> tuple["Graph", Neighbours]:
        """Also returns the neighbours of all the vectors, which are slow to find."""
        anchors = as_stored(vectors[anchor_rows])
        near = nearest(vectors, anchors)
        own = Neighbours(near.rows[anchor_rows], near.cosines[anchor_rows])
        graph = cls(anchors, anchors, own.cosines.min(axis=1, initial=1))
        for _ in range(HOPS - 1):
            graph = cls(anchors, as_stored(graph.smooth(anchors, own)), graph.radii)
        return graph, near

    def smooth(self, vectors: Vectors, near: Neighbours) -> Vectors:
        """An outlier is pulled less, or a rare class would melt into a common one."""
        outside = np.maximum(self.radii[near.rows] - near.cosines, 0)
        return self.pull(vectors, near.rows, np.exp(-outside / TOLERANCE))

    def pull(self, vectors: Vectors, rows: Rows, weights: Vectors) -> Vectors:
        """Move each vector towards the anchors in its `rows`."""
        items, neighbours = rows.shape
        links = csr_array(
            (weights.ravel(), rows.ravel(), np.arange(items + 1) * neighbours),
            shape=(items, len(self.anchors)),
        )
        around = links @ self.smoothed / max(1, neighbours)
        return unit((1 - PULL) * vectors + PULL * around)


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
