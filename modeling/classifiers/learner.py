"""Learn to classify one pool, and choose what to ask about it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import torch
from scipy.sparse import csr_array

from modeling.augmentation.blending import blend, draw_recipes
from modeling.augmentation.extras import NO_EXTRAS, Extras
from modeling.augmentation.perturbation import perturb
from modeling.classifiers.class_vectors import Unlabelled, inputs_of
from modeling.classifiers.head import Head, Lesson, fit_head
from modeling.classifiers.lexicon import Lexicon, count_pairs
from modeling.classifiers.model import Classifier, encode, vectors_of
from modeling.classifiers.names import wordings
from modeling.classifiers.outcomes import OUTCOMES
from modeling.classifiers.profiles import Profiles, phrases_of
from modeling.classifiers.settings import DEFAULTS, Settings
from modeling.classifiers.space import Points
from modeling.classifiers.survey import Survey, survey_pool
from modeling.passages import count_words
from modeling.selection.coverage import cover, shortlist_of
from modeling.selection.uncertainty import satiety
from modeling.types import (
    Answers,
    LabelText,
    Model,
    Pool,
    Progress,
    Rows,
    Task,
    Vectors,
    ignore_progress,
)

# A round scores a sample of a larger pool; over the rounds, every item has its turn.
MOST_SCORED = 30_000
# Perturbed texts are encoded once, and this many words take about half a second.
VIEW_WORDS = 5000
WORDS_A_VIEW = 50


class ClassLearner:
    def __init__(
        self,
        task: Task,
        pool: Pool,
        *,
        encoder: str | None,
        settings: Settings = DEFAULTS,
    ) -> None:
        self.task = task
        self.pool = pool
        self.encoder = encoder
        self.settings = settings
        self.outcome = OUTCOMES[task]
        self.texts = pool.texts
        self._placed_names: tuple[list[str], Points] | None = None

    @cached_property
    def vectors(self) -> Vectors | None:
        return vectors_of(self.pool, self.encoder)

    @cached_property
    def survey(self) -> Survey:
        return survey_pool(self.texts, self.vectors)

    def fit(
        self,
        labels: Sequence[LabelText],
        answers: Answers,
        *,
        seed: int,
        progress: Progress = ignore_progress,
        extras: Extras = NO_EXTRAS,
    ) -> Classifier | None:
        if not (self.texts and labels):
            return None
        progress(0, 2)
        rows, targets = self.targets(labels, answers)
        more = list(self._place_extras(extras, labels, rows, targets, seed))
        lesson = Lesson(self.survey.points[rows], targets, *self._names(labels), more)
        progress(1, 2)
        head = fit_head(
            self.outcome,
            lesson,
            self.survey,
            lambda: self._unlabelled,
            self.settings,
            seed=seed,
        )
        progress(2, 2)
        if head is None:
            return None
        profiles = self._profiles(head, rows, targets)
        return Classifier(
            self.task, self.encoder, list(labels), self.survey.space, head, profiles
        )

    def choose(
        self,
        model: Model | None,
        answers: Answers,
        candidates: Rows,
        *,
        count: int,
        seed: int,
    ) -> Rows:
        if not (count and len(candidates)):
            return np.zeros(0, dtype=np.intp)
        rng = np.random.default_rng([seed, len(answers)])
        candidates = rng.permutation(candidates)[: max(MOST_SCORED, count)]
        points = self.survey.points
        doubt, exploration = np.ones(len(candidates), dtype=np.float32), 1.0
        if isinstance(model, Classifier) and model.space is self.survey.space:
            probabilities = model.head.probabilities(points[candidates])
            doubt = self.outcome.doubt(probabilities, power=self.settings.rarity)
            answered = model.head.relation.counts.numpy()
            doubt /= satiety(probabilities, answered) ** self.settings.satiety
            exploration = min(1.0, self.settings.exploration * model.head.undiscovered)
        shortlist, worth = shortlist_of(doubt, exploration, at_least=count, rng=rng)
        rows = candidates[shortlist]
        # Smoothing shows the clusters, but hides the borders between them.
        listed, labelled = (
            points[each].smoothed_by(exploration / 2)
            for each in (rows, np.array(list(answers), dtype=np.intp))
        )
        return rows[cover(listed, worth, labelled, exploration, count=count)]

    def targets(
        self, labels: Sequence[LabelText], answers: Answers
    ) -> tuple[Rows, Vectors]:
        """Return the answered rows, and (rows, classes) of 1 or 0."""
        columns = {label.id: column for column, label in enumerate(labels)}
        rows = np.array(sorted(answers), dtype=np.intp)
        targets = np.zeros((len(rows), len(labels)), dtype=np.float32)
        for target, row in zip(targets, rows.tolist(), strict=True):
            target[[columns[m.label] for m in answers[row] if m.label in columns]] = 1
        if not self.outcome.exclusive:
            return rows, targets
        empty = np.array([not answers[row] for row in rows.tolist()], dtype=bool)
        if empty.any():
            targets = np.column_stack([targets, empty])
        # An answer whose label has since been deleted says nothing.
        usable = targets.any(axis=1)
        return rows[usable], targets[usable]

    def extra_targets(
        self, labels: Sequence[LabelText], extras: Extras, *, classes: int
    ) -> Vectors:
        """The answers may have a class, "none applies", that the extras lack."""
        _, targets = self.targets(labels, extras.answers)
        return np.pad(targets, [(0, 0), (0, classes - targets.shape[1])])

    def _place_extras(
        self,
        extras: Extras,
        labels: Sequence[LabelText],
        rows: Rows,
        targets: Vectors,
        seed: int,
    ) -> Iterator[tuple[Points, Vectors]]:
        if texts := extras.pool.texts:
            points = self.survey.space.place(
                texts, vectors_of(extras.pool, self.encoder)
            )
            yield points, self.extra_targets(labels, extras, classes=targets.shape[1])
        for key, chosen in extras.interpolated.items():
            recipes, mixed = draw_recipes(key, targets[rows.searchsorted(chosen)], seed)
            yield blend(recipes, self.survey.points[chosen]), mixed

    def _names(self, labels: Sequence[LabelText]) -> tuple[Points, Rows]:
        worded = wordings(labels)
        named = np.flatnonzero([bool(words) for words in worded])
        texts = [worded[column] for column in named]
        if self._placed_names is None or self._placed_names[0] != texts:
            placed = self.survey.space.place_names(texts, encode(texts, self.encoder))
            self._placed_names = texts, placed
        points = self._placed_names[1]
        if self.encoder:
            return points, named
        # Without an encoder, a name says nothing unless the pool has its words.
        in_pool = np.flatnonzero(np.diff(points.words.indptr))
        return points[in_pool], named[in_pool]

    def _profiles(self, head: Head, rows: Rows, targets: Vectors) -> Profiles | None:
        """Like the class vectors, they help only on a pool of even, clear clusters."""
        if not (weight := self.settings.word_profiles * head.class_vector_share):
            return None
        anchors = self.survey.anchors
        beliefs = head.probabilities(self.survey.points[anchors]) * head.known
        _, answered, places = np.intersect1d(anchors, rows, return_indices=True)
        beliefs[answered] = targets[places]
        return Profiles.fit(*self._phrases, beliefs, weight)

    @cached_property
    def _phrases(self) -> tuple[Lexicon, csr_array]:
        anchors = self.survey.anchors
        lexicon = Lexicon.fit(pairs := count_pairs([self.texts[n] for n in anchors]))
        return lexicon, phrases_of(self.survey.points.words[anchors], pairs, lexicon)

    @cached_property
    def _unlabelled(self) -> Unlabelled:
        rng = np.random.default_rng(0)
        rows, views, words = [], [], 0
        for row in rng.permutation(self.survey.anchors).tolist():
            rows.append(row)
            views.append(perturb(self.texts[row], rng, most_words=WORDS_A_VIEW))
            words += count_words(views[-1]) + 2
            if words >= VIEW_WORDS:
                break
        perturbed = self.survey.space.place(views, encode(views, self.encoder))
        vectors = inputs_of(self.survey.points)
        neighbours = torch.from_numpy(self.survey.neighbours)
        return Unlabelled(vectors, neighbours, vectors[rows], inputs_of(perturbed))
