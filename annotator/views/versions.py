from typing import Any

from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.forms.base import refusals_shown_on
from annotator.forms.projects import PredictionForm
from annotator.models import Role
from annotator.services import versions
from annotator.services.jobs import request_job
from annotator.services.scores import headline
from annotator.views.base import ProjectRequest, project_view
from annotator.views.downloads import model_response

NEIGHBOURS = 5


@project_view(Role.LEAD)
def model_page(request: ProjectRequest) -> HttpResponse:
    project = request.project
    context = {
        "form": PredictionForm(),
        "current": versions.current_version(project),
        "versions": [(v, headline(v)) for v in versions.kept_versions(project)],
        "tuning": project.jobs.filter(kind="tune", result__isnull=False).last(),
    }
    return render(request, "versions/page.html", context)


@project_view(Role.LEAD)
@require_POST
def try_text(request: ProjectRequest) -> HttpResponse:
    form = PredictionForm(request.POST)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with refusals_shown_on(form):
            texts = [form.cleaned_data["text"]]
            [row] = versions.predict(request.project, texts, neighbours=NEIGHBOURS)
            hues = dict(request.project.labels.values_list("name", "hue"))
            for span in row.get("spans", []):
                span["text"] = row["text"][span["start"] : span["end"]]
            context |= {"row": row, "hues": hues}
    return render(request, "versions/_prediction.html", context)


@project_view(Role.LEAD)
def download_model(request: ProjectRequest, number: int) -> FileResponse:
    return model_response(request.project, number)


@project_view(Role.LEAD)
@require_POST
def pin(request: ProjectRequest, number: int | None = None) -> HttpResponse:
    versions.pin_version(request.project, number)
    which = "The newest model" if number is None else f"Model {number}"
    messages.success(request, f"{which} now suggests and predicts.")
    return redirect("model", request.project.pk)


@project_view(Role.LEAD)
@require_POST
def tune(request: ProjectRequest) -> HttpResponse:
    request_job(request.project, "tune")
    return redirect("model", request.project.pk)
