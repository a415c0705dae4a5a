"""The training answers, for models that must predict one as if they had not seen it."""

from typing import NamedTuple

from annotator.services.encoders import untuned_encoder
from annotator.services.finals import final_marks
from annotator.worker.encoders import local_encoder
from annotator.worker.passages import load_passages
from annotator.worker.runs import Run
from annotator.worker.working_sample import learnt_passages
from annotator.worker.workspace import workspace_of
from modeling.encoders.sentences import load_encoder
from modeling.learners import needs_vectors
from modeling.types import Mark, Pool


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
    ids = [pk for pk in passages if pk in finals]
    pool = Pool([passages[pk] for pk in ids])
    if ids and name and needs_vectors(project.task):
        if name == project.encoder:
            pool = workspace_of(project).others(ids)
        if pool.vectors is None:
            texts = [passage.text for passage in pool.passages]
            encoder = load_encoder(local_encoder(name))
            pool = Pool(pool.passages, encoder.encode(texts, run.step("Encoding")))
    answers = {row: finals[pk] for row, pk in enumerate(ids)}
    return Answered(ids, pool, answers, local_encoder(name) or None)
