"""Swap parts of a tagged passage for others with the same label.

Both methods are from Dai and Adel 2020, "An Analysis of Simple Data Augmentation for
Named Entity Recognition". Passages are row numbers into one table of tokens, so each
token brings its vector, its spelling and its tag along, and nothing is encoded again.
"""

from collections import defaultdict

import numpy as np

from modeling.taggers.tags import Tags, to_spans
from modeling.types import Rows


class Replacer:
    """`tags` are those of the whole table, passage after passage."""

    def __init__(self, tags: Tags, random: np.random.Generator) -> None:
        self.tags = tags
        self.random = random
        self.mentions = defaultdict(list)
        for kind, first, stop in to_spans(tags):
            self.mentions[kind].append(np.arange(first, stop))
        self.rows_by_tag = np.argsort(tags, kind="stable")
        self.tag_edges = np.cumsum([0, *np.bincount(tags)])

    def replace_mentions(self, rows: Rows, chance: float) -> Rows:
        """Swap whole spans for other spans of their kind."""
        for kind, first, stop in reversed(to_spans(self.tags[rows])):
            if self.random.random() < chance:
                others = self.mentions[kind]
                other = others[self.random.integers(len(others))]
                rows = np.concatenate([rows[:first], other, rows[stop:]])
        return rows

    def replace_tokens(self, rows: Rows, chance: float) -> Rows:
        """Swap single tokens for other tokens with their tag."""
        tags = self.tags[rows]
        places = self.random.integers(self.tag_edges[tags], self.tag_edges[tags + 1])
        swapped = self.random.random(len(rows)) < chance
        return np.where(swapped, self.rows_by_tag[places], rows)
