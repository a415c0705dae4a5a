"""An imported test set, which scores the model in place of the reserved sample."""

from django.db.models import QuerySet

from annotator.models import Import, Passage, Project, Side
from annotator.services.errors import Refused
from annotator.services.undone_texts import undone_twins
from annotator.services.unlearning import unlearn


def ids_of_test_sets(project: Project) -> set[int]:
    """A training that sees these change may have learnt texts that are now in one."""
    sets = project.imports.filter(published=True, is_test_set=True)
    sets = sets.exclude(report__has_key="undone")  # An undo keeps what was reviewed.
    return set(sets.values_list("pk", flat=True))


def passages_of_test_set(project: Project) -> QuerySet[Passage]:
    return Passage.objects.filter(origin__in=sorted(ids_of_test_sets(project)))


def adopt_test_set(origin: Import) -> None:
    if unlabelled := origin.passages.filter(final=None).order_by("pk").first():
        raise Refused(
            "Every text of a test set needs its labels, and "
            f"“{unlabelled.text[:60]}” has none. Label it, or leave it out."
        )
    origin.passages.update(side=Side.TEST)


def withhold_twins(origin: Import) -> None:
    """A copy of a test text can still be labelled, but it never trains."""
    project = origin.project
    in_test = passages_of_test_set(project).values("item__draw")
    twins = project.passages.filter(side=Side.POOL, item__draw__in=in_test)
    if origin.is_test_set:
        present = twins.order_by("item").values_list("item", flat=True)[:1]
        if learnt := [*present, *undone_twins(origin)]:
            unlearn(project, first_item=min(learnt))
    project.leases.filter(passage__in=twins, holder=None).delete()
    twins.update(side=Side.RESERVED, assignee=None)


def pardon_pretrainings(undone: Import) -> None:
    """With the last test set gone, it no longer matters what they have read."""
    if not ids_of_test_sets(undone.project) - {undone.pk}:
        undone.project.pretrainings.update(saw_test_texts=False)
