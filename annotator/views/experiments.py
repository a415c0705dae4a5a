"""What the pages of a comparison and a pretraining share."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh

from annotator.models import Experiment
from annotator.services import experiments
from annotator.services.jobs import SLOW, silent_queues
from annotator.views.base import ProjectRequest


def state_context(
    experiment: Experiment, *, done: int, total: int | None, left: float | None
) -> dict[str, Any]:
    return {
        "state": (state := experiments.state_of(experiment)),
        "is_active": state in experiments.ACTIVE,
        "job": experiments.job_of(experiment),
        "done": done,
        "total": total,
        "left": left,
        "worker_missing": SLOW in silent_queues(),
    }


def live_part(
    request: ProjectRequest, template: str, context: dict[str, Any]
) -> HttpResponse:
    """Once the work has ended, the rest of the page changes too."""
    if context.get("is_active"):
        return render(request, template, context)
    return HttpResponseClientRefresh()
