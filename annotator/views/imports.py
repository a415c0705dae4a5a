from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from annotator.models import Role
from annotator.services.errors import Refused
from annotator.services.imports import receive_files, start_import
from annotator.views.base import ProjectRequest, project_view


@project_view(Role.LEAD)
def imports(request: ProjectRequest) -> HttpResponse:
    project = request.project
    if request.method == "POST":
        if not (files := request.FILES.getlist("files")):
            raise Refused("Choose a file first.")
        start_import(origin := receive_files(project, files, author=request.user))
        return redirect("import", project.pk, origin.pk)
    return render(request, "imports/list.html", {"imports": project.imports.all()})


@project_view(Role.LEAD)
def import_report(request: ProjectRequest, import_id: int) -> HttpResponse:
    origin = get_object_or_404(request.project.imports, pk=import_id)
    template = "imports/_report.html" if request.htmx else "imports/report.html"
    return render(request, template, {"origin": origin, "job": origin.job})


urlpatterns = [
    path("imports/", imports, name="imports"),
    path("imports/<int:import_id>/", import_report, name="import"),
]
