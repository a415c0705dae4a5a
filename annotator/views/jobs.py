from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_POST

from annotator.models import Role
from annotator.services import jobs
from annotator.services.status import status_of
from annotator.views.base import ProjectRequest, go_back, project_view


@project_view(Role.ANNOTATOR)
def status(request: ProjectRequest) -> HttpResponse:
    return render(request, "jobs/_status.html", {"status": status_of(request.project)})


@project_view(Role.LEAD)
@require_POST
def train(request: ProjectRequest) -> HttpResponseBase:
    jobs.request_job(request.project, "round")
    return go_back(request)


@project_view(Role.LEAD)
@require_POST
def retry(request: ProjectRequest, job_id: int) -> HttpResponse:
    jobs.retry_job(request.project, job_id)
    return render(request, "jobs/_status.html", {"status": status_of(request.project)})
