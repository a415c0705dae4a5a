"""The deeper tier: train the encoder itself, and keep it if it validates better."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from modeling.classifiers.encoder_training import train_encoder
from modeling.classifiers.learner import ClassLearner
from modeling.classifiers.model import Classifier
from modeling.encoders.files import copy_encoder, encoder_folder
from modeling.encoders.sentences import SentenceEncoder
from modeling.metrics import count_matches, macro_f1
from modeling.types import (
    Answers,
    LabelText,
    Pool,
    Progress,
    Task,
    Verdict,
    ignore_progress,
)

HELD_OUT_ONE_IN = 5
FEWEST_HELD_OUT = 10
# Both encoders are judged on a sample of a larger pool, to spare encoding all of it.
MOST_UNLABELLED = 10_000
MOST_LABELLED = 10_000
RESAMPLES = 200
WINNING_RESAMPLES = 0.8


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
    texts = [passage.text for passage in pool.passages]
    # By the text's hash, so no earlier tuning has trained on what this one holds out.
    held_out = [row for row in answers if is_held_out(texts[row])]
    training = {
        row: marks for row, marks in answers.items() if not is_held_out(texts[row])
    }
    learner = ClassLearner(task, pool, encoder=encoder)
    teacher = learner.fit(labels, training, seed=seed)
    if teacher is None or len(held_out) < FEWEST_HELD_OUT:
        return Verdict(False, 0.0, 0.0)

    source = encoder_folder(encoder)
    student = SentenceEncoder(source)
    train_encoder(student, learner, teacher, training, rng, progress)
    with TemporaryDirectory() as scratch:
        copy_encoder(source, Path(scratch), weights=False)
        student.network.save_pretrained(scratch)
        tuned = ClassLearner(task, Pool(pool.passages), encoder=scratch)
        model = tuned.fit(labels, training, seed=seed)

        def counts(judged: ClassLearner, fitted: Classifier | None) -> np.ndarray:
            points = judged.survey.points[np.array(held_out)]
            marks = (
                [each.marks for each in fitted.predict_placed(points)]
                if fitted
                else [()] * len(held_out)
            )
            truth = [answers[row] for row in held_out]
            return count_matches(truth, marks, [label.id for label in labels])

        verdict = judge(counts(learner, teacher), counts(tuned, model), rng)
        if verdict.better:
            copy_encoder(Path(scratch), folder)
    return verdict


def is_held_out(text: str) -> bool:
    return zlib.crc32(text.encode()) % HELD_OUT_ONE_IN == 0


def judge(before: np.ndarray, after: np.ndarray, rng: np.random.Generator) -> Verdict:
    """Better means better on most resamples of the items, not by the luck of a few.

    before, after: (items, labels, 3) counts.
    """
    items = len(before)
    resamples = rng.multinomial(items, np.full(items, 1 / items), RESAMPLES).astype(
        float
    )
    old, new = (macro_f1(np.tensordot(resamples, each, 1)) for each in (before, after))
    scores = float(macro_f1(before.sum(axis=0))), float(macro_f1(after.sum(axis=0)))
    better = scores[1] > scores[0] and (new > old).mean() >= WINNING_RESAMPLES
    return Verdict(bool(better), *scores)


def _sample(
    pool: Pool, answers: Answers, rng: np.random.Generator
) -> tuple[Pool, Answers]:
    labelled = rng.permutation(sorted(answers))[:MOST_LABELLED].tolist()
    others = np.setdiff1d(np.arange(len(pool.passages)), list(answers))
    rows = labelled + rng.permutation(others)[:MOST_UNLABELLED].tolist()
    return pool.take(rows), {new: answers[old] for new, old in enumerate(labelled)}
