"""A pool as one reader sees it. Each text is read when first needed, and only once."""

from functools import cached_property

import numpy as np

from modeling.toolbox.network import Reader
from modeling.toolbox.readings import Reading
from modeling.types import Pool, Rows

TEXTS_AT_ONCE = 256
# This share of what is read of the pool, up to a limit, stands for all of it.
PROBE_SHARE = 0.1
MOST_PROBED = 512
PROBED_LEAVES = 128


class Shelf:
    """Of a large pool it takes `most` texts, in one order, so they are used again."""

    def __init__(self, pool: Pool, reader: Reader, *, most: int) -> None:
        self.pool, self.reader, self.most = pool, reader, most
        self._order = np.random.default_rng(0).permutation(len(pool.passages))
        self.sample = self._order[:most]
        self._readings: dict[int, Reading] = {}

    def read(self, rows: Rows) -> list[Reading]:
        unread = sorted(set(rows.tolist()).difference(self._readings))
        for start in range(0, len(unread), TEXTS_AT_ONCE):
            part = unread[start : start + TEXTS_AT_ONCE]
            readings = self.reader.read(self.pool.take(part))
            self._readings.update(zip(part, readings, strict=True))
        return [self._readings[row] for row in rows.tolist()]

    def first_of(self, rows: Rows, *, at_least: int) -> Rows:
        return self._order[np.isin(self._order, rows)][: max(self.most, at_least)]

    @cached_property
    def probe(self) -> list[Reading]:
        rows = self._order[: min(MOST_PROBED, int(PROBE_SHARE * self.most))]
        return [reading.opening(PROBED_LEAVES) for reading in self.read(rows)]

    @cached_property
    def unlabelled(self) -> list[Reading]:
        return self.read(self.sample)

    def draw(self, count: int, rng: np.random.Generator) -> list[Reading]:
        rows = rng.integers(len(self.unlabelled), size=count)
        return [self.unlabelled[row] for row in rows]
