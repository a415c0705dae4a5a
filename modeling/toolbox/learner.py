"""Learn one pool by any method of the toolbox, and choose what to ask about it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from modeling.augmentation.extras import NO_EXTRAS, Extras
from modeling.augmentation.interpolation import INTERPOLATIONS
from modeling.classifiers.learner import ClassLearner
from modeling.classifiers.outcomes import OUTCOMES
from modeling.classifiers.settings import DEFAULTS
from modeling.methods import Method
from modeling.selection.coverage import cover, shortlist_of
from modeling.selection.uncertainty import chance_of_new_class
from modeling.toolbox.designs import DESIGNS, TERMS
from modeling.toolbox.model import ToolboxModel, probabilities_of
from modeling.toolbox.regression import fit_regression
from modeling.toolbox.shelf import Shelf
from modeling.toolbox.steps import Term
from modeling.toolbox.training import Lesson, Training
from modeling.types import (
    Answers,
    LabelText,
    Model,
    Pool,
    Progress,
    Rows,
    Task,
    ignore_progress,
)


class ToolboxLearner:
    def __init__(
        self, task: Task, pool: Pool, *, encoder: str | None, method: Method
    ) -> None:
        self.task, self.pool, self.encoder, self.method = task, pool, encoder, method
        self.design, self.outcome = DESIGNS[method.model], OUTCOMES[task]
        # Until there is a model, the default learner spreads the questions.
        self._default = ClassLearner(
            task, pool, encoder=None if pool.vectors is None else encoder
        )

    @cached_property
    def shelf(self) -> Shelf:
        reader = self.design.reader.fit(self.pool, self.encoder or "", self.method)
        return Shelf(self.pool, reader, most=self.design.most_read)

    @cached_property
    def terms(self) -> list[Term]:
        return [TERMS[key](self.shelf, self.method) for key in self.method.unlabelled]

    def fit(
        self,
        labels: Sequence[LabelText],
        answers: Answers,
        *,
        seed: int,
        progress: Progress = ignore_progress,
        extras: Extras = NO_EXTRAS,
    ) -> ToolboxModel | None:
        rows, targets = self._default.targets(labels, answers)
        known = targets.sum(axis=0) > 0
        if known.sum() < (2 if self.outcome.exclusive else 1):
            return None
        progress(0, 1)
        shelf = self.shelf
        more = self._default.extra_targets(labels, extras, classes=len(known))
        lesson = Lesson(
            shelf.read(rows) + (shelf.reader.read(extras.pool) if len(more) else []),
            np.vstack([targets, more])[:, known],
            shelf,
            self.terms,
            [INTERPOLATIONS[key] for key in extras.interpolated],
        )
        network = self.design.network(shelf.reader, self.task, int(known.sum()), seed)
        network.centre_on(shelf.probe)
        if self.design.schedule:
            Training(network, lesson, self.design.schedule, seed=seed).run(progress)
        else:
            fit_regression(network, lesson)
            progress(1, 1)
        network.zero_grad()
        on_pool = probabilities_of(network, self.task, network.embed_whole(shelf.probe))
        return ToolboxModel(
            self.task,
            self.method.model,
            list(compress(labels, known)),
            shelf.reader,
            network,
            self.outcome.thresholds(on_pool),
            own_encoder=bool(self.method.bert_model),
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
        if not (isinstance(model, ToolboxModel) and count and len(candidates)):
            return self._default.choose(
                None, answers, candidates, count=count, seed=seed
            )
        rng = np.random.default_rng([seed, len(answers)])
        rows = self.shelf.first_of(candidates, at_least=count)
        answered = np.array(list(answers), dtype=np.intp)
        embeddings = model.network.embed_whole(self.shelf.read(np.r_[rows, answered]))
        probabilities = probabilities_of(model.network, self.task, embeddings)
        doubt = self.outcome.doubt(probabilities[: len(rows)], power=DEFAULTS.rarity)
        exploration = min(1.0, DEFAULTS.exploration * _undiscovered(answers))
        shortlist, worth = shortlist_of(doubt, exploration, at_least=count, rng=rng)
        points, labelled = np.split(embeddings.cpu().numpy(), [len(rows)])
        chosen = cover(points[shortlist], worth, labelled, exploration, count=count)
        return rows[shortlist[chosen]]


def _undiscovered(answers: Answers) -> float:
    labels = [mark.label for marks in answers.values() for mark in marks]
    _, counts = np.unique(labels, return_counts=True)
    return float(chance_of_new_class(counts, len(answers)))
