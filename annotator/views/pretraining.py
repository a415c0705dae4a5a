from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.forms.base import refusals_shown_on
from annotator.forms.methods import PretrainingForm
from annotator.models import Project, Role
from annotator.services import experiments, pretraining
from annotator.services.contenders import OTHER_ENCODER
from annotator.services.encoders import encoder_title
from annotator.views.base import ProjectRequest, project_view
from annotator.views.experiments import live_part, state_context


@project_view(Role.LEAD)
def pretrain_page(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = PretrainingForm(request.POST or None)
    if form.is_valid():
        with refusals_shown_on(form):
            pretraining.start_pretraining(project, **form.cleaned_data)
            return redirect("pretrain", project.pk)
    other = pretraining.other_encoder(project)
    context = {
        "form": form,
        "other": other,
        "other_key": OTHER_ENCODER,
        "other_title": encoder_title(project, other),
        "chosen_title": encoder_title(project, project.wanted_encoder),
    }
    return render(request, "methods/pretrain.html", context | _latest(project))


@project_view(Role.LEAD)
def live(request: ProjectRequest) -> HttpResponse:
    return live_part(request, "methods/_pretraining.html", _latest(request.project))


def _latest(project: Project) -> dict[str, Any]:
    if not (latest := pretraining.latest_pretraining(project)):
        return {}
    return {"pretraining": latest} | state_context(
        latest,
        done=pretraining.steps_taken(latest),
        total=latest.steps,
        left=pretraining.seconds_left(latest),
    )


@project_view(Role.LEAD)
@require_POST
def cancel(request: ProjectRequest) -> HttpResponse:
    experiments.cancel(experiments.newest(request.project.pretrainings.all()))
    return redirect("pretrain", request.project.pk)


@project_view(Role.LEAD)
@require_POST
def resume(request: ProjectRequest) -> HttpResponse:
    experiments.resume(experiments.newest(request.project.pretrainings.all()))
    return redirect("pretrain", request.project.pk)


@project_view(Role.LEAD)
@require_POST
def switch_encoder(request: ProjectRequest) -> HttpResponse:
    name = request.POST.get("encoder", "")
    pretraining.switch_encoder(request.project, name, by=request.user)
    messages.success(request, "It takes over once it has read the texts.")
    return redirect("pretrain", request.project.pk)
