"""Try augmentations on half of the answers, judged by a model of the other half.

Affinity and diversity are after Gontijo-Lopes et al. 2020, arXiv:2002.08973.
"""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from modeling.augmentation.assembly import FILTERED, characters_used, make_augmenter
from modeling.augmentation.augmenter import Labelled
from modeling.augmentation.blending import blend, draw_recipes
from modeling.augmentation.catalog import AUGMENTATIONS
from modeling.augmentation.examples import Example
from modeling.augmentation.learner import agrees_with
from modeling.classifiers.learner import ClassLearner
from modeling.classifiers.model import Classifier
from modeling.learners import make_learner
from modeling.methods import Method
from modeling.metrics import count_matches, micro_f1
from modeling.types import (
    Answers,
    LabelText,
    Model,
    Pool,
    Prediction,
    Progress,
    Task,
    ignore_progress,
    with_known_labels,
)
from modeling.words import find_tokens

MOST_A_HALF = 500
MOST_UNLABELLED = 2000
TRIED, TRIED_IF_SLOW = 100, 32
SHOWN = 5
CHARACTERS_SHOWN = 400
LEAST_SHARE = 0.01  # A blend with less of other examples counts as unchanged.


class Sample(NamedTuple):
    """An interpolation makes no text, and has a recipe instead."""

    original: Example | None = None
    altered: Example | None = None
    recipe: Sequence[tuple[float, Example]] = ()
    rejected: bool = False  # By the filter, so it would not be trained on.


class Preview(NamedTuple):
    tried: int
    changed: int = 0
    samples: Sequence[Sample] = ()
    diversity: float | None = None
    # The judge's micro-F1 on the originals that were changed, and on the changes.
    before: float | None = None
    after: float | None = None

    @property
    def affinity(self) -> float | None:
        if not self.before or self.after is None:
            return None
        return self.after / self.before


class Previewer:
    def __init__(
        self,
        task: Task,
        pool: Pool,
        labels: Sequence[LabelText],
        answers: Answers,
        *,
        encoder: str | None,
        method: Method,
        seed: int,
    ) -> None:
        answers = with_known_labels(answers, labels)
        self.task, self.pool, self.labels, self.answers = task, pool, labels, answers
        self.encoder, self.method, self.seed = encoder, method, seed
        self.texts = pool.texts
        rng = np.random.default_rng(seed)
        rows = rng.permutation(sorted(answers))[: 2 * MOST_A_HALF].tolist()
        rows.sort(key=lambda row: sorted({mark.label for mark in answers[row]}))
        self.held_out: list[int] = rng.permutation(rows[1::2]).tolist()
        unanswered = np.setdiff1d(np.arange(len(self.texts)), list(answers))
        others = [*rows[::2], *rng.permutation(unanswered)[:MOST_UNLABELLED].tolist()]
        # The learner studies unlabelled text too, so its pool lacks even their copies.
        hidden = {self.texts[row] for row in self.held_out}
        self.judges_rows = [row for row in others if self.texts[row] not in hidden]
        self.judge: Model | None = None

    def train_judge(self, progress: Progress = ignore_progress) -> None:
        rows = self.judges_rows
        taught = {n: self.answers[r] for n, r in enumerate(rows) if r in self.answers}
        learner = make_learner(self.task, self.pool.take(rows), encoder=self.encoder)
        self.judge = learner.fit(self.labels, taught, seed=self.seed, progress=progress)

    def preview(self, key: str, progress: Progress = ignore_progress) -> Preview:
        """Raises `AugmentationUnavailable`, with the cause."""
        examples = [
            Example.of(self.pool.passages[row], self.answers[row])
            for row in self.held_out
        ]
        if AUGMENTATIONS[key].acts_on == "embeddings":
            return self._of_embeddings(key, examples)
        openings = [example.opening(characters_used(key)) for example in examples]
        return self._of_texts(key, openings, progress)

    def _of_texts(self, key: str, held: list[Example], progress: Progress) -> Preview:
        originals = sorted(held, key=lambda example: not example.marks)
        del originals[TRIED_IF_SLOW if AUGMENTATIONS[key].slow else TRIED :]
        augmenter = make_augmenter(
            key, self.task, self.texts, encoder=self.encoder, method=self.method
        )
        rng = np.random.default_rng(self.seed)
        variants = augmenter(originals, Labelled(self.labels, held), rng)
        real = {example.text.strip() for example in held}
        pairs = []
        for done, (old, (new, _)) in enumerate(zip(originals, variants, strict=True)):
            progress(done + 1, len(originals))
            if new.is_new(real):
                pairs.append((old, new))
        if not pairs:
            return Preview(len(originals))
        olds, news = zip(*pairs, strict=True)
        kept = [True] * len(news)
        if key in FILTERED:
            kept = agrees_with(self.judge, _pool_of(news), news)
        return Preview(
            len(originals),
            len(pairs),
            [
                Sample(old, new, rejected=not fits)
                for (old, new), fits in zip(pairs[:SHOWN], kept, strict=False)
            ],
            fmean(novelty(old.text, new.text) for old, new in pairs),
            self._score(olds),
            self._score(news),
        )

    def _of_embeddings(self, key: str, examples: list[Example]) -> Preview:
        judge, held = self.judge, self.pool.take(self.held_out)
        if not isinstance(judge, Classifier):
            return Preview(len(examples))
        learner = ClassLearner(self.task, held, encoder=self.encoder)
        answers = {row: example.marks for row, example in enumerate(examples)}
        _, targets = learner.targets(self.labels, answers)
        recipes, _ = draw_recipes(key, targets, self.seed)
        points = judge.space.place(learner.texts, learner.vectors)
        moved = blend(recipes, points)
        shares = recipes.toarray()
        change = np.abs(shares - np.eye(len(shares))).max(axis=1)
        rows = np.flatnonzero(change >= LEAST_SHARE)
        if not len(rows):
            return Preview(len(examples))
        olds = [examples[row] for row in rows]
        distance = np.linalg.norm(moved.plain - points.plain, axis=1)[rows].mean()
        apart = np.linalg.norm(np.diff(points.plain, axis=0), axis=1).mean()
        wordless = [""] * len(rows)
        return Preview(
            len(examples),
            len(rows),
            [Sample(recipe=_recipe(shares[row], examples)) for row in rows[:SHOWN]],
            float(distance / max(apart, 1e-6)),
            self._f1(olds, judge.predict_placed(points[rows], wordless)),
            self._f1(olds, judge.predict_placed(moved[rows], wordless)),
        )

    def _score(self, examples: Sequence[Example]) -> float | None:
        if self.judge is None:
            return None
        return self._f1(examples, self.judge.predict(_pool_of(examples)))

    def _f1(self, examples: Sequence[Example], predictions: list[Prediction]) -> float:
        counts = count_matches(
            [example.marks for example in examples],
            [prediction.marks for prediction in predictions],
            [label.id for label in self.labels],
        )
        return float(micro_f1(counts.sum(axis=0)))


def novelty(original: str, altered: str) -> float:
    """The share of the altered text's pairs of tokens that the original lacks."""
    old, new = (
        set(pairwise(["", *(text[a:b].lower() for a, b in find_tokens(text)), ""]))
        for text in (original, altered)
    )
    return len(new - old) / len(new)


def _recipe(
    weights: np.ndarray, examples: list[Example]
) -> list[tuple[float, Example]]:
    return [
        (float(weights[row]), examples[row].opening(CHARACTERS_SHOWN))
        for row in np.argsort(-weights)
        if weights[row]
    ]


def _pool_of(examples: Sequence[Example]) -> Pool:
    return Pool([example.passage for example in examples])
