"""A comparison's texts and answers, and the training of a contender on them."""

from typing import Any

from annotator.models import Comparison, Passage, Project, Side
from annotator.services.caching import Latest
from annotator.services.comparisons import why_not_yet
from annotator.services.contenders import Contender
from annotator.services.errors import Refused
from annotator.services.finals import final_marks, training_passages
from annotator.services.labels import label_texts
from annotator.services.methods import with_options
from annotator.worker.answered import encoded_pool
from annotator.worker.methods import learner_for
from annotator.worker.passages import passages_with
from modeling.comparison.folds import TooAlike, make_folds
from modeling.types import LabelText, Learner, Mark, Pool, Progress

MOST_ANSWERS = 3000
MOST_PASSAGES = 8000

# The slow queue may be given back after each fit, and the next must not start afresh.
_kept: Latest["Trials"] = Latest(owners=2)


def draw_sample(project: Project) -> dict[str, Any]:
    """Labelling goes on meanwhile, so every fit works from this one copy."""
    if cause := why_not_yet(project):
        raise Refused(cause)
    answered = training_passages(project).order_by("draw", "pk")
    first = list(answered.values_list("pk", flat=True)[:MOST_ANSWERS])
    answers = dict(sorted(final_marks(answered.filter(pk__in=first)).items()))
    pool = Passage.objects.published().filter(project=project, side=Side.POOL)
    others = pool.order_by("draw", "pk").values_list("pk", flat=True)[:MOST_PASSAGES]
    return {
        "ids": list(dict.fromkeys([*answers, *others]))[:MOST_PASSAGES],
        "answers": list(answers.values()),
        "labels": label_texts(project),
    }


def trials_of(comparison: Comparison) -> "Trials":
    sample = comparison.sample or {}
    usable = comparison.project.passages.filter(pk__in=sample["ids"], side=Side.POOL)
    if usable.count() < len(sample["ids"]):
        raise Refused("Some of its texts have left the pool. Start a new comparison.")
    project = comparison.project
    # An id alone may name another comparison, once a backup has been restored.
    stamp = (comparison.pk, comparison.created_at, project.method_options, sample)
    return _kept.get(project.pk, stamp, lambda: Trials(project, sample))


def forget_trials(project: Project) -> None:
    _kept.forget(project.pk)


class Trials:
    def __init__(self, project: Project, sample: dict[str, Any]) -> None:
        self._project = project
        self._labels = [LabelText(*label) for label in sample["labels"]]
        self.answers = [[Mark(*mark) for mark in marks] for marks in sample["answers"]]
        found = passages_with(sample["ids"])
        self._passages = {pk: found[pk] for pk in sample["ids"]}
        try:
            self.folds = make_folds(list(self._passages.values()), len(self.answers))
        except TooAlike as error:
            raise Refused(str(error)) from None
        self._pools: dict[str, Pool] = {}
        self._learners: dict[tuple[Contender, int], Learner] = {}

    def encode(self, encoder: str, progress: Progress) -> None:
        """Call before `predict`, whose time is the contender's cost."""
        if encoder not in self._pools:
            pool = encoded_pool(self._project, encoder, self._passages, progress)
            self._pools[encoder] = pool

    def predict(
        self, contender: Contender, number: int, share: float, progress: Progress
    ) -> list[tuple[Mark, ...]]:
        """Train on a share of the other folds, and predict the fold of this number."""
        fold, pool = self.folds[number], self._pools[contender.encoder]
        if (key := (contender, number)) not in self._learners:
            method = with_options(self._project, contender.parts)
            learner = learner_for(
                self._project.task, pool.take(fold.pool), contender.encoder, method
            )
            self._learners = {key: learner}
        rows = fold.pool[: fold.count_at(share)]
        answers = {place: self.answers[row] for place, row in enumerate(rows)}
        model = self._learners[key].fit(
            self._labels, answers, seed=number, progress=progress
        )
        if model is None:
            return [()] * len(fold.held_out)
        return [each.marks for each in model.predict(pool.take(fold.held_out))]
