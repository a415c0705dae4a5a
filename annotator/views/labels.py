from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from annotator.forms.base import refusals_shown_on
from annotator.forms.projects import LabelForm, NewLabelsForm
from annotator.models import Role
from annotator.services import labels
from annotator.views.base import ProjectRequest, project_view


@project_view(Role.LEAD)
def label_list(request: ProjectRequest) -> HttpResponse:
    form = NewLabelsForm(request.POST or None)
    if form.is_valid():
        with refusals_shown_on(form):
            labels.add_labels(request.project, form.cleaned_data["names"])
            return redirect("labels", request.project.pk)
    context = {"form": form, "labels": labels.with_uses(request.project)}
    return render(request, "labels/list.html", context)


@project_view(Role.LEAD)
def edit_label(request: ProjectRequest, label_id: int) -> HttpResponse:
    label = get_object_or_404(request.project.labels, pk=label_id)
    form = LabelForm(request.POST or None, initial=vars(label))
    if form.is_valid():
        with refusals_shown_on(form):
            labels.change_label(label, **form.cleaned_data)
            messages.success(request, f"“{label.name}” is saved.")
            return redirect("labels", request.project.pk)
    return render(request, "labels/edit.html", {"form": form, "label": label})


urlpatterns = [
    path("labels/", label_list, name="labels"),
    path("labels/<int:label_id>/", edit_label, name="edit-label"),
]
