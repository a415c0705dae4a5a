from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotator.forms.labels import GuidelinesForm
from annotator.models import Role
from annotator.services.guidelines import as_html, guidelines_of, write_guidelines
from annotator.views.base import ProjectRequest, project_view


@project_view(Role.LEAD)
def edit_guidelines(request: ProjectRequest) -> HttpResponse:
    """htmx asks for the preview; only the form's own POST saves."""
    project = request.project
    markdown = guidelines_of(project)
    form = GuidelinesForm(request.POST or None, initial={"markdown": markdown})
    if form.is_valid():
        markdown = form.cleaned_data["markdown"]
        if not request.htmx:
            write_guidelines(project, request.user, markdown)
            messages.success(request, "The guidelines are saved.")
            return redirect("guidelines", project.pk)
    template = "labels/_preview.html" if request.htmx else "labels/guidelines.html"
    return render(request, template, {"form": form, "html": as_html(markdown)})


@project_view(Role.ANNOTATOR)
def guide(request: ProjectRequest) -> HttpResponse:
    """The panel beside the editor."""
    offered = request.project.labels.filter(retired=False)
    explained = offered.exclude(description="", examples="")
    context = {
        "html": as_html(guidelines_of(request.project)),
        "labels": explained.order_by("group", "pk"),
    }
    return render(request, "labels/_guide.html", context)
