"""The combined model: the example kernel, the relation module and the class vectors."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from modeling.classifiers import names
from modeling.classifiers.arrays import blocks, evenness
from modeling.classifiers.class_vectors import (
    ClassVectors,
    Unlabelled,
    train_class_vectors,
)
from modeling.classifiers.kernel import Kernel, Regression, regress
from modeling.classifiers.outcomes import Outcome
from modeling.classifiers.relation import Relation, train_relation
from modeling.classifiers.settings import Settings
from modeling.classifiers.space import Points, Survey
from modeling.types import Rows, Vectors

SAMPLE = 4096
# The unlabelled terms pull classes to one size. They count fully on a pool that is as
# even as the second of these, and not at all below the first.
EVENNESS = (0.65, 0.85)
LEAST_TRUST = 0.1


class Lesson(NamedTuple):
    """What the annotators have given, as arrays."""

    examples: Points
    targets: Vectors  # (examples, classes), 1 or 0
    names: Points
    named: Rows  # (names,), the class of each


@dataclass(frozen=True)
class Head:
    outcome: Outcome
    known: NDArray[np.bool_]  # (classes,): which have an example or a trusted name
    regression: Regression
    relation: Relation
    balance: float
    thresholds: Vectors
    class_vectors: ClassVectors | None = None
    class_vector_share: float = 0.0
    scale: float = 0.0

    def probabilities(self, points: Points) -> Vectors:
        """Return (items, classes)."""
        return np.vstack([self._of_block(points[rows]) for rows in blocks(len(points))])

    def _of_block(self, points: Points) -> Vectors:
        scores = torch.from_numpy(self.regression.scores(points))
        probabilities = self.outcome.probabilities(
            self.relation(scores, None, self.balance)
        ).numpy()
        if self.class_vectors:
            logits = self.class_vectors.logits(
                torch.from_numpy(points.smooth), self.scale
            )
            known = probabilities[:, self.known]
            theirs = logits.softmax(dim=-1).numpy() * known.sum(axis=1, keepdims=True)
            probabilities[:, self.known] += self.class_vector_share * (theirs - known)
        return probabilities


def fit_head(
    outcome: Outcome,
    lesson: Lesson,
    survey: Survey,
    unlabelled: Callable[[], Unlabelled],
    settings: Settings,
    *,
    seed: int,
) -> Head | None:
    """Return None unless there is something to tell apart."""
    rng, generator = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
    kernel = Kernel(survey.word_share, settings.sharpness, settings.constant)
    examples, targets, trust = _with_names(lesson, kernel)
    known = targets.any(axis=0)
    if known.sum() < (2 if outcome.exclusive else 1):
        return None

    answered = len(lesson.targets)
    noise = np.r_[
        np.full(answered, settings.example_noise), settings.name_noise / trust**2
    ]
    regression, left_out = regress(
        kernel, examples, targets, noise.astype(np.float32), rng
    )
    relation = train_relation(
        torch.from_numpy(left_out[:answered]),
        torch.from_numpy(lesson.targets),
        torch.tensor(outcome.line),
        outcome.loss,
        settings,
        generator,
    )
    head = Head(
        outcome, known, regression, relation, settings.balance, np.zeros(0, np.float32)
    )
    on_sample = head.probabilities(
        survey.points[rng.permutation(survey.anchors)[:SAMPLE]]
    )
    head = replace(head, thresholds=outcome.thresholds(on_sample))

    sizes = np.bincount(on_sample[:, known].argmax(axis=1), minlength=known.sum()) + 1.0
    even = float(np.interp(evenness(sizes), EVENNESS, (0, 1)))
    share = settings.class_vector_share * even
    if not (share and outcome.exclusive and survey.neighbours.size):
        return head
    prior = sizes ** (1 - even)
    memberships = targets[:, known] * np.r_[np.ones(answered), trust][:, None]
    class_vectors = train_class_vectors(
        torch.from_numpy(examples.smooth),
        torch.from_numpy(memberships).float(),
        unlabelled(),
        torch.from_numpy(prior / prior.sum()).float(),
        settings,
        generator,
    )
    return replace(
        head,
        class_vectors=class_vectors,
        class_vector_share=share,
        scale=settings.scale,
    )


def _with_names(lesson: Lesson, kernel: Kernel) -> tuple[Points, Vectors, Vectors]:
    """Add the names that the answers bear out as examples, and say how far they do."""
    trust = names.trust(
        kernel(lesson.examples, lesson.names), lesson.targets[:, lesson.named]
    )
    trusted = np.flatnonzero(trust >= LEAST_TRUST)
    own_class = lesson.named[trusted, None] == np.arange(lesson.targets.shape[1])
    return (
        lesson.examples + lesson.names[trusted],
        np.vstack([lesson.targets, own_class]),
        trust[trusted],
    )
