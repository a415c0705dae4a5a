"""A project's passages, vectors and learner, kept in memory between rounds."""

from collections.abc import Sequence

import numpy as np

from annotator.models import Project
from annotator.services.caching import Latest
from annotator.services.catalogue import Ids, ids_of
from annotator.services.finals import final_marks
from annotator.services.jobs import is_under_way
from annotator.services.reserve import reserved_passages
from annotator.worker import working_sample
from annotator.worker.methods import learner_for
from annotator.worker.passages import passages_with
from annotator.worker.vectors import StoredVectors
from modeling.learners import needs_vectors
from modeling.methods import Method
from modeling.types import Answers, Learner, Pool, Vectors

RESERVED_AT_HAND = 10_000  # They lie in every shard, and each round predicts some.


class Workspace:
    """The pool holds no reserved passage: not even its text trains the model.

    Of a very large project it holds the labelled passages and a sample of the rest.
    """

    def __init__(self, project: Project) -> None:
        self.task, self.encoder = project.task, project.encoder
        self._project, self._stored = project, None
        self._learners: Latest[Learner] = Latest(owners=1)
        if self.encoder and needs_vectors(self.task):
            self._stored = StoredVectors(project, self.encoder)
        self._at_hand: dict[int, Vectors] = {}
        self.is_sample = working_sample.is_too_large(project)
        passages = passages_with(self._draw() if self.is_sample else self.whole_pool())
        self.ids = list(passages)
        self.rows = {pk: row for row, pk in enumerate(self.ids)}
        self.pool = Pool(list(passages.values()), self._vectors_of(self.ids))

    def whole_pool(self) -> list[int]:
        pool = working_sample.pool_passages(self._project)
        return self._encoded(np.sort(ids_of(pool))).tolist()

    def is_outgrown(self) -> bool:
        if not self.is_sample:
            return False
        needed = self._encoded(working_sample.needed_ids(self._project))
        return not all(pk in self.rows for pk in needed.tolist())

    def _draw(self) -> list[int]:
        project, stored = self._project, self._stored
        if stored:
            first = reserved_passages(project).values_list("pk", flat=True)
            reserved = self._encoded(np.array(first[:RESERVED_AT_HAND], np.int64))
            if (vectors := stored.of(reserved)) is not None:
                self._at_hand = dict(zip(reserved.tolist(), vectors, strict=True))
        drawn = working_sample.draw_sample(
            project, among=stored.ids if stored else None
        )
        ids = np.union1d(drawn, working_sample.needed_ids(project))
        return self._encoded(ids).tolist()

    def _encoded(self, ids: Ids) -> Ids:
        """A new import joins as it is encoded."""
        return ids[np.isin(ids, self._stored.ids)] if self._stored else ids

    def training_answers(self) -> Answers:
        finals = final_marks(working_sample.learnt_passages(self._project))
        return {self.rows[pk]: marks for pk, marks in finals.items() if pk in self.rows}

    def learner(self, method: Method) -> Learner:
        return self._learners.get(
            None,
            method,
            lambda: learner_for(self.task, self.pool, self.encoder, method),
        )

    def others(self, ids: Sequence[int]) -> Pool:
        """Any of the project's passages, say reserved ones, ready to be predicted."""
        passages = passages_with(ids)
        return Pool([passages[pk] for pk in ids], self._vectors_of(ids))

    def _vectors_of(self, ids: Sequence[int]) -> Vectors | None:
        if len(ids) and all(pk in self._at_hand for pk in ids):
            return np.stack([self._at_hand[pk] for pk in ids])
        return self._stored.of(ids) if self._stored else None


_workspaces: Latest[Workspace] = Latest(owners=2)


def workspace_of(project: Project) -> Workspace:
    # An id alone may name another project, once a backup has been restored.
    owner, stamp = (project.pk, project.created_at), _stamp(project)
    if _workspaces.get(owner, stamp, lambda: Workspace(project)).is_outgrown():
        _workspaces.forget(owner)
    return _workspaces.get(owner, stamp, lambda: Workspace(project))


def _stamp(project: Project) -> tuple[object, ...]:
    if not working_sample.is_too_large(project):
        return contents_of(project)
    shards = project.shards.filter(encoder=project.encoder).count()
    if is_under_way(project, "encode-shard"):
        shards = -shards.bit_length()  # Not at each new one, but as they double.
    imports = project.imports.filter(published=True).order_by("pk")
    return (
        project.encoder,
        *imports.values_list("pk", "passage_count"),
        shards,
        working_sample.sample_number(project),
    )


def contents_of(project: Project) -> tuple[object, ...]:
    """Changes whenever the project's pool, or how it is encoded, does."""
    imports = project.imports.filter(published=True).order_by("pk")
    shards = project.shards.filter(encoder=project.encoder).order_by("pk")
    return (
        project.encoder,
        *imports.values_list("pk", "passage_count"),
        *shards.values_list("pk", flat=True),
    )
