"""The combined model: the example kernel, the relation module and the class vectors."""

from collections.abc import Callable, Sequence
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
    inputs_of,
    train_class_vectors,
)
from modeling.classifiers.kernel import Kernel, Regression, regress
from modeling.classifiers.kernel_choice import (
    choose_smoothing,
    with_likeliest_word_share,
)
from modeling.classifiers.outcomes import Outcome, with_odds_times
from modeling.classifiers.relation import Relation
from modeling.classifiers.settings import Settings
from modeling.classifiers.space import Points
from modeling.classifiers.survey import Survey
from modeling.selection.uncertainty import chance_of_new_class
from modeling.types import Rows, Vectors

SAMPLE = 4096
# The unlabelled terms pull classes to one size. They count fully on a pool that is as
# even as the second of these, and not at all below the first.
EVENNESS = (0.65, 0.85)
LEAST_TRUST = 0.1
ANSWER_NOISE = 0.08
NAME_NOISE = 0.1
EXTRA_TRUST = 0.5
MOST_LEFT_OUT = 1000
SHARPENING = 0.5
# The first answers are chosen to differ, so they overstate how much is of new classes.
UNKNOWN_CREDIT = 0.3


class Lesson(NamedTuple):
    """What the annotators have given, as arrays."""

    examples: Points
    targets: Vectors  # (examples, classes), 1 or 0
    names: Points
    named: Rows  # (names,), the class of each
    extras: Sequence[tuple[Points, Vectors]] = ()  # Augmented, with their targets.


@dataclass(frozen=True)
class Head:
    outcome: Outcome
    known: NDArray[np.bool_]  # (classes,): which have an example or a trusted name
    regression: Regression
    relation: Relation
    thresholds: Vectors
    undiscovered: float  # The share of the pool that may be of classes not yet known.
    fewest_labels: float  # What an item's probabilities must at least add up to.
    class_vectors: ClassVectors | None = None
    class_vector_share: float = 0.0
    lifts: Vectors | float = 1.0  # (classes,): what the odds shown are multiplied by

    def probabilities(self, points: Points) -> Vectors:
        """Return (items, classes). Classes not yet known share what is left over."""
        return np.vstack([self._of_block(points[rows]) for rows in blocks(len(points))])

    def confidences(self, points: Points) -> Vectors:
        """The probabilities as users see them, in the same order, and 0 if unknown."""
        probabilities = self.probabilities(points)
        if self.class_vectors:
            # The mean of two models is right more often than it says.
            gain = SHARPENING * self.class_vector_share * (1 - self.undiscovered)
            probabilities **= 1 + gain
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        if not self.known.all() and self.outcome.exclusive:
            probabilities *= np.where(self.known, 1, UNKNOWN_CREDIT).astype(np.float32)
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        return self.outcome.lifted(probabilities * self.known, self.lifts)

    def _of_block(self, points: Points) -> Vectors:
        logits = self.relation(torch.from_numpy(self.regression.scores(points)))
        probabilities = self.outcome.probabilities(logits).numpy()
        totals = probabilities.sum(axis=1, keepdims=True) + 1e-9
        probabilities *= np.maximum(1, self.fewest_labels / totals)
        if self.class_vectors:
            logits = self.class_vectors.logits(inputs_of(points))
            ours = probabilities[:, self.known]
            theirs = logits.softmax(dim=-1).numpy() * ours.sum(axis=1, keepdims=True)
            probabilities[:, self.known] += self.class_vector_share * (theirs - ours)
        return probabilities.clip(0, 1)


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
    examples, targets, trust = _with_names(lesson, Kernel(survey.word_share, 1.0))
    known = targets.sum(axis=0) > 0
    if known.sum() < (2 if outcome.exclusive else 1):
        return None

    smoothing = settings.smoothing * choose_smoothing(examples, targets, survey, rng)
    kernel = with_likeliest_word_share(
        Kernel(survey.word_share, smoothing), lesson.examples, lesson.targets, rng
    )
    answered = len(lesson.targets)
    rows = rng.permutation(answered)[:MOST_LEFT_OUT]
    regression, scores = regress(
        kernel, examples, targets, _noise(answered, trust), leave_out=rows, rng=rng
    )
    relation = Relation(torch.from_numpy(lesson.targets.sum(0)), outcome, generator)
    relation.fit(torch.from_numpy(scores), torch.from_numpy(targets[rows]), settings)
    undiscovered = _undiscovered(lesson.targets, trust)
    # Extras join only now: among its own copies, no example is truly left out.
    for points, wanted in lesson.extras:
        examples, targets = examples + points, np.vstack([targets, wanted])
        trust = np.append(trust, np.full(len(points), EXTRA_TRUST, dtype=np.float32))
    if lesson.extras:
        noise = _noise(answered, trust)
        regression, _ = regress(
            kernel, examples, targets, noise, leave_out=rows[:0], rng=rng
        )
    head = Head(
        outcome,
        known,
        regression,
        relation,
        thresholds=np.zeros(0, dtype=np.float32),
        undiscovered=undiscovered,
        fewest_labels=_fewest_labels(lesson.targets),
    )
    sample = head.probabilities(survey.points[rng.permutation(survey.anchors)[:SAMPLE]])
    prior, even = _class_prior(sample[:, known])
    lifts = _lifts(sample, lesson.targets) ** (1 - even)
    thresholds = with_odds_times(outcome.thresholds(sample), lifts)
    head = replace(head, thresholds=thresholds, lifts=lifts)

    share = settings.class_vector_share * even * smoothing
    if not (share and outcome.exclusive):
        return head
    memberships = targets[:, known] * np.r_[np.ones(answered), trust][:, None]
    class_vectors = train_class_vectors(
        inputs_of(examples),
        torch.from_numpy(memberships).float(),
        unlabelled(),
        torch.from_numpy(prior),
        settings,
        generator,
    )
    return replace(head, class_vectors=class_vectors, class_vector_share=share)


