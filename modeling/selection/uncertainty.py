"""How much each item's answer would tell. Probabilities are (items, classes)."""

import numpy as np

from modeling.types import Vectors


def closeness_of_best_two(probabilities: Vectors) -> Vectors:
    """One less the margin (Scheffer et al. 2001), for items with one label each."""
    second, best = np.partition(probabilities, -2, axis=1)[:, -2:].T
    return 1 - (best - second)


def rarity(probabilities: Vectors, *, power: float) -> Vectors:
    """A weight per class. Macro-F1 loses more by a mistake in a smaller one."""
    return (probabilities.sum(axis=0) + 3) ** -power


def doubt_between_classes(probabilities: Vectors, *, power: float) -> Vectors:
    # Sharpened, or the many unlikely classes would add up to look likely.
    sharp = probabilities**2
    sharp /= sharp.sum(axis=1, keepdims=True)
    return closeness_of_best_two(probabilities) * (sharp @ rarity(sharp, power=power))


def doubt_about_each_label(probabilities: Vectors, *, power: float) -> Vectors:
    return (probabilities * (1 - probabilities)) @ rarity(probabilities, power=power)
