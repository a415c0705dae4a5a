"""An imported test set, which scores the model in place of the reserved sample."""

from django.db.models import Q, QuerySet

from annotator.models import Import, Passage, Project, Scorecard, Side
from annotator.services.errors import Refused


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
    if twins.filter(final__isnull=False).exclude(origin=origin).exists():
        _forget_what_was_learnt(project)
    project.leases.filter(passage__in=twins, holder=None).delete()
    twins.update(side=Side.RESERVED, assignee=None)


def _forget_what_was_learnt(project: Project) -> None:
    """The models so far have seen test texts, so this test set cannot score them."""
    project.versions.update(
        on_curve=False, pinned=False, scores=None, saw_test_texts=True
    )
    Scorecard.objects.filter(project=project).delete()
    # One that is being replaced is still in use, and no longer the `tuned_encoder`.
    in_use = Q(encoder__startswith=f"{project.folder}/encoders/")
    tuned = Project.objects.filter(in_use | ~Q(tuned_encoder=""), pk=project.pk)
    tuned.update(encoder="", tuned_encoder="", tuned_on=0)