def _noise(answered: int, trust: Vectors) -> Vectors:
    noise = np.r_[np.full(answered, ANSWER_NOISE), NAME_NOISE / trust**2]
    return noise.astype(np.float32)


def _class_prior(probabilities: Vectors) -> tuple[Vectors, float]:
    """Estimate the classes' shares of the pool, and how even they are, from 0 to 1.

    Small differences are mostly the model's own errors, so they are evened out.
    """
    answers = probabilities.argmax(axis=1)
    sizes = np.bincount(answers, minlength=probabilities.shape[1]) + 1.0
    even = float(np.interp(evenness(sizes), EVENNESS, (0, 1)))
    prior = sizes ** (1 - even)
    return (prior / prior.sum()).astype(np.float32), even


def _lifts(probabilities: Vectors, targets: Vectors) -> Vectors:
    """How many times commoner each class is in the pool than among the answers.

    Selection seeks out rare classes, which leaves too little confidence in the rest.
    """
    answers, classes = targets.shape
    sizes = np.bincount(probabilities.argmax(axis=1), minlength=classes) + 1
    answered = (targets.sum(axis=0) + 1) / (answers + classes)
    return np.maximum(sizes / sizes.sum() / answered, 1).astype(np.float32)


def _undiscovered(targets: Vectors, trust: Vectors) -> float:
    """A class with a trusted name needs no discovering."""
    unnamed = 1 - trust.sum() / targets.shape[1]
    # As if one more answer had been of a new class.
    sizes = np.r_[targets.sum(axis=0), 1]
    return float(unnamed * chance_of_new_class(sizes, sizes.sum()))


def _fewest_labels(targets: Vectors) -> float:
    """1 while every item has had a label, and 0 once many have had none."""
    labelled = (targets.any(axis=1).sum() + 1) / (len(targets) + 1)
    return float(np.interp(labelled, (0.85, 0.97), (0, 1)))


def _with_names(lesson: Lesson, kernel: Kernel) -> tuple[Points, Vectors, Vectors]:
    """Add the names that the answers bear out as examples, and say how far they do."""
    judges = slice(SAMPLE)
    trust = names.trust(
        kernel(lesson.examples[judges], lesson.names),
        lesson.targets[judges, lesson.named],
    )
    trusted = np.flatnonzero(trust >= LEAST_TRUST)
    own_class = lesson.named[trusted, None] == np.arange(lesson.targets.shape[1])
    return (
        lesson.examples + lesson.names[trusted],
        np.vstack([lesson.targets, own_class]),
        trust[trusted],
    )
