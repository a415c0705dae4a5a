"""Fit a network's linear head exactly, by class-balanced logistic regression."""

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from modeling.toolbox.heads import SCALE
from modeling.toolbox.network import Network
from modeling.toolbox.training import Lesson
from modeling.types import Vectors

INVERSE_PENALTY = 10.0
CERTAIN = 5.0


def fit_regression(network: Network, lesson: Lesson) -> None:
    embeddings = network.embed_whole(lesson.examples).cpu().numpy()
    if network.exclusive:
        weights = _fit(embeddings, lesson.targets.argmax(axis=1))
        if len(weights) == 1:  # Two classes share one line.
            weights = np.concatenate([-weights, weights]) / 2
    else:
        weights = np.concatenate([_fit(embeddings, has) for has in lesson.targets.T])
    network.head.load_state_dict(
        {
            "vectors": torch.from_numpy(weights[:, :-1] / SCALE),
            "bias": torch.from_numpy(weights[:, -1]),
        }
    )


def _fit(embeddings: Vectors, classes: np.ndarray) -> np.ndarray:
    """Return (lines, width + 1), the intercept last."""
    if classes.min() == classes.max():  # A label that every example has.
        return np.r_[np.zeros(embeddings.shape[1]), CERTAIN][None]
    regression = LogisticRegression(
        C=INVERSE_PENALTY, class_weight="balanced", max_iter=1000
    ).fit(embeddings, classes)
    return np.column_stack([regression.coef_, regression.intercept_])
