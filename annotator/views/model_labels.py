from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.models import Role
from annotator.services import model_labels
from annotator.services.errors import Refused
from annotator.services.jobs import is_under_way
from annotator.services.status import progress_of
from annotator.views.base import ProjectRequest, project_view


@project_view(Role.LEAD)
def label_the_rest(request: ProjectRequest) -> HttpResponse:
    project = request.project
    if request.method == "POST":
        if not (percent := request.POST.get("percent", "")).isdecimal():
            raise Refused("Choose a precision.")
        model_labels.label_the_rest(project, int(percent[:3]), user=request.user)
        return redirect("label-rest", project.pk)
    context = {
        "under_way": is_under_way(project, model_labels.JOB),
        "standing": model_labels.standing_of(project),
        "unit": progress_of(project).unit,
    }
    return render(request, "dashboard/rest.html", context)


@project_view(Role.LEAD)
@require_POST
def withdraw(request: ProjectRequest) -> HttpResponse:
    model_labels.withdraw(request.project, user=request.user)
    messages.success(request, "The model's labels are withdrawn.")
    return redirect("label-rest", request.project.pk)
