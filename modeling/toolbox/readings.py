"""Texts as the networks take them: leaves in sentences, paragraphs and documents.

A leaf is a token's id, or the vector of a sentence or of a whole text. A batch lays
its texts end to end, with no padding.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modeling.augmentation.perturbation import SENTENCE_DROPOUT, WORD_DROPOUT
from modeling.types import Pool, Rows

SENTENCE, PARAGRAPH, DOCUMENT = LEVELS = range(3)
# A view of n leaves keeps about this many times the root of n, so long texts are cheap.
VIEW_LENGTH = 6


class Reading(NamedTuple):
    leaves: NDArray[np.generic]  # (leaves,) or (leaves, dimensions), and never empty
    starts: NDArray[np.int8]  # (leaves,), the highest level that starts there, or -1

    @classmethod
    def whole(cls, leaves: NDArray[np.generic]) -> "Reading":
        """A text of one sentence."""
        starts = np.full(len(leaves), -1, dtype=np.int8)
        starts[0] = DOCUMENT
        return cls(leaves, starts)

    def opening(self, leaves: int) -> "Reading":
        return Reading(self.leaves[:leaves].copy(), self.starts[:leaves].copy())


class Layout(NamedTuple):
    groups: Rows  # (levels, leaves), numbers that rise with each new group

    def sizes(self, level: int, *, counting: int | None = None) -> Rows:
        """The leaves in each group of a level, or its groups of a lower level."""
        groups = self.groups[level]
        if counting is not None:
            groups = groups[_firsts(self.groups[counting])]
        return np.diff(_firsts(groups), append=len(groups))


def sample_of(pool: Pool, characters: int) -> list[str]:
    """Texts drawn from all over the pool, until they hold that many characters."""
    texts = pool.texts
    order = np.random.default_rng(0).permutation(len(texts))
    totals = np.cumsum([len(texts[row]) for row in order])
    taken = order[: totals.searchsorted(characters) + 1]
    return [texts[row][:characters] for row in taken]


def lay_out(
    readings: Sequence[Reading], rng: np.random.Generator | None = None
) -> tuple[NDArray[np.generic], Layout]:
    """With `rng`, each text loses some sentences and words, but never all."""
    leaves = np.concatenate([reading.leaves for reading in readings])
    starts = np.concatenate([reading.starts for reading in readings])
    layout = Layout((starts >= np.array(LEVELS)[:, None]).cumsum(axis=1))
    if rng is None:
        return leaves, layout
    words, lengths = layout.sizes(SENTENCE), layout.sizes(DOCUMENT)
    shares = np.minimum(1 - SENTENCE_DROPOUT, VIEW_LENGTH / np.sqrt(lengths))
    sentences = _keep(layout.sizes(DOCUMENT, counting=SENTENCE), shares, rng)
    kept = sentences.repeat(words) & _keep(words, 1 - WORD_DROPOUT, rng)
    return leaves[kept], Layout(layout.groups[:, kept])


def _firsts(groups: Rows) -> Rows:
    return np.flatnonzero(np.diff(groups, prepend=0))


def _keep(
    sizes: Rows, shares: NDArray[np.floating] | float, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Draw a share of each group's members, and at least one."""
    draws = rng.random(sizes.sum())
    lowest = np.minimum.reduceat(draws, sizes.cumsum() - sizes)
    return draws <= np.maximum(shares, lowest).repeat(sizes)
