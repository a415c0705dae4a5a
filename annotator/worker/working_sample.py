"""The part of a very large pool on which a round works."""

from functools import reduce

import numpy as np
from django.db.models import Case, F, QuerySet, When

from annotator.models import Passage, Project, Side, Source
from annotator.services.catalogue import Ids, catalogue_of, ids_of
from annotator.services.finals import training_passages
from annotator.services.leases import open_passages
from annotator.services.sharing import next_assigned
from annotator.services.status import progress_of

LARGEST_WHOLE_POOL = 100_000
SAMPLED = 40_000
NEXT_AT_RANDOM = 5000  # What the queue serves when people outrun the worker.
ANSWERS_A_SAMPLE = 1000  # Then another is drawn.


def pool_passages(project: Project) -> QuerySet[Passage]:
    imports = project.imports.filter(published=True)
    return Passage.objects.filter(origin__in=imports, side=Side.POOL)


def is_too_large(project: Project) -> bool:
    if progress_of(project).total <= LARGEST_WHOLE_POOL:
        return False
    return pool_passages(project)[LARGEST_WHOLE_POOL:].exists()


def learnt_passages(project: Project) -> QuerySet[Passage]:
    """Of too many: the newest that people gave, and then imported ones at random."""
    labelled = training_passages(project)
    if not labelled[LARGEST_WHOLE_POOL:].exists():
        return labelled
    age = Case(When(final__source=Source.IMPORT, then=0), default=-F("final__pk"))
    chosen = labelled.order_by(age, "draw").values("pk")[:LARGEST_WHOLE_POOL]
    return Passage.objects.filter(pk__in=chosen)


def sample_number(project: Project) -> int:
    return project.answers_given // ANSWERS_A_SAMPLE


def needed_ids(project: Project) -> Ids:
    """A sample that lacks one of these is drawn again."""
    assigned = np.array(next_assigned(project), dtype=np.int64)
    return np.union1d(ids_of(learnt_passages(project)), assigned)


def draw_sample(project: Project, *, among: Ids | None) -> Ids:
    """Unlabelled passages at random, and those that may be answered before long."""
    unlabelled = project.passages.filter(side=Side.POOL, missing__gt=0)
    ids = catalogue_of(project).only(ids_of(unlabelled))
    if among is not None:
        ids = ids[np.isin(ids, among)]
    drawn = np.random.default_rng(sample_number(project)).permutation(ids)[:SAMPLED]
    pool = open_passages(project).filter(side=Side.POOL)
    upcoming = pool.order_by("draw").values_list("pk", flat=True)[:NEXT_AT_RANDOM]
    queued = ids_of(project.leases.filter(passage__side=Side.POOL), "passage")
    return reduce(np.union1d, [drawn, np.array(upcoming, dtype=np.int64), queued])
