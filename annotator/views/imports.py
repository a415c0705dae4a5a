from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.forms.imports import ColumnsForm, FileForm
from annotator.models import Import, Role
from annotator.services import imports as service
from annotator.services import undoing
from annotator.services.errors import Refused
from annotator.services.import_previews import preview_import
from annotator.views.base import PAGE_SIZE, ProjectRequest, project_view
from annotator.views.downloads import left_out_response

MOST_LISTS = 4  # So few text files are likelier lists, with an item on each line.


@project_view(Role.LEAD)
def imports(request: ProjectRequest) -> HttpResponse:
    project = request.project
    if request.method == "POST":
        return redirect("import", project.pk, _receive(request).pk)
    page = Paginator(project.imports.order_by("-pk"), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    rows = [(origin, service.state_of(origin)) for origin in page]
    return render(request, "imports/list.html", {"page": page, "imports": rows})


def _receive(request: ProjectRequest) -> Import:
    files: list[Any] = request.FILES.getlist("files") or request.FILES.getlist("folder")
    if not files:
        raise Refused("Choose a file first.")
    if "files" not in request.FILES:
        name, paths = _folder_of(request, files)
    elif _are_documents(files, request.project.task):
        name, paths = f"{len(files)} text files", [file.name for file in files]
    else:
        return service.receive_files(request.project, files, author=request.user)
    with service.bundled(name, list(zip(paths, files, strict=True))) as folder:
        return service.receive_files(request.project, [folder], author=request.user)


def _are_documents(files: list[Any], task: str) -> bool:
    """Text files that were picked together are read as a folder's are: each whole."""
    fewest = 2 if task == "spans" else MOST_LISTS + 1
    return len(files) >= fewest and all(f.name.lower().endswith(".txt") for f in files)


def _folder_of(request: ProjectRequest, files: list[Any]) -> tuple[str, list[str]]:
    """Django drops the folders from an upload's name, so the page sends them too."""
    paths = request.POST.get("paths", "").splitlines()
    if len(paths) != len(files):
        return "folder", [file.name for file in files]
    return paths[0].partition("/")[0] or "folder", [p.partition("/")[2] for p in paths]


@project_view(Role.LEAD)
def import_page(request: ProjectRequest, import_id: int) -> HttpResponse:
    origin = get_object_or_404(request.project.imports, pk=import_id)
    state = service.state_of(origin)
    is_open = state == "draft" or (
        state == "failed" and (request.POST or "change" in request.GET)
    )
    if is_open:
        return _preview(request, origin)
    origin.refresh_from_db()  # Its job may just have ended.
    job = origin.project.jobs.filter(
        kind__in=["import", "undo-import"], subject=origin.pk
    ).last()
    template = "imports/_report.html" if request.htmx else "imports/report.html"
    return render(request, template, {"origin": origin, "state": state, "job": job})


def _preview(request: ProjectRequest, origin: Import) -> HttpResponse:
    task = request.project.task
    file_form = FileForm(request.POST or None)
    options = file_form.options()
    preview = preview_import(origin, options)
    columns_form = ColumnsForm(request.POST, preview.choices, task=task)
    if (chosen := columns_form.applied_to(options)) != options:
        preview = preview_import(origin, chosen)
    are_random = "labels_are_random" in request.POST
    is_test_set = "is_test_set" in request.POST
    if "start" in request.POST and not file_form.errors and not columns_form.errors:
        service.start_import(
            origin, chosen, labels_are_random=are_random, is_test_set=is_test_set
        )
        return redirect("import", origin.project_id, origin.pk)
    file_form.suit(preview.choices, task=task)
    context = {
        "origin": origin,
        "preview": preview,
        "file_form": file_form,
        "columns_form": columns_form,
        "labels_are_random": are_random,
        "is_test_set": is_test_set,
    }
    template = "imports/_preview.html" if request.htmx else "imports/preview.html"
    return render(request, template, context)


@project_view(Role.LEAD)
@require_POST
def undo(request: ProjectRequest, import_id: int) -> HttpResponse:
    origin = get_object_or_404(request.project.imports, pk=import_id)
    undoing.take_back(origin, by=request.user)
    if origin.published:
        return redirect("import", request.project.pk, origin.pk)
    return redirect("imports", request.project.pk)


@project_view(Role.LEAD)
def left_out(request: ProjectRequest, import_id: int) -> HttpResponseBase:
    return left_out_response(get_object_or_404(request.project.imports, pk=import_id))
