"""A trained classifier: texts in, marks and guesses out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from modeling.classifiers.head import Head
from modeling.classifiers.outcomes import OUTCOMES
from modeling.classifiers.profiles import Profiles
from modeling.classifiers.space import Points, Space
from modeling.classifiers.storage import load_arrays, save_arrays
from modeling.model_files import (
    describe_labels,
    encoder_of,
    labels_of,
    read_manifest,
    write_manifest,
)
from modeling.types import Guess, LabelText, Mark, Pool, Prediction, Task, Vectors

GUESSES = 5
TEXTS_AT_ONCE = 4096
ARRAYS = "classifier.safetensors"


def encode(texts: Sequence[str], encoder: str | None) -> Vectors | None:
    if encoder is None:
        return None
    # Importing transformers takes seconds, which a model of words alone is spared.
    from modeling.encoders.sentences import load_encoder

    return load_encoder(encoder).encode(texts)


def vectors_of(pool: Pool, encoder: str | None) -> Vectors | None:
    if encoder and pool.vectors is not None:
        return pool.vectors
    return encode(pool.texts, encoder)


def prediction_of(
    labels: Sequence[LabelText],
    known: NDArray[np.bool_],
    probabilities: Vectors,
    chosen: NDArray[np.bool_],
) -> Prediction:
    """Each array has a place for each label, and perhaps one for "none applies"."""
    ranked = np.argsort(-probabilities[: len(labels)], kind="stable")
    ranked = ranked[known[ranked]]
    shown = ranked[(np.arange(len(ranked)) < GUESSES) | chosen[ranked]]
    guesses = {
        column: Guess(Mark(labels[column].id), float(probabilities[column]))
        for column in shown.tolist()
    }
    marks = tuple(guess.mark for column, guess in guesses.items() if chosen[column])
    return Prediction(marks, tuple(guesses.values()))


@dataclass(frozen=True)
class Classifier:
    """Its classes are `labels` and then, if annotators used it, "no label applies"."""

    task: Task
    encoder: str | None
    labels: Sequence[LabelText]
    space: Space
    head: Head
    profiles: Profiles | None = None

    def predict(self, pool: Pool) -> list[Prediction]:
        predictions: list[Prediction] = []
        rows = range(len(pool.passages))
        for start in rows[::TEXTS_AT_ONCE]:
            part = pool.take(rows[start : start + TEXTS_AT_ONCE])
            texts = part.texts
            points = self.space.place(texts, vectors_of(part, self.encoder))
            predictions += self.predict_placed(points, texts)
        return predictions

    def predict_placed(self, points: Points, texts: Sequence[str]) -> list[Prediction]:
        probabilities = self.head.confidences(points)
        if self.profiles:
            probabilities = self.profiles.reorder(probabilities, points.words, texts)
        chosen = self.head.outcome.decide(probabilities, self.head.thresholds)
        return [
            prediction_of(self.labels, self.head.known, *each)
            for each in zip(probabilities, chosen, strict=True)
        ]

    def save(self, folder: Path) -> None:
        save_arrays(self.space, self.head, self.profiles, folder / ARRAYS)
        labels = describe_labels(self.labels)
        write_manifest(
            folder, {"task": self.task, "encoder": self.encoder, "labels": labels}
        )

    @classmethod
    def load(cls, folder: Path, *, encoder: str | None = None) -> "Classifier":
        manifest = read_manifest(folder)
        task = manifest["task"]
        space, head, profiles = load_arrays(folder / ARRAYS, OUTCOMES[task])
        labels = labels_of(manifest)
        encoder = encoder_of(manifest, encoder) or None
        return cls(task, encoder, labels, space, head, profiles)
