"""Items whose label is trusted. The queue mixes them in, to see who needs help."""

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.models import Job, KnownAnswer, Passage, Project, Side, Source, User
from annotator.services.errors import Refused
from annotator.services.events import counted, record_event
from annotator.services.finals import labelled_passages
from annotator.services.jobs import request_job

MOST_AT_ONCE = 1000
GROWTH = 1.2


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
    request_job(project, "disguise")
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


def ready_to_serve(project: Project) -> QuerySet[KnownAnswer]:
    """Those that look like any other item: with a suggestion, once others have one."""
    labelled = project.known_answers.filter(passage__final__isnull=False)
    if not project.versions.exists():
        return labelled
    return labelled.filter(Q(prediction__isnull=False) | ~Q(passage__side=Side.POOL))


def needing_suggestions(project: Project) -> QuerySet[KnownAnswer]:
    """A reserved one needs none: it passes for a random check."""
    return project.known_answers.filter(passage__side=Side.POOL)


def disguise_if_due(project: Project, answers: int) -> None:
    """Their suggestions keep pace with the model, or poor ones would give them away."""
    known = needing_suggestions(project)
    if not known.exists():
        return
    last = project.jobs.filter(kind="disguise", state=Job.State.DONE).last()
    basis = last and last.result
    is_stale = not basis or answers >= GROWTH * basis["answers"]
    if is_stale or known.filter(prediction__isnull=True).exists():
        request_job(project, "disguise")
