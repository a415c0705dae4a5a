"""Items whose label is trusted. The queue mixes them in, to see who needs help."""

from django.db import transaction
from django.db.models import QuerySet

from annotator.models import KnownAnswer, Passage, Project, Source, User
from annotator.services.errors import Refused
from annotator.services.events import counted, record_event
from annotator.services.finals import labelled_passages

MOST_AT_ONCE = 1000


def add_known_answers(project: Project, *, by: User, origin: int | None = None) -> int:
    """Take the labels that came in one import or, with none named, reviewers' own."""
    passages = labelled_passages(project)
    if origin:
        passages = passages.filter(origin=origin, final__source=Source.IMPORT)
    else:
        passages = passages.filter(final__source=Source.REVIEW)
    return _add(project, passages, by)


def make_known(passage: Passage, *, by: User) -> None:
    _add(passage.project, labelled_passages(passage.project).filter(pk=passage.pk), by)


@transaction.atomic
def _add(project: Project, passages: QuerySet[Passage], by: User) -> int:
    new = passages.filter(known_answer=None).order_by("draw")
    ids = list(new.values_list("pk", flat=True)[:MOST_AT_ONCE])
    if not ids:
        raise Refused("There is no such label that is not a known answer already.")
    KnownAnswer.objects.bulk_create(
        (KnownAnswer(project=project, passage_id=pk) for pk in ids),
        ignore_conflicts=True,
    )
    record_event(project, by, f"added {counted(len(ids), 'known answer')}")
    return len(ids)


@transaction.atomic
def remove_known_answers(
    project: Project, *, by: User, passage: Passage | None = None
) -> None:
    """Remove one, or all. Their labels stay, and so do people's scores on them."""
    known = project.known_answers.all()
    removed, _ = (known.filter(passage=passage) if passage else known).delete()
    if removed:
        record_event(project, by, f"removed {counted(removed, 'known answer')}")
