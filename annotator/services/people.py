"""Who is in a project, and in which role."""

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from annotator.models import Membership, Offer, Project, Role, User
from annotator.services.batches import take_turn
from annotator.services.errors import Refused
from annotator.services.events import record_event
from annotator.services.prepared import Prepared, Slot


def members_of(project: Project) -> QuerySet[Membership]:
    members = project.memberships.select_related("user")
    return members.order_by("-role", "user__username")


def member_with(project: Project, user_id: int) -> Membership:
    return get_object_or_404(members_of(project), user=user_id)


def has_company(project: Project, user: User) -> bool:
    """Someone who works alone is shown nothing that only a team needs."""
    return bool(_another_member(project, user.pk))


@Prepared
def _another_member(project: Slot, user: Slot) -> QuerySet[Membership, int]:
    others = Membership.objects.filter(project=project).exclude(user=user)
    return others.values_list("pk", flat=True)[:1]


@transaction.atomic
def change_role(member: Membership, role: Role, *, by: User) -> None:
    project = member.project
    take_turn(project)
    if role == member.role:
        return
    if role < Role.LEAD:
        _step_down(member)
    member.role = role
    member.save(update_fields=["role"])
    record_event(
        project, by, f"changed the role of {member.user} to {role.label.lower()}"
    )


@transaction.atomic
def remove_member(member: Membership, *, by: User) -> None:
    """Their answers stay, and what was waiting for them goes to the others."""
    project, user = member.project, member.user
    take_turn(project)
    _step_down(member)
    member.delete()
    held = project.leases.filter(holder=user)
    held.filter(seat=None).delete()
    held.update(holder=None, expires_at=None)
    Offer.objects.filter(user=user, passage__project=project).delete()
    project.passages.filter(assignee=user).update(assignee=None)
    record_event(project, by, f"removed {user} from the project")


def _step_down(member: Membership) -> None:
    leads = member.project.memberships.filter(role=Role.LEAD)
    if list(leads) == [member]:
        raise Refused("A project needs a lead. Make someone else one first.")
    # Or they could let themselves back in.
    member.project.invitations.filter(author=member.user).delete()
