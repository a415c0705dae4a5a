"""Choose the passages that teach the most for each word that has to be read."""

import heapq
from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from scipy import sparse

from modeling.passages import count_words
from modeling.taggers.features import describe
from modeling.taggers.model import Tagger
from modeling.taggers.reading import Reading
from modeling.taggers.settings import Settings
from modeling.taggers.tags import Span
from modeling.types import Passage
from modeling.words import find_tokens

Weights = NDArray[np.floating]

# Turning to a new passage costs the reader about as much as this many words.
TURNING_WORDS = 5
MOST_DOUBTS = 3000
REACH = 0.25


def spread(
    passages: Sequence[Passage], answered: Sequence[Passage], *, count: int
) -> list[int]:
    """Cover the words and shapes that are common here but absent from the answers.

    It needs no model, so it also finds kinds of span that no answer has shown yet.
    """
    present = _presence([*passages, *answered])
    offers, seen = present[: len(passages)], present[len(passages) :]
    weights = np.log(present.sum(axis=0)) * (seen.sum(axis=0) == 0)
    return _best_coverage(offers, weights, _costs(passages), count=count)


def most_doubted(
    tagger: Tagger,
    passages: Sequence[Passage],
    readings: Sequence[Reading],
    *,
    count: int,
    settings: Settings,
) -> list[int]:
    """Cover the spans in doubt, where one span answers for those that resemble it.

    Fewer than `count` come back when the rest hold no doubt.
    """
    doubts = [
        (row, span, chance)
        for row, chances in enumerate(tagger.weigh_spans(readings))
        for span, chance in chances.items()
    ]
    if not doubts:
        return []
    kinds = np.array([span.kind for _, span, _ in doubts])
    chances = np.array([chance for _, _, chance in doubts])
    rarity = (np.bincount(kinds, chances) + 3) ** -settings.rarity_power
    weights = chances * (1 - chances) * rarity[kinds]
    kept = np.sort(np.argsort(-weights, kind="stable")[:MOST_DOUBTS])
    points = torch.stack(
        [_place(tagger, readings[doubts[n][0]], doubts[n][1]) for n in kept]
    )
    likeness = ((points @ points.T - 1) / REACH).exp().numpy()
    if not settings.coverage:
        likeness = np.eye(len(kept))
    rows, firsts = np.unique([doubts[n][0] for n in kept], return_index=True)
    offers = sparse.csr_array(np.maximum.reduceat(likeness * (likeness > 0.1), firsts))
    costs = _costs([passages[row] for row in rows])
    return rows[_best_coverage(offers, weights[kept], costs, count=count)].tolist()


def _place(tagger: Tagger, reading: Reading, span: Span) -> torch.Tensor:
    """A unit vector that is near those of similar spans."""
    tokens = slice(span.first, span.stop)
    if reading.vectors.shape[1]:
        place = tagger.network.standardise(reading.vectors[tokens].float().mean(dim=0))
    else:
        hashes = torch.from_numpy(reading.features[tokens].ravel())
        place = torch.bincount(hashes % 512, minlength=512).float()
    return F.normalize(place, dim=0)


def _presence(passages: Sequence[Passage]) -> sparse.csr_array:
    """Return (passages, features): 1 where a passage has a word or shape."""
    found = []
    for passage in passages:
        tokens = find_tokens(*passage)
        # Names, dates and amounts seldom start in lower case.
        tokens = [token for token in tokens if not passage.document[token[0]].islower()]
        found.append(np.unique(describe(passage.document, tokens)[:, :2]))
    features, columns = np.unique(np.concatenate(found), return_inverse=True)
    edges = np.cumsum([0, *map(len, found)])
    return sparse.csr_array(
        (np.ones(len(columns)), columns, edges), shape=(len(passages), len(features))
    )


def _costs(passages: Sequence[Passage]) -> Weights:
    return np.array(
        [count_words(p.text) + TURNING_WORDS for p in passages], dtype=float
    )


def _best_coverage(
    offers: sparse.csr_array, weights: Weights, costs: Weights, *, count: int
) -> list[int]:
    """Greedily pick the rows that cover the most weight for their cost.

    offers: (rows, columns), how far each row covers each column, from 0 to 1.
    """
    covered = np.zeros(len(weights))
    waiting = [(-gain, row) for row, gain in enumerate(offers @ weights / costs)]
    heapq.heapify(waiting)
    chosen: list[int] = []
    while waiting and len(chosen) < count:
        # Gains only fall, so only the leader's needs bringing up to date.
        _, row = heapq.heappop(waiting)
        entries = slice(offers.indptr[row], offers.indptr[row + 1])
        columns = offers.indices[entries]
        added = np.maximum(offers.data[entries] - covered[columns], 0)
        gain = added @ weights[columns] / costs[row]
        if waiting and gain < -waiting[0][0]:
            heapq.heappush(waiting, (-gain, row))
        elif gain > 0:
            chosen.append(row)
            covered[columns] += added
    return chosen
