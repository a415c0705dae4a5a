from collections.abc import Sequence
from typing import Any, NamedTuple

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.models import Comparison, Label, Project, Role, Target
from annotator.services import comparisons, contenders, experiments
from annotator.services.contenders import Contender
from annotator.services.errors import Refused
from annotator.services.targets import metric_to_watch
from annotator.services.verdicts import verdict_on
from annotator.templatetags.scores import elapsed
from annotator.views.base import ProjectRequest, project_view
from annotator.views.charts import Chart, Line, Spot, draw_lines
from annotator.views.experiments import live_part, state_context
from annotator.views.parts import Part
from modeling.comparison.folds import FITS_EACH
from modeling.comparison.standings import IN_USE, Standing

TICKED_AT_FIRST = 3


class Row(NamedTuple):
    contender: Contender
    standing: Standing
    seconds: float
    style: str
    is_in_use: bool


@project_view(Role.LEAD)
def compare_page(request: ProjectRequest) -> HttpResponse:
    project = request.project
    ticked = (request.POST or request.GET).getlist("methods")
    if request.method == "POST":
        try:
            comparisons.start_comparison(project, ticked)
            return redirect("compare", project.pk)
        except Refused as refusal:
            messages.error(request, str(refusal))
    offered = _offered(project, ticked)
    context = {
        "not_yet": comparisons.why_not_yet(project),
        "in_use": contenders.contender_in_use(project),
        "offered": offered,
        **_estimate(project, [part.key for part in offered if part.chosen]),
        **_latest(request),
    }
    return render(request, "methods/compare.html", context)


def _offered(project: Project, ticked: Sequence[str]) -> list[Part]:
    offered = contenders.challengers(project)
    ticked = ticked or [c.key for c in offered if not c.parts.slow][:TICKED_AT_FIRST]
    return [
        Part(
            each.key,
            each.title,
            each.sentence,
            chosen=each.key in ticked,
            slow=each.parts.slow,
            cost=elapsed(FITS_EACH * seconds),
        )
        for each, seconds in zip(
            offered, contenders.seconds_a_fit(project, offered), strict=True
        )
    ]


@project_view(Role.LEAD)
def estimate(request: ProjectRequest) -> HttpResponse:
    context = _estimate(request.project, request.GET.getlist("methods"))
    return render(request, "methods/_estimate.html", context)


def _estimate(project: Project, keys: Sequence[str]) -> dict[str, Any]:
    try:
        lined_up = comparisons.line_up(project, keys)
    except Refused as refusal:
        return {"refusal": str(refusal)}
    return {
        "count": len(lined_up),
        "fits": FITS_EACH * len(lined_up),
        "seconds": comparisons.estimate_seconds(project, lined_up),
    }


@project_view(Role.LEAD)
def live(request: ProjectRequest) -> HttpResponse:
    return live_part(request, "methods/_comparison.html", _latest(request))


def _latest(request: ProjectRequest) -> dict[str, Any]:
    if not (comparison := comparisons.latest_comparison(request.project)):
        return {}
    if (metric := request.GET.get("metric", "")) not in Target.Metric.values:
        metric = metric_to_watch(request.project)
    outlook = comparisons.outlook_of(comparison)
    lined_up = contenders.contenders_in(comparison)
    failures = comparisons.failures_in(comparison)
    return {
        "comparison": comparison,
        "metric": metric,
        "metrics": Target.Metric.choices,
        "failures": [(lined_up[at].title, cause) for at, cause in failures.items()],
        **state_context(
            comparison,
            done=outlook.fits_done,
            total=outlook.fits,
            left=outlook.seconds_left,
        ),
        **_results(comparison, metric),
    }


def _results(comparison: Comparison, metric: str) -> dict[str, Any]:
    if not (standings := comparisons.standings_of(comparison, metric)):
        return {}
    lined_up = contenders.contenders_in(comparison)
    seconds = comparisons.costs_in(comparison)
    rows = {
        (place := standing.contender): Row(
            lined_up[place],
            standing,
            seconds[place],
            _style(place),
            contenders.is_in_use(comparison.project, lined_up[place]),
        )
        for standing in standings.rows
    }
    return {
        "standings": standings,
        "rows": list(rows.values()),
        "winner": None if standings.winner is None else rows[standings.winner],
        "verdict": verdict_on(standings, lined_up),
        "chart": _chart(list(rows.values()), standings.sizes, metric),
    }


def _style(place: int) -> str:
    colour = "in-use" if place == IN_USE else f"hue-{(place - 1) % Label.HUES}"
    return f"contender {colour}"


def _chart(rows: list[Row], sizes: list[int], metric: str) -> Chart:
    lines = [
        Line(
            row.style,
            row.contender.title,
            [
                Spot(size, score, f"{size:,} labels")
                for size, score in zip(sizes, row.standing.curve, strict=True)
            ],
        )
        for row in reversed(rows)  # The best is drawn last, on top.
    ]
    return draw_lines(lines, axis="labels", measure=str(Target.Metric(metric).label))


@project_view(Role.LEAD)
@require_POST
def cancel(request: ProjectRequest) -> HttpResponse:
    experiments.cancel(experiments.newest(request.project.comparisons.all()))
    return redirect("compare", request.project.pk)


@project_view(Role.LEAD)
@require_POST
def resume(request: ProjectRequest) -> HttpResponse:
    experiments.resume(experiments.newest(request.project.comparisons.all()))
    return redirect("compare", request.project.pk)


@project_view(Role.LEAD)
@require_POST
def adopt(request: ProjectRequest) -> HttpResponse:
    comparison = experiments.newest(request.project.comparisons.all())
    key = request.POST.get("method", "")
    adopted = comparisons.adopt(comparison, key, by=request.user)
    messages.success(request, f"The project now learns by “{adopted.title}”.")
    return redirect("compare", request.project.pk)
