"""The deeper tier: train the encoder itself, and keep it if it validates better."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from modeling import validation
from modeling.classifiers.encoder_training import train_encoder
from modeling.classifiers.learner import ClassLearner
from modeling.classifiers.model import Classifier
from modeling.encoders.files import copy_encoder, encoder_folder
from modeling.encoders.sentences import SentenceEncoder
from modeling.metrics import Counts, count_matches, macro_f1
from modeling.types import (
    Answers,
    LabelText,
    Pool,
    Progress,
    Task,
    Verdict,
    ignore_progress,
)

FEWEST_ANSWERS = 10
# Both encoders are judged on a sample of a larger pool, to spare encoding all of it.
MOST_UNLABELLED = 10_000
MOST_LABELLED = 10_000
SHARE_OF_WINS = 0.8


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
    rng = np.random.default_rng(seed)
    pool, answers = _sample(pool, answers, rng)
    training, held_out = validation.hold_out(pool.passages, answers)
    if min(len(held_out), len(training)) < FEWEST_ANSWERS:
        return validation.UNTRIED
    learner = ClassLearner(task, pool, encoder=encoder)
    if not (teacher := learner.fit(labels, training, seed=seed)):
        return validation.UNTRIED

    source = encoder_folder(encoder)
    student = SentenceEncoder(source)
    train_encoder(student, learner, teacher, training, rng, progress)
    with TemporaryDirectory() as scratch:
        copy_encoder(source, Path(scratch), weights=False)
        student.network.save_pretrained(scratch)
        tuned = ClassLearner(task, Pool(pool.passages), encoder=scratch)
        if not (model := tuned.fit(labels, training, seed=seed)):
            return validation.UNTRIED
        before = _count(learner, teacher, held_out)
        verdict = judge(before, _count(tuned, model, held_out), rng)
        if verdict.better:
            copy_encoder(Path(scratch), folder)
    return verdict


def judge(before: Counts, after: Counts, rng: np.random.Generator) -> Verdict:
    items = len(before)
    resamples = rng.multinomial(items, np.full(items, 1 / items), validation.RESAMPLES)
    verdict = validation.judge(
        before, after, macro_f1, resamples, share_of_wins=SHARE_OF_WINS
    )
    # A resample may lack a rare label, so it can win where the whole sample does not.
    return verdict._replace(better=verdict.better and verdict.after > verdict.before)


def _count(learner: ClassLearner, model: Classifier, answers: Answers) -> Counts:
    predictions = model.predict_placed(
        learner.survey.points[np.array(list(answers))],
        [learner.texts[row] for row in answers],
    )
    return count_matches(
        list(answers.values()),
        [prediction.marks for prediction in predictions],
        [label.id for label in model.labels],
    )


def _sample(
    pool: Pool, answers: Answers, rng: np.random.Generator
) -> tuple[Pool, Answers]:
    labelled = rng.permutation(sorted(answers))[:MOST_LABELLED].tolist()
    others = np.setdiff1d(np.arange(len(pool.passages)), list(answers))
    rows = labelled + rng.permutation(others)[:MOST_UNLABELLED].tolist()
    return pool.take(rows), {new: answers[old] for new, old in enumerate(labelled)}
