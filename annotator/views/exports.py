from dataclasses import replace

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from annotator.formats.writing import WRITERS
from annotator.forms.base import refusals_shown_on
from annotator.forms.exports import AnonymiseForm, ExportForm
from annotator.models import Job, Role
from annotator.services import exports as service
from annotator.services.errors import Refused
from annotator.services.export_options import Anonymising, ExportOptions
from annotator.services.status import progress_of
from annotator.views.base import ProjectRequest, project_view
from annotator.views.downloads import export_response, stored_export_response

RECENT = 5


@project_view(Role.LEAD)
def exports(request: ProjectRequest) -> HttpResponseBase:
    project = request.project
    form = ExportForm(request.POST or None, project)
    if form.is_valid():
        with refusals_shown_on(form):
            options = form.options()
            writer = WRITERS.get(options.format)
            if writer and writer.is_lossless and not options.needs_worker:
                return export_response(project, options)
            return redirect(
                "export", project.pk, service.request_export(project, options).pk
            )
    done = project.jobs.filter(kind="export", state=Job.State.DONE).order_by("-pk")
    context = {"form": form, "progress": progress_of(project), "recent": done[:RECENT]}
    return render(request, "exports/page.html", context)


@project_view(Role.LEAD)
def download(request: ProjectRequest) -> HttpResponseBase:
    """A plain link to an export, for other pages and for bookmarks."""
    form = ExportForm(request.GET, request.project)
    if not form.is_valid():
        raise Refused(
            "That export is not on offer here. Choose one on the Export page."
        )
    return export_response(request.project, form.options())


@project_view(Role.LEAD)
def export(request: ProjectRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(request.project.jobs, pk=job_id, kind="export")
    template = "exports/_result.html" if request.htmx else "exports/result.html"
    return render(request, template, {"job": job})


@project_view(Role.LEAD)
def export_file(request: ProjectRequest, job_id: int) -> HttpResponseBase:
    return stored_export_response(request.project, job_id)


@project_view(Role.LEAD)
def anonymise(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = AnonymiseForm(request.POST or None, project)
    if form.is_valid():
        with refusals_shown_on(form):
            job = service.request_review(project, form.options())
            return redirect("review-hiding", project.pk, job.pk)
    return render(request, "exports/anonymise.html", {"form": form})


@project_view(Role.LEAD)
def review_hiding(request: ProjectRequest, job_id: int) -> HttpResponse:
    project = request.project
    job = get_object_or_404(project.jobs, pk=job_id, kind="review-hiding")
    if request.method == "POST" and job.result:
        options = ExportOptions.from_json(job.options)
        doubts = enumerate(job.result["doubts"])
        keep = [doubt["words"] for n, doubt in doubts if f"keep_{n}" in request.POST]
        reviewed = replace(options.anonymising or Anonymising(), keep=keep)
        job = service.request_export(project, replace(options, anonymising=reviewed))
        return redirect("export", project.pk, job.pk)
    template = "exports/_review.html" if request.htmx else "exports/review.html"
    return render(request, template, {"job": job})
