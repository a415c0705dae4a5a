"""A pool as one reader sees it. Each text is read when first needed, and only once."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import numpy as np

from modeling.toolbox.network import Reader
from modeling.toolbox.readings import Reading
from modeling.types import Pool, Rows

TEXTS_AT_ONCE = 256
CHARACTERS_AT_ONCE = 1_000_000
# This share of what is read of the pool, up to a limit, stands for all of it.
PROBE_SHARE = 0.1
MOST_PROBED = 512
PROBED_LEAVES = 128
# Of texts longer than this, fewer are read.
USUAL_CHARACTERS = 3000
LEAST_READ = 100


def read_in_parts(reader: Reader, pool: Pool) -> Iterator[list[Reading]]:
    """Bounds the memory that reading takes, however long the texts are."""
    rows: list[int] = []
    characters = 0
    for row, passage in enumerate(pool.passages):
        rows.append(row)
        characters += passage.end - passage.start
        if len(rows) == TEXTS_AT_ONCE or characters >= CHARACTERS_AT_ONCE:
            yield reader.read(pool.take(rows))
            rows, characters = [], 0
    if rows:
        yield reader.read(pool.take(rows))


class Shelf:
    """Of a large pool it takes `most` texts, in one order, so they are used again."""

    def __init__(self, pool: Pool, reader: Reader, *, most: int) -> None:
        self.pool, self.reader, self.most = pool, reader, most
        length = np.mean([passage.end - passage.start for passage in pool.passages])
        if reader.slowed_by_length and length > USUAL_CHARACTERS:
            self.most = max(LEAST_READ, int(most * USUAL_CHARACTERS / length))
        self._order = np.random.default_rng(0).permutation(len(pool.passages))
        self.sample = self._order[: self.most]
        self._readings: dict[int, Reading] = {}

    def read(self, rows: Rows) -> list[Reading]:
        unread = sorted(set(rows.tolist()).difference(self._readings))
        parts = read_in_parts(self.reader, self.pool.take(unread))
        self._readings.update(zip(unread, chain.from_iterable(parts), strict=True))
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
