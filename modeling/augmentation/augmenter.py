"""What every augmentation of texts is given, and gives back."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from modeling.augmentation.examples import Example
from modeling.types import LabelText


class Labelled:
    """All the real examples, which an augmentation may borrow from."""

    def __init__(
        self, labels: Sequence[LabelText], examples: Iterable[Example]
    ) -> None:
        self.names = {label.id: label.name for label in labels}
        self.examples = list(dict.fromkeys(examples))
        self._by_labels = defaultdict(list)
        for example in self.examples:
            self._by_labels[example.labels].append(example)

    def peers(
        self, example: Example, count: int, rng: np.random.Generator
    ) -> list[Example]:
        """Up to `count` others with the same labels."""
        alike = self._by_labels[example.labels]
        drawn = rng.choice(len(alike), min(len(alike), count + 1), replace=False)
        return [alike[place] for place in drawn if alike[place] != example][:count]


class Variant(NamedTuple):
    example: Example
    borrowed: frozenset[Example] = frozenset()  # Real ones, besides its original.


Augmenter = Callable[
    [Sequence[Example], Labelled, np.random.Generator], Iterable[Variant]
]
"""Yields a variant for each original, in order: the original itself, if it has none."""


def one_by_one(alter: Callable[[Example, np.random.Generator], Example]) -> Augmenter:
    return lambda originals, _, rng: (Variant(alter(each, rng)) for each in originals)
