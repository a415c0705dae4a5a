"""Sharing out the work: overlap, assignments and known answers."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.forms.base import cleaned
from annotator.forms.team import AssignmentForm, KnownAnswersForm, SharingForm
from annotator.models import Role, User
from annotator.services import known_answers, sharing
from annotator.services.events import counted
from annotator.views.base import ProjectRequest, go_back, project_view


@project_view(Role.LEAD)
def sharing_page(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = SharingForm(request.POST or None, initial=vars(project))
    if form.is_valid():
        sharing.change_sharing(project, by=request.user, **form.cleaned_data)
        messages.success(request, "Saved. It holds for later imports too.")
        return redirect("sharing", project.pk)
    waiting = sharing.assigned_counts(project)
    assignees = User.objects.filter(pk__in=waiting).order_by("username")
    context = {
        "form": form,
        "team_size": project.memberships.count(),
        "assigned": [(user, waiting[user.pk]) for user in assignees],
        "assignment_form": AssignmentForm(project),
        "known": project.known_answers.count(),
        "known_form": KnownAnswersForm(project),
    }
    return render(request, "team/sharing.html", context)


@project_view(Role.LEAD)
@require_POST
def assign(request: ProjectRequest) -> HttpResponseBase:
    chosen = cleaned(AssignmentForm(request.project, request.POST))
    assigned = sharing.assign(
        request.project,
        chosen["assignee"],
        by=request.user,
        count=chosen["count"],
        origin=chosen["origin"] and chosen["origin"].pk,
        meta={chosen["column"]: chosen["value"]} if chosen["column"] else None,
    )
    messages.success(
        request, f"Assigned {counted(assigned, 'item')} to {chosen['assignee']}."
    )
    return go_back(request)


@project_view(Role.LEAD)
@require_POST
def unassign(request: ProjectRequest, user_id: int) -> HttpResponseBase:
    sharing.unassign(request.project, user_id, by=request.user)
    return go_back(request)


@project_view(Role.LEAD)
@require_POST
def add_known_answers(request: ProjectRequest) -> HttpResponseBase:
    origin = cleaned(KnownAnswersForm(request.project, request.POST))["origin"]
    added = known_answers.add_known_answers(
        request.project, by=request.user, origin=origin and origin.pk
    )
    messages.success(request, f"Added {counted(added, 'known answer')}.")
    return go_back(request)


@project_view(Role.LEAD)
@require_POST
def clear_known_answers(request: ProjectRequest) -> HttpResponseBase:
    known_answers.remove_known_answers(request.project, by=request.user)
    return go_back(request)
