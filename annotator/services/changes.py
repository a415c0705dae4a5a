"""Changes to many answers at once, which are kept so that they can be undone."""

from collections.abc import Iterable, Iterator

from django.db import transaction
from django.db.models import QuerySet

from annotator.formats.export import batched
from annotator.models import (
    Answer,
    BulkChange,
    Passage,
    Project,
    Role,
    Source,
    User,
)
from annotator.services.batches import take_turn
from annotator.services.errors import Refused
from annotator.services.events import record_event
from annotator.services.finals import CHUNK, settle_all
from annotator.services.labels import retrain


def finish_change(
    project: Project,
    user: User,
    summary: str,
    *,
    passages: Iterable[int],
    given: Iterable[int] = (),
    replaced: Iterable[int],
) -> BulkChange:
    """Settle the passages whose answers changed, and keep what an undo needs."""
    change = project.bulk_changes.create(
        author=user,
        summary=summary,
        passages=list(passages),
        given=list(given),
        replaced=list(replaced),
    )
    settle_all(change.passages)
    record_event(project, user, summary, change=change)
    retrain(project)
    return change


def changes_open_to(project: Project, user: User, role: Role) -> QuerySet[BulkChange]:
    """A lead may undo anyone's change; others, their own."""
    changes = project.bulk_changes.all()
    return changes if role >= Role.LEAD else changes.filter(author=user)


@transaction.atomic
def undo_change(change: BulkChange, user: User) -> int:
    """Return how many passages are as before. Those answered since stay as they are."""
    project = change.project
    take_turn(project)
    if not project.bulk_changes.filter(pk=change.pk, undone=False).update(undone=True):
        return 0
    restored = set(change.passages)
    for ids in batched(change.passages, CHUNK):
        later = Answer.objects.current().filter(
            passage__in=ids, created_at__gt=change.created_at
        )
        later = later.exclude(source=Source.MODEL)
        restored -= set(later.values_list("passage", flat=True))
    for ids in batched(change.given, CHUNK):
        split = Passage.objects.filter(sent_back__in=ids)
        restored -= set(split.values_list("pk", flat=True))
    if not restored:
        raise Refused(
            "Each of those items was sent back or answered since, so nothing is undone."
        )
    for answers in _on(restored, change.given):
        Answer.objects.filter(pk__in=answers).supersede()
    for answers in _on(restored, change.replaced):
        Answer.objects.filter(pk__in=answers).update(superseded_at=None)
        Passage.objects.filter(sent_back__in=answers).update(sent_back=None)
    settle_all(list(restored))
    record_event(project, user, f"undid this: {change.summary}")
    retrain(project)
    return len(restored)


def _on(passages: set[int], answers: list[int]) -> Iterator[list[int]]:
    for ids in batched(answers, CHUNK):
        rows = Answer.objects.filter(pk__in=ids).values_list("pk", "passage")
        yield [pk for pk, passage in rows if passage in passages]
