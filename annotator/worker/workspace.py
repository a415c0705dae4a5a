"""A project's passages, vectors and learner, kept in memory between rounds."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from annotator.models import Passage, Project, Side
from annotator.worker.encoders import local_encoder
from annotator.worker.passages import load_passages
from annotator.worker.vectors import load_vectors
from modeling.learners import make_learner, needs_vectors
from modeling.types import Learner, Pool, Vectors


class Workspace:
    """The pool holds no reserved passage: not even its text trains the model."""

    def __init__(self, project: Project) -> None:
        self.task, self.encoder = project.task, project.encoder
        self._uses_vectors = bool(self.encoder) and needs_vectors(self.task)
        published = Passage.objects.published().filter(project=project)
        passages = load_passages(published.filter(side=Side.POOL))
        self.ids = list(passages)
        if self._uses_vectors:
            encoded, self._vectors = load_vectors(project, self.encoder)
            self._places = {pk: place for place, pk in enumerate(encoded.tolist())}
            # A new import joins as it is encoded.
            self.ids = [pk for pk in self.ids if pk in self._places]
        self.rows = {pk: row for row, pk in enumerate(self.ids)}
        self.pool = Pool([passages[pk] for pk in self.ids], self._vectors_of(self.ids))

    @cached_property
    def learner(self) -> Learner:
        encoder = local_encoder(self.encoder) or None
        return make_learner(self.task, self.pool, encoder=encoder)

    def others(self, ids: Sequence[int]) -> Pool:
        """Any of the project's passages, say reserved ones, ready to be predicted."""
        passages = load_passages(Passage.objects.filter(pk__in=ids))
        return Pool([passages[pk] for pk in ids], self._vectors_of(ids))

    def _vectors_of(self, ids: Sequence[int]) -> Vectors | None:
        if not self._uses_vectors or not all(pk in self._places for pk in ids):
            return None
        return self._vectors[[self._places[pk] for pk in ids]].astype(np.float32)


def workspace_of(project: Project) -> Workspace:
    # An id alone may name another project, once a backup has been restored.
    return _cached_workspace(project, (project.created_at, *contents_of(project)))


def contents_of(project: Project) -> tuple[object, ...]:
    """Changes whenever the project's pool, or how it is encoded, does."""
    imports = project.imports.filter(published=True).order_by("pk")
    shards = project.shards.filter(encoder=project.encoder).order_by("pk")
    return (
        project.encoder,
        *imports.values_list("pk", "passage_count"),
        *shards.values_list("pk", flat=True),
    )


@lru_cache(maxsize=2)
def _cached_workspace(project: Project, contents: tuple[object, ...]) -> Workspace:
    return Workspace(project)
