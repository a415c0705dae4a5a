"""The history of who changed what."""

from django.db.models import QuerySet

from annotator.models import Event, Project, User


def record_event(project: Project, user: User | None, text: str) -> None:
    """`text` follows the user's name: "renamed “a” to “b”". No user: a command."""
    project.events.create(user=user, text=text)


def events_of(project: Project) -> QuerySet[Event]:
    return project.events.select_related("user").order_by("-pk")
