from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import path

from annotator.models import Role
from annotator.services.exports import writers_for
from annotator.services.status import progress_of
from annotator.views.base import ProjectRequest, project_view
from annotator.views.downloads import export_response


@project_view(Role.LEAD)
def exports(request: ProjectRequest) -> HttpResponse:
    project = request.project
    context = {"writers": writers_for(project), "progress": progress_of(project)}
    return render(request, "exports/page.html", context)


@project_view(Role.LEAD)
def download(request: ProjectRequest) -> HttpResponseBase:
    format_key = request.GET.get("format", "jsonl")
    return export_response(request.project, format_key, everything="all" in request.GET)


urlpatterns = [
    path("export/", exports, name="exports"),
    path("export/download/", download, name="download"),
]
