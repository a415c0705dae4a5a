"""Who may do what. Pages, the API and downloads all ask here."""

from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet, Value
from django.http import Http404
from django.shortcuts import get_object_or_404

from annotator.models import Project, Role, User


def projects_of(user: User) -> QuerySet[Project]:
    """The projects that the user may see, each with their `role` in it."""
    if user.is_superuser:
        return Project.objects.annotate(role=Value(Role.LEAD.value))
    mine = Project.objects.filter(memberships__user=user)
    return mine.annotate(role=F("memberships__role"))


def open_account(admin: User, user_id: int) -> User:
    """Not for a lead: anyone can lead a project, and an account opens others too."""
    if not admin.is_superuser:
        raise PermissionDenied("Only an admin can do this.")
    return get_object_or_404(User, pk=user_id)


def open_project(user: User, project_id: int, *, needs: Role) -> tuple[Project, Role]:
    project = projects_of(user).filter(pk=project_id).first()
    if project is None:  # A stranger cannot tell that it exists.
        raise Http404("There is no such project.")
    role = Role(project.role)  # type: ignore[attr-defined]
    if role < needs:
        raise PermissionDenied(f"Only a project's {needs.label.lower()} can do this.")
    return project, role
