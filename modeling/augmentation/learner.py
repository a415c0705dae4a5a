"""Make any learner train on augmented copies of the answers too."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import compress

import numpy as np

from modeling.augmentation.assembly import FILTERED, make_augmenter
from modeling.augmentation.catalog import AUGMENTATIONS
from modeling.augmentation.examples import Example
from modeling.augmentation.extras import Extras, LearnerOfExtras
from modeling.augmentation.supply import Supply
from modeling.augmentation.top_up import plan_copies
from modeling.classifiers.learner import ClassLearner
from modeling.encoders.sentences import load_encoder
from modeling.methods import Method
from modeling.types import (
    Answers,
    LabelText,
    Model,
    Pool,
    Progress,
    Task,
    Vectors,
    ignore_progress,
    with_known_labels,
)

MOST_INTERPOLATED = 1000


class AugmentedLearner:
    def __init__(
        self,
        learner: LearnerOfExtras,
        task: Task,
        pool: Pool,
        *,
        encoder: str | None,
        method: Method,
    ) -> None:
        self.learner, self.choose = learner, learner.choose
        self.task, self.pool, self.encoder = task, pool, encoder
        keys = method.augmentation
        self.interpolations = [k for k in keys if AUGMENTATIONS[k].acts_on != "text"]
        texts = pool.texts
        self.supplies = {
            key: Supply(
                key,
                pool.passages,
                partial(
                    make_augmenter, key, task, texts, encoder=encoder, method=method
                ),
                share=1 / len(keys),
            )
            for key in keys
            if key not in self.interpolations
        }
        self._vectors: dict[str, Vectors] = {}

    def fit(
        self,
        labels: Sequence[LabelText],
        answers: Answers,
        *,
        seed: int,
        progress: Progress = ignore_progress,
    ) -> Model | None:
        stages = len(self.supplies) + 1
        extras = self.extras(labels, answers, seed=seed, progress=progress)
        return self.learner.fit(
            labels,
            answers,
            seed=seed,
            progress=_stage(progress, stages - 1, stages),
            extras=extras,
        )

    def extras(
        self,
        labels: Sequence[LabelText],
        answers: Answers,
        *,
        seed: int,
        progress: Progress = ignore_progress,
    ) -> Extras:
        answers = with_known_labels(answers, labels)
        plan, rng = plan_copies(answers), np.random.default_rng(seed)
        made: dict[Example, None] = {}
        doubtful: set[Example] = set()
        for place, (key, supply) in enumerate(self.supplies.items()):
            report = _stage(progress, place, len(self.supplies) + 1)
            examples = supply.examples(plan, labels, answers, rng, report)
            made |= dict.fromkeys(examples)
            doubtful.update(examples if key in FILTERED else ())
        examples = list(made)
        pool = self._pool_of(examples)
        if doubtful:
            judge = self._judge.fit(labels, answers, seed=seed)
            fits = agrees_with(judge, pool, examples)
            kept = [fit or e not in doubtful for e, fit in zip(made, fits, strict=True)]
            pool = pool.take(np.flatnonzero(kept))
            examples = list(compress(examples, kept))
        rows = np.array([row for row, _ in plan[:MOST_INTERPOLATED]], dtype=np.intp)
        return Extras(
            pool,
            {row: example.marks for row, example in enumerate(examples)},
            dict.fromkeys(self.interpolations if len(rows) else (), rows),
        )

    @cached_property
    def _judge(self) -> ClassLearner:
        if isinstance(self.learner, ClassLearner):
            return self.learner
        return ClassLearner(self.task, self.pool, encoder=self.encoder)

    def _pool_of(self, examples: list[Example]) -> Pool:
        """With vectors if the project's pool has them. Each text is encoded once."""
        passages = [example.passage for example in examples]
        if self.pool.vectors is None or not (examples and self.encoder):
            return Pool(passages)
        texts = [example.text for example in examples]
        new = [text for text in texts if text not in self._vectors]
        vectors = load_encoder(self.encoder).encode(new)
        known = self._vectors | dict(zip(new, vectors, strict=True))
        self._vectors = {text: known[text] for text in texts}
        return Pool(passages, np.stack([known[text] for text in texts]))


def agrees_with(
    judge: Model | None, pool: Pool, examples: Sequence[Example]
) -> list[bool]:
    """`pool` holds the examples' texts."""
    if judge is None:
        return [False] * len(examples)
    return [
        set(prediction.marks) == set(example.marks)
        for prediction, example in zip(judge.predict(pool), examples, strict=True)
    ]


def _stage(progress: Progress, stage: int, stages: int) -> Progress:
    return lambda done, total: progress(
        100 * stage + 100 * done // max(1, total), 100 * stages
    )
