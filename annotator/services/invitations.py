"""Links that let someone into a project. The lead passes them on: no mail is sent."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.models import Invitation, Project, Role, User
from annotator.services.accounts import digest_of, new_secret
from annotator.services.errors import Refused
from annotator.services.events import record_event

LIFETIME = timedelta(days=7)
NOTE_LENGTH = 100
SPENT = "This invitation has been used, or has expired. Ask for a new link."


def invite(
    project: Project, role: Role, *, by: User, note: str = ""
) -> tuple[Invitation, str]:
    """Return the invitation and its link's secret, which cannot be shown again."""
    token = new_secret()
    invitation = project.invitations.create(
        author=by,
        role=role,
        note=note,
        digest=digest_of(token),
        expires_at=timezone.now() + LIFETIME,
    )
    return invitation, token


def open_invitations(project: Project) -> QuerySet[Invitation]:
    return _unexpired().filter(project=project).order_by("pk")


def invitation_with(token: str) -> Invitation:
    if found := _unexpired().filter(digest=digest_of(token)).first():
        return found
    raise Refused(SPENT)


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Let the user in, saving them first if they are new.

    A link is not spent on someone who has its role already, like a lead who tries it.
    """
    project = invitation.project
    if user.pk is None:
        user.save()
    elif user.is_superuser or user.memberships.filter(
        project=project, role__gte=invitation.role
    ):
        return
    spent, _ = _unexpired().filter(pk=invitation.pk).delete()
    if not spent:
        raise Refused(SPENT)
    project.memberships.update_or_create(user=user, defaults={"role": invitation.role})
    role = Role(invitation.role).label.lower()
    record_event(project, user, f"joined as {role}, invited by {invitation.author}")


def _unexpired() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now())
