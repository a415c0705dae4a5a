from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.models import Role
from annotator.services import augmentation
from annotator.services.differences import compare
from annotator.views.base import ProjectRequest, project_view


@project_view(Role.LEAD)
def previews_page(request: ProjectRequest) -> HttpResponse:
    project = request.project
    previews = augmentation.previews(project)
    jobs = {each.job for each in previews if each.job and each.job.is_active}
    context = {
        "previews": [(each, _samples(each.result or {})) for each in previews],
        "jobs": sorted(jobs, key=lambda job: job.pk),
        "labels": project.labels.in_bulk(),
        "ready": augmentation.has_enough_answers(project),
        "fewest": augmentation.FEWEST_ANSWERS,
    }
    page = "_previews" if request.htmx else "page"
    return render(request, f"augmentation/{page}.html", context)


@project_view(Role.LEAD)
@require_POST
def start_preview(request: ProjectRequest) -> HttpResponse:
    key = request.POST.get("augmentation", augmentation.QUICK)
    augmentation.request_preview(request.project, key)
    page = reverse("augmentation", args=[request.project.pk])
    return redirect(page if key == augmentation.QUICK else f"{page}#{key}")


def _samples(result: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        each | {"pieces": compare(each["original"]["text"], each["altered"]["text"])}
        if each["altered"]
        else each
        for each in result.get("samples", [])
    ]
