"""The dashboard. Annotators get the scores, and nothing that could reveal an answer."""

import hashlib
from collections.abc import Callable
from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from annotator.forms.targets import TargetForm
from annotator.models import Role, Scorecard, Target
from annotator.services import label_searches, targets
from annotator.services.breakdown import LabelRow, breakdown_of
from annotator.services.curves import curve_of
from annotator.services.errors import Refused
from annotator.services.scores import headline_of, why_no_score
from annotator.services.status import Progress, progress_of
from annotator.views import charts
from annotator.views.base import ProjectRequest, go_back, project_view

SHOWN_LABELS = 20
SHOWN_PAIRS = 10
SHOWN_SCARCE = 12

COLUMNS = {
    "label": "Label",
    "trained": "Learnt from",
    "examples": "Tested on",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "mistakes": "Mistakes",
}
# What each column of the table sorts by. A row without that number goes last.
ORDERS: dict[str, Callable[[LabelRow], Any]] = {
    "label": lambda row: row.label.name.casefold(),
    "trained": lambda row: row.trained,
    "examples": lambda row: row.examples,
    "precision": lambda row: row.precision,
    "recall": lambda row: row.recall,
    "f1": lambda row: row.f1 and row.f1.value,
    "mistakes": lambda row: row.mistakes,
}


@project_view(Role.ANNOTATOR)
def dashboard(request: ProjectRequest) -> HttpResponse:
    progress = progress_of(request.project, request.role)
    stamp = _stamp(request, progress)
    if request.htmx and request.headers.get("X-Shown") == stamp:
        return HttpResponse(status=204)  # Nothing is new, so the page is left alone.
    context = {"progress": progress, "stamp": stamp} | _scores(request, progress)
    if request.role >= Role.REVIEWER:
        context |= _breakdown(request)
    template = "dashboard/_live.html" if request.htmx else "dashboard/page.html"
    return render(request, template, context)


def _stamp(request: ProjectRequest, progress: Progress) -> str:
    project = request.project
    scored = Scorecard.objects.filter(project=project).values_list("updated_at")
    state = (progress, scored.first(), project.needs_second_label)
    return hashlib.sha256(repr(state).encode()).hexdigest()[:16]


def _scores(request: ProjectRequest, progress: Progress) -> dict[str, Any]:
    project = request.project
    headline = headline_of(project)
    curve = curve_of(project) if headline else []
    outlook = targets.outlook_of(
        project, headline, curve, unlabelled=progress.total - progress.labelled
    )
    axes = [*charts.AXES] if curve and curve[-1].hours else ["labels"]
    axis = _choice(request, "axis", axes)
    measure = _choice(request, "measure", [*charts.MEASURES])
    target = outlook.target.f1 if outlook and measure == "f1" else None
    return {
        "headline": headline,
        "why_no_score": None if headline else why_no_score(project),
        "curve": curve,
        "chart": curve
        and charts.draw_curve(curve, axis=axis, measure=measure, target=target),
        "axes": [(key, key == axis) for key in axes],
        "measures": [(k, title, k == measure) for k, title in charts.MEASURES.items()],
        "outlook": outlook,
        "metrics": Target.Metric.choices,
    }


def _breakdown(request: ProjectRequest) -> dict[str, Any]:
    breakdown = breakdown_of(request.project)
    order = _choice(request, "sort", ["-mistakes", *ORDERS, *(f"-{k}" for k in ORDERS)])
    key = ORDERS[order.removeprefix("-")]
    rows = sorted(
        (row for row in breakdown.rows if key(row) is not None),
        key=key,
        reverse=order.startswith("-"),
    ) + [row for row in breakdown.rows if key(row) is None]
    shows_all = request.GET.getlist("all")
    return {
        "breakdown": breakdown,
        "order": order,
        "columns": COLUMNS.items(),
        "rows": rows if "labels" in shows_all else rows[:SHOWN_LABELS],
        "pairs": breakdown.confusions[: None if "pairs" in shows_all else SHOWN_PAIRS],
        "scarce": breakdown.scarce[: None if "scarce" in shows_all else SHOWN_SCARCE],
        "sought": [row for row in rows if row.sought],
    }


def _choice(request: ProjectRequest, name: str, choices: list[str]) -> str:
    chosen = request.GET.get(name, "")
    return chosen if chosen in choices else choices[0]


@project_view(Role.LEAD)
@require_POST
def set_target(request: ProjectRequest) -> HttpResponseBase:
    form = TargetForm(request.POST)
    if "clear" in request.POST:
        targets.clear_target(request.project)
    elif form.is_valid():
        chosen = form.cleaned_data
        targets.set_target(request.project, chosen["metric"], chosen["percent"] / 100)
    else:
        raise Refused("Give the target as a number of percent, such as 85.")
    return go_back(request)


@project_view(Role.LEAD)
@require_POST
def find_more(request: ProjectRequest, label_id: int) -> HttpResponseBase:
    label = get_object_or_404(request.project.labels, pk=label_id)
    if "stop" in request.POST:
        label_searches.stop_search(label)
    else:
        label_searches.start_search(label)
    return go_back(request)
