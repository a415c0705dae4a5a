"""Where texts lie: by their meaning, their neighbours in the pool and their words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from modeling.classifiers.arrays import unit
from modeling.classifiers.graph import Graph, nearest
from modeling.classifiers.lexicon import (
    Lexicon,
    count_terms,
    find_topics,
    topic_vectors,
)
from modeling.classifiers.settings import Settings
from modeling.types import Rows, Vectors

# Finding neighbours takes items x anchors, so a larger pool is sampled.
MOST_ANCHORS = 30_000
MOST_PAIRS = 1_000_000_000
LONG_TEXT_TERMS = 50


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


@dataclass(frozen=True)
class Projection:
    """Joins the encoder's vectors and the topics of the words, each centred."""

    topics: Vectors  # (terms, topics); no topics, if they have no share
    topic_share: float
    centre: Vectors

    def join(self, words: sparse.csr_array, vectors: Vectors | None) -> Vectors:
        topics = topic_vectors(words, self.topics)
        return topics if vectors is None else np.hstack([vectors, topics])

    def project(self, joined: Vectors, centre: Vectors | None = None) -> Vectors:
        centred = joined - (self.centre if centre is None else centre)
        meaning, topics = np.hsplit(centred, [centred.shape[1] - self.topics.shape[1]])
        share = self.topic_share
        return np.hstack(
            [unit(meaning) * (1 - share) ** 0.5, unit(topics) * share**0.5]
        )


@dataclass(frozen=True)
class Space:
    lexicon: Lexicon
    projection: Projection
    graph: Graph
    pull: float

    def place(self, texts: Sequence[str], vectors: Vectors | None) -> Points:
        words = self.lexicon.weigh(count_terms(texts))
        plain = self.projection.project(self.projection.join(words, vectors))
        near = nearest(plain, self.graph.anchors)
        return Points(plain, self.graph.smooth(plain, near, pull=self.pull), words)

    def place_names(self, names: Sequence[str], vectors: Vectors | None) -> Points:
        """Names read unlike items: centre them apart, and pull each one fully in."""
        words = self.lexicon.weigh(count_terms(names))
        joined = self.projection.join(words, vectors)
        centre = (joined.sum(axis=0) + self.projection.centre) / (len(names) + 1)
        plain = self.projection.project(joined, centre)
        rows, cosines = nearest(plain, self.graph.anchors)
        smooth = self.graph.blend(plain, rows, np.ones_like(cosines), pull=self.pull)
        return Points(plain, smooth, words)


class Survey(NamedTuple):
    """What is derived from a pool once, whatever its labels."""

    space: Space
    points: Points
    anchors: Rows  # Pool rows.
    neighbours: Rows  # (items, neighbours), pool rows.
    word_share: float  # How much shared words say about two of its texts.


def survey(texts: Sequence[str], vectors: Vectors | None, settings: Settings) -> Survey:
    distinct = np.array(list({text: row for row, text in enumerate(texts)}.values()))
    most = min(MOST_ANCHORS, MOST_PAIRS // len(texts))
    anchors = np.sort(np.random.default_rng(0).permutation(distinct)[:most])
    counts = count_terms(texts)
    lexicon = Lexicon.fit(counts[distinct])
    words = lexicon.weigh(counts)

    length = min(1.0, max(0.0, words.nnz / len(texts) / LONG_TEXT_TERMS * 2 - 1))
    topic_share = 1.0 if vectors is None else length * settings.topics_long
    word_share = float(
        np.interp(length, [0, 1], [settings.words_short, settings.words_long])
    )
    if vectors is None:
        word_share = 0.6
    topics = (
        find_topics(words[anchors]) if topic_share else np.zeros((0, 0), np.float32)
    )
    joined = Projection(topics, topic_share, np.zeros(0, np.float32)).join(
        words, vectors
    )
    projection = Projection(topics, topic_share, joined[anchors].mean(axis=0))
    plain = projection.project(joined)

    graph, near_anchors = Graph.fit(plain[anchors], pull=settings.smoothing)
    others = np.setdiff1d(np.arange(len(texts)), anchors)
    order = np.argsort(np.concatenate([anchors, others]))
    near = type(near_anchors)(
        *(
            np.vstack(parts)[order]
            for parts in zip(
                near_anchors, nearest(plain[others], graph.anchors), strict=True
            )
        )
    )
    smooth = graph.smooth(plain, near, pull=settings.smoothing)
    space = Space(lexicon, projection, graph, settings.smoothing)
    return Survey(
        space, Points(plain, smooth, words), anchors, anchors[near.rows], word_share
    )
