from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.forms.base import refusals_shown_on
from annotator.forms.labels import (
    DeleteForm,
    LabelForm,
    MergeForm,
    PasteForm,
    SplitForm,
)
from annotator.models import Label, Role
from annotator.services import labels, relabelling
from annotator.services.events import counted
from annotator.views.base import ProjectRequest, project_view


@project_view(Role.LEAD)
def label_list(request: ProjectRequest) -> HttpResponse:
    project, form = request.project, PasteForm(request.POST or None)
    if form.is_valid():
        with refusals_shown_on(form):
            before = project.labels.count()
            rows = labels.read_pasted(form.cleaned_data["names"])
            labels.define_labels(project, request.user, rows)
            added = project.labels.count() - before
            known = f" {len(rows) - added:,} existed already." * (len(rows) > added)
            return _done(request, f"{counted(added, 'label')} added.{known}")
    context = {"form": form, "labels": labels.with_uses(project)}
    return render(request, "labels/list.html", context)


@project_view(Role.LEAD)
def edit_label(request: ProjectRequest, label_id: int) -> HttpResponse:
    label = _label(request, label_id)
    form = LabelForm(request.POST or None, initial=vars(label))
    if form.is_valid():
        with refusals_shown_on(form):
            labels.change_label(label, request.user, **form.cleaned_data)
            return _done(request, f"“{label}” is saved.")
    groups = request.project.labels.exclude(group="").values_list("group", flat=True)
    return _page(request, "edit", label, form=form, groups=sorted(set(groups)))


@project_view(Role.LEAD)
@require_POST
def retire_label(request: ProjectRequest, label_id: int) -> HttpResponse:
    label = _label(request, label_id)
    labels.change_label(label, request.user, retired="restore" not in request.POST)
    state = "retired. Its answers stay" if label.retired else "on offer again"
    return _done(request, f"“{label}” is {state}.")


@project_view(Role.LEAD)
def merge_label(request: ProjectRequest, label_id: int) -> HttpResponse:
    label = _label(request, label_id)
    form = MergeForm(request.POST or None, label=label)
    if form.is_valid():
        into = form.cleaned_data["into"]
        relabelling.merge_label(label, into, request.user)
        return _done(request, f"“{label}” is now part of “{into}”.")
    is_rolled_back = request.project.versions.filter(pinned=True).exists()
    return _page(request, "merge", label, form=form, is_rolled_back=is_rolled_back)


@project_view(Role.LEAD)
def split_label(request: ProjectRequest, label_id: int) -> HttpResponse:
    label = _label(request, label_id)
    form = SplitForm(request.POST or None)
    if form.is_valid():
        with refusals_shown_on(form):
            names = form.cleaned_data["labels"]
            change = relabelling.send_back(label, request.user, names)
            return _done(request, f"You {change.summary}. Undo it under “Changes”.")
    return _page(request, "split", label, form=form)


@project_view(Role.LEAD)
def delete_label(request: ProjectRequest, label_id: int) -> HttpResponse:
    label = _label(request, label_id)
    form = DeleteForm(request.POST or None)
    if form.is_valid():
        relabelling.delete_label(label, request.user, **form.cleaned_data)
        return _done(request, f"“{label}” is deleted.")
    return _page(request, "delete", label)


def _label(request: ProjectRequest, label_id: int) -> Label:
    return get_object_or_404(request.project.labels, pk=label_id)


def _page(
    request: ProjectRequest, name: str, label: Label, **context: object
) -> HttpResponse:
    context |= {"label": label, "impact": relabelling.impact_of(label)}
    return render(request, f"labels/{name}.html", context)


def _done(request: ProjectRequest, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("labels", request.project.pk)
