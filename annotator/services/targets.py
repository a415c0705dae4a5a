"""The lead's target, and how far off it is."""

import math
from dataclasses import dataclass
from enum import StrEnum

from annotator.models import Project, Scorecard, Target
from annotator.services.curves import Point
from annotator.services.errors import Refused
from annotator.services.scores import Headline
from modeling.scoring.forecast import Range, Trend, has_levelled_off, labels_to_reach


class State(StrEnum):
    UNKNOWN = "unknown"  # There is no score, or no trend, yet.
    MET = "met"  # All of the interval is above the target.
    PROBABLY_MET = "probably_met"
    UNDER_WAY = "under_way"
    OUT_OF_REACH = "out_of_reach"  # Of the items that the project has.
    LEVELLED_OFF = "levelled_off"


@dataclass(frozen=True)
class Outlook:
    """In the ranges, None stands for more than the project has left to label."""

    target: Target
    state: State
    answers: list[int | None] | None = None  # Low, likely and high.
    hours: list[float | None] | None = None


def target_of(project: Project) -> Target | None:
    return Target.objects.filter(project=project).first()


def metric_to_watch(project: Project) -> str:
    target = target_of(project)
    return target.metric if target else Target.Metric.MICRO


def set_target(project: Project, metric: str, f1: float) -> None:
    if not 0 < f1 < 1:
        raise Refused("A target lies above 0% and below 100%.")
    Target.objects.update_or_create(
        project=project, defaults={"metric": metric, "f1": f1}
    )


def clear_target(project: Project) -> None:
    Target.objects.filter(project=project).delete()


def outlook_of(
    project: Project, headline: Headline | None, curve: list[Point], *, unlabelled: int
) -> Outlook | None:
    if not (target := target_of(project)):
        return None
    score = headline.scores.get(target.metric) if headline else None
    if score and score.value >= target.f1:
        return Outlook(
            target, State.MET if score.low >= target.f1 else State.PROBABLY_MET
        )
    trends = Scorecard.objects.filter(project=project).values_list("trends", flat=True)
    if not score or not curve or not (stored := trends[0].get(target.metric)):
        return Outlook(target, State.UNKNOWN)
    trend = Trend(*stored)
    if has_levelled_off(trend):
        return Outlook(target, State.LEVELLED_OFF)
    labels = labels_to_reach(trend, target.f1)
    # Some of the answers to come will be reserved ones, which do not train.
    answers_a_label = project.reserved_every / max(1, project.reserved_every - 1)
    answers = [
        _round_up(more * answers_a_label, most=unlabelled)
        if more <= unlabelled / answers_a_label
        else None
        for more in labels
    ]
    state = State.OUT_OF_REACH if answers[0] is None else State.UNDER_WAY
    return Outlook(target, state, answers, _hours(labels, answers, curve))


def _round_up(count: float, *, most: int) -> int:
    """To two digits: a forecast knows no more."""
    step = 10 ** max(1, len(str(int(count))) - 2)
    return min(most, math.ceil(count / step) * step)


def _hours(
    labels: Range, answers: list[int | None], curve: list[Point]
) -> list[float | None] | None:
    """At the pace of the latest half of the labels. None if nobody was timed."""
    last = curve[-1]
    half = [curve[0], *(point for point in curve if point.labels <= last.labels / 2)][
        -1
    ]
    if last.hours <= half.hours or last.labels <= half.labels:
        return None
    pace = (last.hours - half.hours) / (last.labels - half.labels)
    return [
        None if count is None else round(more * pace, 2)
        for more, count in zip(labels, answers, strict=True)
    ]
