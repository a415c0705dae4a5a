"""The team: who is in it, how each is doing, and how well they agree."""

from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from annotator.forms.base import cleaned
from annotator.forms.team import InvitationForm, RoleForm
from annotator.models import Role
from annotator.services import invitations, people
from annotator.services.team_report import report_on
from annotator.views.base import ProjectRequest, go_back, project_view

THIS_COMPUTER = {"127.0.0.1", "localhost", "::1"}


@project_view(Role.REVIEWER)
def team(request: ProjectRequest) -> HttpResponse:
    project = request.project
    context = _invitations(request)
    if people.has_company(project, request.user):
        report = report_on(project)
        members = list(people.members_of(project))
        context |= {
            "members": members,
            "member_ids": {member.user_id for member in members},
            "roles": Role.choices,
            "report": report,
        }
    return render(request, "team/people.html", context)


def _invitations(request: ProjectRequest) -> dict[str, Any]:
    return {
        "form": InvitationForm(),
        "invitations": invitations.open_invitations(request.project),
    }


@project_view(Role.LEAD)
@require_POST
def invite(request: ProjectRequest) -> HttpResponse:
    chosen = cleaned(InvitationForm(request.POST))
    _, token = invitations.invite(request.project, by=request.user, **chosen)
    link = request.build_absolute_uri(reverse("join", args=[token]))
    context = {"link": link, "is_local": urlsplit(link).hostname in THIS_COMPUTER}
    return render(request, "team/_invitations.html", _invitations(request) | context)


@project_view(Role.LEAD)
@require_POST
def revoke_invitation(request: ProjectRequest, invitation_id: int) -> HttpResponse:
    request.project.invitations.filter(pk=invitation_id).delete()
    return render(request, "team/_invitations.html", _invitations(request))


@project_view(Role.LEAD)
@require_POST
def change_role(request: ProjectRequest, user_id: int) -> HttpResponseBase:
    member = people.member_with(request.project, user_id)
    people.change_role(member, cleaned(RoleForm(request.POST))["role"], by=request.user)
    messages.success(
        request, f"{member.user}'s role is now {member.get_role_display().lower()}."
    )
    return (
        redirect(request.project) if member.user == request.user else go_back(request)
    )


@project_view(Role.LEAD)
@require_POST
def remove_member(request: ProjectRequest, user_id: int) -> HttpResponseBase:
    member = people.member_with(request.project, user_id)
    people.remove_member(member, by=request.user)
    messages.success(request, f"{member.user} is removed. Their answers stay.")
    if member.user == request.user:
        return HttpResponseClientRedirect(reverse("projects"))
    return go_back(request)


@project_view(Role.REVIEWER)
def agreement(request: ProjectRequest) -> HttpResponse:
    context = {"report": report_on(request.project)}
    return render(request, "team/agreement.html", context)
