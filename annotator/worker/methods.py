"""A project's method, ready for `modeling`."""

from dataclasses import replace
from posixpath import split

from annotator.services.mirrors import path_of
from annotator.worker.encoders import local_encoder
from modeling.learners import make_learner
from modeling.methods import Method
from modeling.types import Learner, Pool, Task


def learner_for(task: Task, pool: Pool, encoder: str, method: Method) -> Learner:
    """`encoder` and the method's vector file may be names in the storage."""
    if method.vector_file:
        folder, name = split(method.vector_file)
        method = replace(method, vector_file=str(path_of(folder) / name))
    return make_learner(
        task, pool, encoder=local_encoder(encoder) or None, method=method
    )
