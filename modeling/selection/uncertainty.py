"""How much each item's answer would tell. Probabilities are (items, classes)."""

import numpy as np
from numpy.typing import NDArray

from modeling.types import Vectors


def closeness_of_best_two(probabilities: Vectors) -> Vectors:
    """One less the margin (Scheffer et al. 2001), for items with one label each."""
    second, best = np.partition(probabilities, -2, axis=1)[:, -2:].T
    return 1 - (best - second)


def rarity(probabilities: Vectors, *, power: float) -> Vectors:
    """A weight per class. Macro-F1 loses more by a mistake in a smaller one."""
    return (probabilities.sum(axis=0) + 3) ** -power


def satiety(probabilities: Vectors, answered: Vectors) -> Vectors:
    """How far each item's likeliest class is past twice an even share of answers.

    Two classes that overlap stay in doubt for ever, and would take all the answers.
    """
    ample = 2 * max(1, answered.mean())
    return np.maximum(1, answered / ample)[probabilities.argmax(axis=1)]


def doubt_between_classes(probabilities: Vectors, *, power: float) -> Vectors:
    # Sharpened, or the many unlikely classes would add up to look likely.
    sharp = probabilities**2
    sharp /= sharp.sum(axis=1, keepdims=True)
    return closeness_of_best_two(probabilities) * (sharp @ rarity(sharp, power=power))


def doubt_about_each_label(probabilities: Vectors, *, power: float) -> Vectors:
    return (probabilities * (1 - probabilities)) @ rarity(probabilities, power=power)


def chance_of_new_class(sizes: NDArray[np.number], answers: float) -> np.float64:
    """The share of the answers that are alone in their class (Good 1953)."""
    return (sizes == 1).sum() / np.float64(max(1, answers))
