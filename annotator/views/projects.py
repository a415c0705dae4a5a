from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.forms.base import refusals_shown_on
from annotator.forms.projects import EncoderForm, NewProjectForm, ProjectSettingsForm
from annotator.models import Role
from annotator.samples import SAMPLES
from annotator.services import projects
from annotator.services.encoders import choose_encoder
from annotator.services.errors import Refused
from annotator.services.overviews import overviews_for
from annotator.services.samples import create_sample
from annotator.views.base import ProjectRequest, UserRequest, project_view
from annotator.views.charts import draw_trend


def project_list(request: UserRequest) -> HttpResponse:
    context = {
        "projects": [
            (project, progress, headline, draw_trend(curve, "micro_f1"))
            for project, progress, headline, curve in overviews_for(request.user)
        ],
        "samples": SAMPLES,
    }
    return render(request, "projects/list.html", context)


def new_project(request: UserRequest) -> HttpResponse:
    form = NewProjectForm(request.POST or None)
    if form.is_valid():
        with refusals_shown_on(form):
            project = projects.create_project(**form.cleaned_data, lead=request.user)
            return redirect("imports", project.pk)
    return render(request, "projects/new.html", {"form": form})


@require_POST
def try_sample(request: UserRequest, kind: str) -> HttpResponse:
    if kind not in SAMPLES:
        raise Http404
    return redirect("label", create_sample(kind, lead=request.user).pk)


@project_view(Role.LEAD)
def project_settings(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = ProjectSettingsForm(request.POST or None, initial=vars(project))
    if form.is_valid():
        with refusals_shown_on(form):
            projects.change_project(project, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect("settings", project.pk)
    encoder_form = EncoderForm(
        initial={"name": project.wanted_encoder}, prefix="encoder"
    )
    context = {"form": form, "encoder_form": encoder_form}
    return render(request, "projects/settings.html", context)


@project_view(Role.LEAD)
@require_POST
def change_encoder(request: ProjectRequest) -> HttpResponse:
    form = EncoderForm(request.POST, prefix="encoder")
    if not form.is_valid():
        raise Refused("That name is too long for a model.")
    choose_encoder(request.project, form.cleaned_data["name"], by=request.user)
    messages.success(request, "It takes over once it has read the texts.")
    return redirect("model", request.project.pk)


@project_view(Role.LEAD)
@require_POST
def delete_project(request: ProjectRequest) -> HttpResponse:
    if request.POST.get("confirmation", "").strip() != request.project.name:
        raise Refused("That is not the project's name, so nothing was deleted.")
    projects.delete_project(request.project)
    messages.success(request, f"“{request.project.name}” is deleted.")
    return redirect("projects")
