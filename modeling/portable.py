"""A model outside the app: a folder that needs no network, and plain rows out."""

import math
import shutil
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from modeling.encoders.files import copy_encoder, encoder_folder
from modeling.learners import load_model, passages_of
from modeling.model_files import encoder_of, read_manifest, write_manifest
from modeling.types import Model, Pool, Prediction, Task

ENCODER_FOLDER = "encoder"

Row = dict[str, Any]
Names = Mapping[int, str]


class PortableModel:
    def __init__(self, folder: Path) -> None:
        manifest = read_manifest(folder)
        self.task: Task = manifest["task"]
        self.label_names = {
            label["id"]: label["name"]
            for label in manifest["labels"]
            if label["name"] is not None  # Deleted before the export.
        }
        bundled = folder.resolve() / ENCODER_FOLDER
        self.model = load_model(
            folder, encoder=str(bundled) if bundled.is_dir() else None
        )

    def predict(self, texts: Sequence[str]) -> list[Row]:
        if isinstance(texts, str):
            raise TypeError("predict takes a list of texts; for one, pass [text].")
        return predict_texts(self.model, self.task, list(texts), self.label_names)


def bundle(
    model_folder: Path,
    target: Path,
    *,
    encoder: str | None = None,
    label_names: Names | None = None,
) -> None:
    """Copy a saved model and its encoder into `target`, for `modeling.load`.

    `encoder` replaces the stored name. `label_names` are the labels as they stand
    now, if some were renamed or deleted after training.
    """
    manifest = read_manifest(model_folder)
    if manifest["encoder"]:
        source = encoder_folder(encoder_of(manifest, encoder))
        copy_encoder(source, target / ENCODER_FOLDER)
        manifest |= {"encoder": ENCODER_FOLDER, "own_encoder": False}
    if label_names is not None:
        manifest["labels"] = [
            {"id": label["id"], "name": label_names.get(label["id"])}
            for label in manifest["labels"]
        ]
    shutil.copytree(model_folder, target, dirs_exist_ok=True)
    write_manifest(target, manifest)


def predict_texts(
    model: Model, task: Task, texts: Sequence[str], label_names: Names
) -> list[Row]:
    """Return a row per text: "text", with "labels" and "confidence" or with "spans".

    A label that is not in `label_names`, having been deleted, is never predicted.
    """
    documents = [passages_of(task, text) for text in texts]
    predictions = iter(model.predict(Pool([p for cut in documents for p in cut])))
    describe = {"classify": _one_label, "multilabel": _labels, "spans": _spans}[task]
    return [
        {"text": text, **describe(list(islice(predictions, len(cut))), label_names)}
        for text, cut in zip(texts, documents, strict=True)
    ]


def _one_label(predictions: list[Prediction], names: Names) -> Row:
    [prediction] = predictions
    guesses = [guess for guess in prediction.guesses if guess.mark.label in names]
    if prediction.marks and guesses:
        mark, confidence = guesses[0]
        return {"labels": [names[mark.label]], "confidence": round(confidence, 4)}
    none_applies = max(0.0, 1 - sum(guess.confidence for guess in guesses))
    return {"labels": [], "confidence": round(none_applies, 4)}


def _labels(predictions: list[Prediction], names: Names) -> Row:
    """The confidence is that the whole set is right."""
    [prediction] = predictions
    confidence = math.prod(
        confidence if mark in prediction.marks else 1 - confidence
        for mark, confidence in prediction.guesses
        if mark.label in names
    )
    found = (names[mark.label] for mark in prediction.marks if mark.label in names)
    # Labels that were merged after training share a name.
    return {"labels": list(dict.fromkeys(found)), "confidence": round(confidence, 4)}


def _spans(predictions: list[Prediction], names: Names) -> Row:
    spans = sorted(
        (mark.start, mark.end, names[mark.label])
        for prediction in predictions
        for mark in prediction.marks
        if mark.label in names
    )
    return {
        "spans": [
            {"start": start, "end": end, "label": label} for start, end, label in spans
        ]
    }
