"""The numbers behind each chart and table of the dashboard, as rows under a header."""

from collections.abc import Callable, Iterator
from typing import Any

from annotator.models import Project, Role
from annotator.services.breakdown import breakdown_of
from annotator.services.curves import curve_of
from annotator.services.model_labels import standing_of
from modeling.scoring.intervals import MACRO, MICRO
from modeling.scoring.outcomes import Kind

Rows = Iterator[list[Any]]
NO_ESTIMATE = (None, None, None)


def _curve(project: Project) -> Rows:
    names = MACRO + MICRO
    columns = [name + end for name in names for end in ["", "_low", "_high"]]
    yield ["model", "labels", "hours", "scored_on", *columns]
    for point in curve_of(project):
        scores = [x for name in names for x in point.scores.get(name, NO_ESTIMATE)]
        yield [point.model, point.labels, round(point.hours, 3), point.answers, *scores]


def _labels(project: Project) -> Rows:
    counts = ["trained", "examples", "said"]
    yield ["label", *counts, "precision", "recall", "f1", "f1_low", "f1_high", *Kind]
    for row in breakdown_of(project).rows:
        yield [
            row.label.name,
            *(getattr(row, name) for name in counts),
            *(share and round(share, 4) for share in [row.precision, row.recall]),
            *(row.f1 or NO_ESTIMATE),
            *row.kinds.values(),
        ]


def _confusions(project: Project) -> Rows:
    yield ["people_said", "model_said", "times", "out_of"]
    for wanted, found, times, examples in breakdown_of(project).confusions:
        yield [wanted.name, found.name, times, examples]


def _rest(project: Project) -> Rows:
    yield ["precision_percent", "covers", "out_of"]
    standing = standing_of(project)
    for offer in standing.offers:
        yield [offer.percent, offer.covers, standing.rest]


TABLES: dict[str, tuple[Role, Callable[[Project], Rows]]] = {
    "curve": (Role.ANNOTATOR, _curve),
    "labels": (Role.REVIEWER, _labels),
    "confusions": (Role.REVIEWER, _confusions),
    "rest": (Role.LEAD, _rest),
}
