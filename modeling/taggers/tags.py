"""Spans as one tag a token, and back, through valid transitions only.

Tag 0 is "outside". Each kind of span then has four: begin, inside, end and single
(Ratinov and Roth 2009, "Design Challenges and Misconceptions in Named Entity
Recognition").
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Tags = NDArray[np.int64]
Table = NDArray[np.float64]

OUTSIDE = 0
BEGIN, INSIDE, END, SINGLE = range(1, 5)
LEAST_CHANCE = 0.03


class Span(NamedTuple):
    """Tokens `first` up to `stop`. `kind` counts the tagger's labels from 0."""

    kind: int
    first: int
    stop: int


Chances = dict[Span, float]


def count_tags(kinds: int) -> int:
    return 1 + 4 * kinds


def without_overlaps(spans: Iterable[Span]) -> list[Span]:
    """Keep each span that overlaps none of those kept before it."""
    kept = []
    taken: set[int] = set()
    for span in spans:
        if taken.isdisjoint(tokens := range(span.first, span.stop)):
            taken.update(tokens)
            kept.append(span)
    return kept


def to_tags(spans: Iterable[Span], length: int) -> Tags:
    """Of spans that overlap, tag the longest."""
    tags = np.full(length, OUTSIDE, dtype=np.int64)
    longest_first = sorted(spans, key=lambda span: (span.first - span.stop, span))
    for kind, first, stop in without_overlaps(longest_first):
        tags[first:stop] = 4 * kind + INSIDE
        tags[stop - 1] = 4 * kind + END
        tags[first] = 4 * kind + (BEGIN if stop - first > 1 else SINGLE)
    return tags


def to_spans(tags: Tags) -> list[Span]:
    """Read a valid sequence of tags."""
    kinds, places = np.divmod(tags - 1, 4)
    places = np.where(tags == OUTSIDE, OUTSIDE, places + 1)
    firsts = np.flatnonzero((places == BEGIN) | (places == SINGLE))
    stops = np.flatnonzero(places >= END) + 1
    return list(map(Span, kinds[firsts].tolist(), firsts.tolist(), stops.tolist()))


@cache
def valid_transitions(tag_count: int) -> Table:
    """Return (from, to): 1 where one tag may follow the other, else 0."""
    tags = np.arange(tag_count)
    kinds, places = (tags - 1) // 4, (tags - 1) % 4 + 1  # Outside is like a single.
    leaves_open = (places == BEGIN) | (places == INSIDE)
    continues = (places == INSIDE) | (places == END)
    within = np.outer(leaves_open, continues) & (kinds[:, None] == kinds)
    return (within | np.outer(~leaves_open, ~continues)).astype(np.float64)


class Lattice:
    """Chances over all the valid tag sequences of some passages, by forward-backward.

    This is a conditional random field (Lafferty et al. 2001) whose transitions are
    only allowed or forbidden. `logits` is (tokens, tags), passage after passage.
    """

    def __init__(self, logits: NDArray[np.floating], lengths: Sequence[int]) -> None:
        self.edges = np.cumsum([0, *lengths])
        # The floor leaves every passage a valid sequence, however sure the logits are.
        shifted = np.maximum(logits - logits.max(axis=1, keepdims=True), -50)
        self.weights = np.exp(shifted, dtype=np.float64)
        transitions = valid_transitions(logits.shape[1])
        self.arriving = _sweep(self.weights, lengths, transitions)
        self.leaving = _sweep(self.weights[::-1], lengths[::-1], transitions.T)[::-1]
        joint = self.arriving * self.weights * self.leaving
        self.marginals: Table = joint / joint.sum(axis=1, keepdims=True)

    def spans(self) -> list[Chances]:
        """Return each passage's plausible spans with their chances."""
        return [self._spans(first, stop) for first, stop in pairwise(self.edges)]

    def _spans(self, first: int, stop: int) -> Chances:
        marginals = self.marginals[first:stop]
        onward = self.weights[first:stop] * self.leaving[first:stop]
        found = {}
        for token, kind in np.argwhere(marginals[:, SINGLE::4] > LEAST_CHANCE).tolist():
            found[Span(kind, token, token + 1)] = marginals[token, 4 * kind + SINGLE]
        for token, kind in np.argwhere(marginals[:, BEGIN::4] > LEAST_CHANCE).tolist():
            still_open = marginals[token, 4 * kind + BEGIN]
            last = token
            while still_open > LEAST_CHANCE:
                last += 1
                inside, end = onward[last, 4 * kind + INSIDE : 4 * kind + END + 1]
                chance = still_open * end / (inside + end)
                if chance > LEAST_CHANCE:
                    found[Span(kind, token, last + 1)] = chance
                still_open -= chance
        return {span: float(chance) for span, chance in found.items()}


def _sweep(weights: Table, lengths: Sequence[int], transitions: Table) -> Table:
    """Weigh each token's tags by the paths that lead to them, up to a factor."""
    sizes = np.asarray(lengths, dtype=np.intp)
    # Lay the tokens out step by step, longest passage first, so each step is a slice.
    steps = np.arange(len(weights)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    order = np.lexsort((-np.repeat(sizes, sizes), steps))
    stepwise = weights[order]
    paths = np.empty_like(stepwise)
    state = np.tile(transitions[OUTSIDE], (len(sizes), 1))
    for start, stop in pairwise([0, *np.cumsum(np.bincount(steps)).tolist()]):
        paths[start:stop] = state = state[: stop - start]
        state = (state * stepwise[start:stop]) @ transitions
        state /= state.sum(axis=1, keepdims=True)
    restored = np.empty_like(paths)
    restored[order] = paths
    return restored
