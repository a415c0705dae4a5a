"""The one place where the tasks differ. Each task's code is imported on first use."""

from collections.abc import Sequence
from pathlib import Path

from modeling.augmentation.extras import LearnerOfExtras
from modeling.methods import DEFAULT, Method
from modeling.model_files import read_manifest
from modeling.passages import cut_passages
from modeling.types import (
    Answers,
    LabelText,
    Learner,
    Model,
    Passage,
    Pool,
    Progress,
    Task,
    Verdict,
    ignore_progress,
)


def needs_vectors(task: Task) -> bool:
    """Whether a learner with an encoder expects `Pool.vectors` from its caller."""
    return task != "spans"


def passages_of(task: Task, text: str) -> list[Passage]:
    """The stretches of a document that get one answer each."""
    ranges = cut_passages(text) if task == "spans" else [(0, len(text))]
    return [Passage(text, start, end) for start, end in ranges]


def make_learner(
    task: Task, pool: Pool, *, encoder: str | None, method: Method = DEFAULT
) -> Learner:
    """With no encoder, a model that needs one gives way to the default on words."""
    method.check(task)
    learner = _learner_of_model(task, pool, encoder, method)
    if not method.augmentation:
        return learner
    from modeling.augmentation.learner import AugmentedLearner

    return AugmentedLearner(learner, task, pool, encoder=encoder, method=method)


def _learner_of_model(
    task: Task, pool: Pool, encoder: str | None, method: Method
) -> LearnerOfExtras:
    if method.model != "default" and method.can_start(encoder):
        from modeling.toolbox.learner import ToolboxLearner

        return ToolboxLearner(task, pool, encoder=encoder, method=method)
    if task == "spans":
        from modeling.taggers.learner import SpanLearner

        return SpanLearner(pool, encoder=encoder)
    from modeling.classifiers.learner import ClassLearner

    return ClassLearner(task, pool, encoder=encoder)


def load_model(folder: Path, *, encoder: str | None = None) -> Model:
    """`encoder` replaces the name stored with the model, for one that has moved."""
    manifest = read_manifest(folder)
    if "model" in manifest:
        from modeling.toolbox.model import ToolboxModel

        return ToolboxModel.load(folder, encoder=encoder)
    if manifest["task"] == "spans":
        from modeling.taggers.model import Tagger

        return Tagger.load(folder, encoder=encoder)
    from modeling.classifiers.model import Classifier

    return Classifier.load(folder, encoder=encoder)


def fine_tune(
    task: Task,
    pool: Pool,
    labels: Sequence[LabelText],
    answers: Answers,
    *,
    encoder: str,
    folder: Path,
    seed: int,
    progress: Progress = ignore_progress,
) -> Verdict:
    """Train the encoder itself, and validate it on held-out training labels.

    Only if it is better does `folder` get an encoder, named by the folder's path.
    """
    if task == "spans":
        from modeling.taggers.fine_tuning import fine_tune as tune_tagger

        return tune_tagger(
            pool,
            labels,
            answers,
            encoder=encoder,
            folder=folder,
            seed=seed,
            progress=progress,
        )
    from modeling.classifiers.fine_tuning import fine_tune as tune_classifier

    return tune_classifier(
        task,
        pool,
        labels,
        answers,
        encoder=encoder,
        folder=folder,
        seed=seed,
        progress=progress,
    )
