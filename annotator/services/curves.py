"""The learning curve: a few of the past models, each scored on today's answers."""

from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Sum
from django.db.models.functions import Least

from annotator.models import HeldOutPredictions, Label, ModelVersion, Project, Scorecard
from annotator.services.scores import Scores, scores_from
from annotator.services.versions import kept_versions

# A model joins the curve when it has this many times the labels of the one before.
GROWTH = 1.3
LONGEST_ANSWER = 600.0  # Seconds. Beyond that, its author was away.


@dataclass(frozen=True)
class Point:
    model: int
    labels: int
    hours: float
    answers: int  # The same for every point of a curve.
    scores: Scores


def curve_of(project: Project) -> list[Point]:
    card = Scorecard.objects.filter(project=project, project__needs_second_label=False)
    return points_from(card.values_list("curve", flat=True).first() or [])


def points_from(stored: list[dict[str, Any]]) -> list[Point]:
    points = (Point(**each) for each in stored)
    return [replace(point, scores=scores_from(point.scores)) for point in points]


def curve_versions(project: Project) -> list[ModelVersion]:
    """Oldest first, and the newest model last."""
    kept = kept_versions(project)
    newest = list(kept[:1])
    earlier = kept.filter(on_curve=True).exclude(pk__in=[v.pk for v in newest])
    return [*earlier.reverse(), *newest]


def place_on_curve(version: ModelVersion) -> None:
    """Call before a new version is saved."""
    curve = version.project.versions.filter(on_curve=True)
    curve.filter(trained_on__gte=version.trained_on).update(on_curve=False)
    version.on_curve = not curve.filter(
        trained_on__gt=int(version.trained_on / GROWTH)
    ).exists()
    HeldOutPredictions.objects.filter(
        version__project=version.project, version__on_curve=False, version__pinned=False
    ).delete()


def follow_merge(label: Label, into: Label) -> None:
    """From now on, an earlier model that says `label` is taken to say `into`."""
    kept = label.project.versions.exclude(folder="")
    for pk, merges in list(kept.values_list("pk", "merges")):
        kept.filter(pk=pk).update(merges=[*merges, [label.pk, into.pk]])


def hours_worked(project: Project) -> float:
    timed = project.answers.filter(seconds__isnull=False)
    seconds = Sum(Least("seconds", LONGEST_ANSWER), default=0.0)
    return timed.aggregate(seconds_in_all=seconds)["seconds_in_all"] / 3600
