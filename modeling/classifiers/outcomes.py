"""Where one label an item differs from several: probabilities, answers and doubt."""

import math
from typing import Protocol

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from modeling.selection import uncertainty
from modeling.types import Task, Vectors


def with_odds_times(probabilities: Vectors, factors: Vectors | float) -> Vectors:
    return probabilities * factors / (1 + probabilities * (factors - 1))


class Outcome(Protocol):
    exclusive: bool

    def line(self, classes: int) -> tuple[float, float]:
        """The slope and intercept from a score to a logit, before any training."""
        ...

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor: ...

    def probabilities(self, logits: Tensor) -> Tensor: ...

    def thresholds(self, probabilities: Vectors) -> Vectors:
        """Set a threshold per class from the probabilities on a sample of the pool."""
        ...

    def decide(
        self, probabilities: Vectors, thresholds: Vectors
    ) -> NDArray[np.bool_]: ...

    def doubt(self, probabilities: Vectors, *, power: float) -> Vectors: ...

    def lifted(self, probabilities: Vectors, lifts: Vectors | float) -> Vectors:
        """Raise the odds of common classes, without changing any answer."""
        ...


class OneLabel:
    exclusive = True

    def line(self, classes: int) -> tuple[float, float]:
        return 2.5 + 2.2 * math.log(classes), 0.0

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        return F.cross_entropy(logits, targets, reduction="sum")

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.softmax(dim=-1)

    def thresholds(self, probabilities: Vectors) -> Vectors:
        return np.zeros(probabilities.shape[1], dtype=np.float32)

    def decide(self, probabilities: Vectors, thresholds: Vectors) -> NDArray[np.bool_]:
        return probabilities.argmax(axis=1)[:, None] == np.arange(len(thresholds))

    def doubt(self, probabilities: Vectors, *, power: float) -> Vectors:
        return uncertainty.doubt_between_classes(probabilities, power=power)

    def lifted(self, probabilities: Vectors, lifts: Vectors | float) -> Vectors:
        best = probabilities.argmax(axis=1)[:, None] == np.arange(
            probabilities.shape[1]
        )
        gains = (best * probabilities * (lifts - 1)).astype(np.float32)
        return (probabilities + gains) / (1 + gains.sum(axis=1, keepdims=True))


class SeveralLabels:
    exclusive = False

    def line(self, classes: int) -> tuple[float, float]:
        return 12.0, -5.0

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        return F.binary_cross_entropy_with_logits(logits, targets, reduction="sum")

    def probabilities(self, logits: Tensor) -> Tensor:
        return torch.sigmoid(logits)

    def thresholds(self, probabilities: Vectors) -> Vectors:
        """Half of the best F1 that each label can expect, which maximises it.

        Lipton et al. 2014, "Thresholding Classifiers to Maximize F1 Score".
        """
        ranked = -np.sort(-probabilities, axis=0)
        taken = np.arange(1, len(ranked) + 1)[:, None]
        best_f1 = (2 * ranked.cumsum(axis=0) / (taken + ranked.sum(axis=0))).max(axis=0)
        return np.maximum(best_f1 / 2, 0.2).astype(np.float32)

    def decide(self, probabilities: Vectors, thresholds: Vectors) -> NDArray[np.bool_]:
        return probabilities >= thresholds

    def doubt(self, probabilities: Vectors, *, power: float) -> Vectors:
        return uncertainty.doubt_about_each_label(probabilities, power=power)

    def lifted(self, probabilities: Vectors, lifts: Vectors | float) -> Vectors:
        return with_odds_times(probabilities, lifts)


OUTCOMES: dict[Task, Outcome] = {"classify": OneLabel(), "multilabel": SeveralLabels()}
