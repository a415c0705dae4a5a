"""The training answers, for models that must predict one as if they had not seen it."""

from typing import NamedTuple

from annotator.models import Project
from annotator.services.encoders import untuned_encoder
from annotator.services.finals import final_marks
from annotator.worker.encoders import local_encoder
from annotator.worker.passages import load_passages
from annotator.worker.runs import Run
from annotator.worker.vectors import StoredVectors
from annotator.worker.working_sample import learnt_passages
from modeling.encoders.sentences import load_encoder
from modeling.learners import needs_vectors
from modeling.types import Mark, Passage, Pool, Progress


class Answered(NamedTuple):
    ids: list[int]  # Of the passages, row by row.
    pool: Pool
    answers: dict[int, list[Mark]]
    encoder: str | None


def answered_passages(run: Run) -> Answered:
    project = run.project
    training = learnt_passages(project)
    finals, passages = final_marks(training), load_passages(training)
    name = untuned_encoder(project)
    answered = {pk: passage for pk, passage in passages.items() if pk in finals}
    pool = encoded_pool(project, name, answered, run.step("Encoding"))
    ids = list(answered)
    answers = {row: finals[pk] for row, pk in enumerate(ids)}
    return Answered(ids, pool, answers, local_encoder(name) or None)


def encoded_pool(
    project: Project, encoder: str, passages: dict[int, Passage], progress: Progress
) -> Pool:
    """With the stored vectors if all have one, else new ones, if the task needs any."""
    pool = Pool(list(passages.values()))
    if not (passages and encoder and needs_vectors(project.task)):
        return pool
    vectors = StoredVectors(project, encoder).of(list(passages))
    if vectors is None:
        vectors = load_encoder(local_encoder(encoder)).encode(pool.texts, progress)
    return Pool(pool.passages, vectors)
