"""What is derived from a pool once, whatever its labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from modeling.classifiers.graph import Graph
from modeling.classifiers.lexicon import Lexicon, count_terms, find_topics
from modeling.classifiers.space import Points, Projection, Space
from modeling.types import Rows, Vectors

# Finding neighbours takes items x anchors, so of a larger pool a sample is used.
MOST_ANCHORS = 30_000
MOST_PAIRS = 1_000_000_000

# Longer texts share more words by right, and fewer by chance.
TERMS_A_TEXT = (25, 50)
TOPIC_SHARE = (0.0, 0.4)
WORD_SHARE = (0.2, 0.4)
WORD_SHARE_WITHOUT_ENCODER = 0.6

NO_TOPICS = np.zeros((0, 0), dtype=np.float32)


class Survey(NamedTuple):
    space: Space
    points: Points
    anchors: Rows  # Pool rows, of distinct texts.
    neighbours: Rows  # (items, neighbours), pool rows.
    word_share: float  # How much shared words are expected to say about two texts.


def survey_pool(texts: Sequence[str], vectors: Vectors | None) -> Survey:
    distinct = np.array(list({text: row for row, text in enumerate(texts)}.values()))
    most = min(MOST_ANCHORS, MOST_PAIRS // len(texts))
    anchors = np.sort(np.random.default_rng(0).permutation(distinct)[:most])
    counts = count_terms(texts)
    lexicon = Lexicon.fit(counts[distinct])
    words = lexicon.weigh(counts)

    if vectors is None:
        topic_share, word_share = 1.0, WORD_SHARE_WITHOUT_ENCODER
    else:
        topic_share, word_share = (
            float(np.interp(words.nnz / len(texts), TERMS_A_TEXT, shares))
            for shares in (TOPIC_SHARE, WORD_SHARE)
        )
    topics = find_topics(words[anchors]) if topic_share else NO_TOPICS
    projection = Projection(topics, topic_share, centre=np.zeros(0, dtype=np.float32))
    joined = projection.join(words, vectors)
    projection = replace(projection, centre=joined[anchors].mean(axis=0))
    plain = projection.project(joined)

    graph, near = Graph.fit(plain, anchors)
    points = Points(plain, graph.smooth(plain, near), words)
    space = Space(lexicon, projection, graph)
    return Survey(space, points, anchors, anchors[near.rows], word_share)
