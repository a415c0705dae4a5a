from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from annotator.models import Role
from annotator.services.status import progress_of
from annotator.views.base import ProjectRequest, project_view


@project_view(Role.ANNOTATOR)
def dashboard(request: ProjectRequest) -> HttpResponse:
    context = {"progress": progress_of(request.project)}
    return render(request, "dashboard/page.html", context)


urlpatterns = [path("", dashboard, name="dashboard")]
