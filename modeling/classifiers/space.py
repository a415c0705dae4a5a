"""Where texts lie: by their meaning, their neighbours in the pool and their words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from modeling.classifiers.arrays import unit
from modeling.classifiers.graph import Graph, nearest
from modeling.classifiers.lexicon import Lexicon, count_terms, topic_vectors
from modeling.types import Rows, Vectors


@dataclass(frozen=True)
class Points:
    plain: Vectors  # (items, dimensions)
    smooth: Vectors  # (items, dimensions)
    words: sparse.csr_array  # (items, terms)

    def __len__(self) -> int:
        return len(self.plain)

    def __getitem__(self, rows: Rows | slice) -> "Points":
        return Points(self.plain[rows], self.smooth[rows], self.words[rows])

    def __add__(self, other: "Points") -> "Points":
        return Points(
            np.vstack([self.plain, other.plain]),
            np.vstack([self.smooth, other.smooth]),
            sparse.vstack([self.words, other.words], format="csr"),
        )

    def smoothed_by(self, share: float) -> Vectors:
        if share == 1:
            return self.smooth
        return unit(self.plain + share * (self.smooth - self.plain))


@dataclass(frozen=True)
class Projection:
    """Joins the encoder's vectors and the topics of the words, each centred."""

    topics: Vectors  # (terms, topics); no topics, if they have no share
    topic_share: float
    centre: Vectors

    def join(self, words: sparse.csr_array, vectors: Vectors | None) -> Vectors:
        topics = topic_vectors(words, self.topics)
        return topics if vectors is None else np.hstack([vectors, topics])

    def project(self, joined: Vectors) -> Vectors:
        plain = joined - self.centre
        meaning, topics = np.hsplit(plain, [plain.shape[1] - self.topics.shape[1]])
        meaning[:] = unit(meaning) * (1 - self.topic_share) ** 0.5
        topics[:] = unit(topics) * self.topic_share**0.5
        return plain


@dataclass(frozen=True)
class Space:
    lexicon: Lexicon
    projection: Projection
    graph: Graph

    def place(self, texts: Sequence[str], vectors: Vectors | None) -> Points:
        words = self.lexicon.weigh(count_terms(texts))
        plain = self.projection.project(self.projection.join(words, vectors))
        near = nearest(plain, self.graph.anchors)
        return Points(plain, self.graph.smooth(plain, near), words)

    def place_names(self, names: Sequence[str], vectors: Vectors | None) -> Points:
        """Names read unlike items: centre them apart, and pull each one fully in."""
        words = self.lexicon.weigh(count_terms(names))
        joined = self.projection.join(words, vectors)
        centre = (joined.sum(axis=0) + self.projection.centre) / (len(names) + 1)
        plain = replace(self.projection, centre=centre).project(joined)
        rows, cosines = nearest(plain, self.graph.anchors)
        return Points(plain, self.graph.pull(plain, rows, np.ones_like(cosines)), words)
