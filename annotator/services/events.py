"""The history of who changed what."""

from collections.abc import Sequence

from django.db.models import QuerySet

from annotator.models import BulkChange, Event, Project, User

NAMES_LISTED = 5


def record_event(
    project: Project, user: User | None, text: str, *, change: BulkChange | None = None
) -> None:
    """`text` follows the user's name: "renamed “a” to “b”". No user: a command."""
    project.events.create(user=user, text=text, change=change)


def events_of(project: Project) -> QuerySet[Event]:
    events = project.events.select_related("user", "change").order_by("-pk")
    return events.defer("change__passages", "change__given", "change__replaced")


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(f"“{name}”" for name in names[:NAMES_LISTED])
    more = len(names) - NAMES_LISTED
    return f"{shown} and {more:,} more" if more > 0 else shown


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
