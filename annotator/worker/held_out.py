"""The passages that score a model, and what each model said of them."""

from dataclasses import dataclass
from itertools import starmap
from typing import Any

from django.db.models import QuerySet

from annotator.formats.export import batched
from annotator.models import HeldOutPredictions, ModelVersion, Passage, Project
from annotator.services import reserve
from annotator.services.finals import final_marks
from annotator.services.methods import predicts_slowly
from annotator.services.testsets import passages_of_test_set
from annotator.worker.versions import open_model
from annotator.worker.workspace import Workspace
from modeling.learners import needs_vectors
from modeling.scoring.tally import Tally
from modeling.types import Guess, Mark, Pool, Prediction

# Reserved passages are predicted before they are answered. That narrows the interval,
# and spares opening every old model again for each new answer.
AHEAD, AHEAD_IF_COSTLY = 1000, 20
# The most that a round may predict. Beyond that, scoring is a slow job.
QUICK, QUICK_IF_COSTLY = 4000, 250
FAINT = 0.01


class TooSlow(Exception):
    """This would hold up the next round."""


@dataclass(frozen=True)
class Sample:
    truth: dict[int, list[Mark]]  # By passage id.
    upcoming: list[int]
    documents: dict[int, int]

    @classmethod
    def of(cls, answered: QuerySet[Passage], upcoming: QuerySet[Passage]) -> "Sample":
        truth = final_marks(answered)
        documents = dict(answered.values_list("pk", "item__draw"))
        ahead = dict(upcoming.values_list("pk", "item__draw")[:AHEAD])
        # An answer may be given or taken back between these queries.
        truth = {pk: truth[pk] for pk in documents if pk in truth}
        return cls(truth, [pk for pk in ahead if pk not in truth], documents | ahead)

    def tally(self, predictions: dict[int, Prediction], labels: list[int]) -> Tally:
        ids = [*self.truth, *(pk for pk in self.upcoming if pk in predictions)]
        return Tally.of(
            list(self.truth.values()),
            [predictions[pk] for pk in ids],
            [self.documents[pk] for pk in ids],
            labels,
        )


class HeldOut:
    """Today's samples. `scoring` is the imported test set if any, else `reserved`."""

    def __init__(self, project: Project, workspace: Workspace, *, hurry: bool) -> None:
        self.project, self.hurry, self._workspace = project, hurry, workspace
        self.labels = list(project.labels.values_list("pk", flat=True))
        self.reserved = Sample.of(
            reserve.scoring_passages(project), reserve.upcoming_passages(project)
        )
        test_set = Sample.of(passages_of_test_set(project), Passage.objects.none())
        self.is_test_set = bool(test_set.truth)
        self.scoring = test_set if self.is_test_set else self.reserved
        self.left_out = 0 if self.is_test_set else reserve.count_left_out(project)

    def predictions(
        self, version: ModelVersion, sample: Sample, *, stored_only: bool = False
    ) -> dict[int, Prediction]:
        """For all of the sample's answers, and for some of its upcoming passages."""
        kept = HeldOutPredictions.objects.filter(version=version)
        stored = kept.values_list("by_passage", flat=True).first() or {}
        needed = [pk for pk in sample.truth if str(pk) not in stored]
        if needed and stored_only:
            raise TooSlow
        if needed or not (stored or stored_only):
            ahead = [pk for pk in sample.upcoming if str(pk) not in stored]
            stored |= self._predict(version, needed, ahead)
            kept.update_or_create(version=version, defaults={"by_passage": stored})
        labels = version.with_merged({label: label for label in self.labels})
        return {
            pk: _from_json(stored[str(pk)], labels)
            for pk in sample.documents
            if str(pk) in stored
        }

    def _predict(
        self, version: ModelVersion, needed: list[int], ahead: list[int]
    ) -> dict[str, Any]:
        if self.hurry and predicts_slowly(version):
            raise TooSlow
        model = open_model(version)
        found: list[Prediction] = []
        for ids in batched(needed, QUICK):
            pool = pool_for(version, self._workspace, ids)
            most = QUICK_IF_COSTLY if self._is_costly(version, pool) else QUICK
            if self.hurry and len(needed) > most:
                raise TooSlow
            found += model.predict(pool)
        pool = pool_for(version, self._workspace, ahead)
        if self._is_costly(version, pool):
            ahead = ahead[:AHEAD_IF_COSTLY]
        found += model.predict(pool.take(range(len(ahead))))
        return dict(zip(map(str, needed + ahead), map(_to_json, found), strict=True))

    def _is_costly(self, version: ModelVersion, pool: Pool) -> bool:
        must_encode = bool(version.encoder) and pool.vectors is None
        is_slow = predicts_slowly(version) or not needs_vectors(self.project.task)
        return must_encode or is_slow


def pool_for(version: ModelVersion, workspace: Workspace, ids: list[int]) -> Pool:
    """The stored vectors suit only the models of the encoder that is in use."""
    pool = workspace.others(ids)
    return pool if version.encoder == workspace.encoder else Pool(pool.passages)


def _to_json(prediction: Prediction) -> list[Any]:
    return [
        [*mark, round(confidence, 4), mark in prediction.marks]
        for mark, confidence in prediction.guesses
        if confidence >= FAINT or mark in prediction.marks
    ]


def _from_json(rows: list[Any], labels: dict[int, int]) -> Prediction:
    """`labels` says what each label has become. Those that are gone are left out."""
    chances: dict[Mark, float] = {}
    given: dict[Mark, None] = {}
    for label, start, end, confidence, was_given in rows:
        if label in labels:
            mark = Mark(labels[label], start, end)
            chances.setdefault(mark, confidence)  # The best guesses come first.
            if was_given:
                given[mark] = None
    return Prediction(tuple(given), tuple(starmap(Guess, chances.items())))
