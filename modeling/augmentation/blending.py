"""Interpolate the default classifier's points: vectors and words at once."""

import torch
from scipy.sparse import csr_array

from modeling.augmentation.interpolation import INTERPOLATIONS
from modeling.classifiers.arrays import unit
from modeling.classifiers.space import Points
from modeling.types import Vectors


def draw_recipes(key: str, targets: Vectors, seed: int) -> tuple[csr_array, Vectors]:
    """Return how much of each example goes into each new one, and the new targets.

    Interpolations are linear, so that is what they make of the identity matrix.
    """
    recipes, blended = INTERPOLATIONS[key](
        torch.eye(len(targets)),
        torch.from_numpy(targets),
        torch.Generator().manual_seed(seed),
    )
    return csr_array(recipes.numpy()), blended.numpy()


def blend(recipes: csr_array, points: Points) -> Points:
    return Points(
        unit(recipes @ points.plain),
        unit(recipes @ points.smooth),
        recipes @ points.words,
    )
