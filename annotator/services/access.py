"""Who may do what. Pages, the API and downloads all ask here."""

from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet, Value
from django.http import Http404
from django.shortcuts import get_object_or_404

from annotator.models import Project, Role, User
from annotator.services.prepared import Prepared, Slot


def projects_of(user: User) -> QuerySet[Project]:
    """The projects that the user may see, each with their `role` in it."""
    return _all_as_lead() if user.is_superuser else _as_member(user)


def _all_as_lead() -> QuerySet[Project]:
    return Project.objects.annotate(role=Value(Role.LEAD.value))


def _as_member(user: Slot) -> QuerySet[Project]:
    mine = Project.objects.filter(memberships__user=user)
    return mine.annotate(role=F("memberships__role"))


@Prepared
def _admins_project(pk: Slot) -> QuerySet[Project]:
    return _all_as_lead().filter(pk=pk)


@Prepared
def _members_project(pk: Slot, user: Slot) -> QuerySet[Project]:
    return _as_member(user).filter(pk=pk)


def open_account(admin: User, user_id: int) -> User:
    """Not for a lead: anyone can lead a project, and an account opens others too."""
    if not admin.is_superuser:
        raise PermissionDenied("Only an admin can do this.")
    return get_object_or_404(User, pk=user_id)


def open_project(user: User, project_id: int, *, needs: Role) -> tuple[Project, Role]:
    query = _admins_project if user.is_superuser else _members_project
    project = query.first(project_id, user.pk)
    if project is None:  # A stranger cannot tell that it exists.
        raise Http404("There is no such project.")
    role = Role(project.role)  # type: ignore[attr-defined]
    if role < needs:
        raise PermissionDenied(f"Only a project's {needs.label.lower()} can do this.")
    return project, role
