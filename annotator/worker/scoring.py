"""Scoring the model in use, and the earlier ones of the curve, on today's answers."""

import logging
from collections import Counter
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from annotator.models import ModelVersion, Project, Scorecard
from annotator.services import reserve
from annotator.services.curves import curve_versions
from annotator.services.finals import training_passages
from annotator.services.jobs import request_job
from annotator.services.targets import metric_to_watch
from annotator.services.versions import current_version
from annotator.worker import scorecards
from annotator.worker.held_out import HeldOut, TooSlow
from annotator.worker.runs import Run, Superseded
from annotator.worker.versions import DamagedModel
from annotator.worker.workspace import Workspace, workspace_of
from modeling.errors import EncoderUnavailable
from modeling.scoring.forecast import fit_trend
from modeling.scoring.intervals import Estimate, draw_scores, plain_scores
from modeling.scoring.resampling import Draws
from modeling.scoring.tally import Tally

logger = logging.getLogger(__name__)

QUICK_CURVE = 12_000  # About a second. A label costs as much as two answers.


def score_after_round(run: Run, workspace: Workspace) -> None:
    """What is slow or fails here is left to a job of its own, which shows the cause."""
    try:
        Scorer(run, workspace, hurry=True).score()
    except Superseded:
        raise
    except Exception as error:
        if not isinstance(error, TooSlow):
            logger.warning("Scoring failed after a round", exc_info=error)
        request_job(run.project, "score")


def score_slowly(run: Run) -> None:
    Scorer(run, workspace_of(run.project), hurry=False).score()


class Scorer:
    def __init__(self, run: Run, workspace: Workspace, *, hurry: bool) -> None:
        self.run, self.project = run, run.project
        self.held_out = HeldOut(self.project, workspace, hurry=hurry)
        self.card = Scorecard.objects.filter(project=self.project)
        self.trained = _training_examples(self.project)

    def score(self) -> None:
        version = current_version(self.project)
        if version and not (version.saw_test_texts and self.held_out.is_test_set):
            self._score_in_use(version)
            self._score_curve()

    def _score_in_use(self, version: ModelVersion) -> None:
        self.run.step("Scoring")
        held_out, sample = self.held_out, self.held_out.scoring
        predictions = held_out.predictions(version, sample)
        tally = sample.tally(predictions, held_out.labels)
        scores = _estimates(self._draw(tally))
        outcomes = scorecards.outcomes(sample, predictions)
        fields = {
            "version": version,
            "outcomes": outcomes,
            "labels": scorecards.label_rows(
                held_out.labels, tally, outcomes, self.trained
            ),
            "certainties": scorecards.certainties(
                held_out.reserved, held_out.predictions(version, held_out.reserved)
            ),
        }
        with transaction.atomic():
            self.run.fence()
            self._record(version, tally, scores)
            in_use = current_version(self.project)
            # A round may have scored a newer model while a slow job scored this one.
            if in_use == version or not self.card.filter(version=in_use).exists():
                self.card.update_or_create(project=self.project, defaults=fields)
                watched = scores.get(metric_to_watch(self.project))
                reserve.pace(self.project, watched, has_test_set=held_out.is_test_set)

    def _score_curve(self) -> None:
        """All the points change together, so that they stay comparable."""
        held_out, sample = self.held_out, self.held_out.scoring
        versions = curve_versions(self.project)
        work = len(versions) * (len(sample.truth) + 2 * len(held_out.labels))
        if held_out.hurry and work > QUICK_CURVE:
            raise TooSlow
        progress = self.run.step("Scoring earlier models")
        scored: list[tuple[ModelVersion, dict[str, Draws]]] = []
        for done, version in enumerate(versions):
            progress(done, len(versions))
            stored_only = held_out.hurry and version != versions[-1]
            try:
                predictions = held_out.predictions(
                    version, sample, stored_only=stored_only
                )
            except (EncoderUnavailable, DamagedModel):
                continue  # An old model that is lost only leaves a gap in the curve.
            tally = sample.tally(predictions, held_out.labels)
            if draws := self._draw(tally):
                scored.append((version, draws))
                self._record(version, tally, _estimates(draws))
        curve = [
            {
                "model": version.number,
                "labels": version.trained_on,
                "hours": version.hours_worked,
                "answers": len(sample.truth),
                "scores": _estimates(draws),
            }
            for version, draws in scored
        ]
        trends = _trends(scored, classes=len(held_out.labels))
        self.card.update(curve=curve, trends=trends, updated_at=timezone.now())

    def _draw(self, tally: Tally) -> dict[str, Draws]:
        counts = tally.counts()
        examples = counts[:, 0] + counts[:, 2]
        uses = examples + np.array(
            [self.trained[pk] for pk in self.held_out.labels], int
        )
        if not self.held_out.is_test_set:
            return draw_scores(tally, uses)
        draws = draw_scores(tally, uses * (examples > 0))
        for name in draws:  # A test set's score is the one that any tool would give.
            draws[name][0] = plain_scores(tally)[name]
        return draws

    def _record(
        self, version: ModelVersion, tally: Tally, scores: dict[str, Estimate]
    ) -> None:
        self.project.versions.filter(pk=version.pk).update(
            scores={
                "answers": int(tally.answered.sum()),
                "documents": tally.count_documents(),
                "left_out": self.held_out.left_out,
                "from_test_set": self.held_out.is_test_set,
                "scores": scores,
            }
        )


def _estimates(draws: dict[str, Draws]) -> dict[str, Estimate]:
    return {name: Estimate.of(values) for name, values in draws.items()}


def _trends(
    scored: list[tuple[ModelVersion, dict[str, Draws]]], *, classes: int
) -> dict[str, Any]:
    # A leap to a language model, or to another method, is no gain from labels.
    alike = [
        (v, draws)
        for v, draws in scored
        if v.encoder or not scored[-1][0].encoder
        if v.method == scored[-1][0].method
    ]
    trends = {}
    for metric in ["macro_f1", "micro_f1"]:
        points = [
            (v.trained_on, draws[metric]) for v, draws in alike if metric in draws
        ]
        if points and (trend := fit_trend(*zip(*points, strict=True), classes=classes)):
            trends[metric] = trend
    return trends


def _training_examples(project: Project) -> Counter[int]:
    training = training_passages(project)
    counts = training.values_list("final__marks__label").annotate(Count("pk"))
    return Counter(dict(counts))
