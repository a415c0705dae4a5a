"""Live predictions, for the pages, the API and `handful predict` alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer

from annotator.models import ModelVersion, Project
from annotator.services.labels import label_names, offered_names
from annotator.services.versions import find_version
from annotator.worker.encoders import local_encoder
from annotator.worker.runs import Run
from annotator.worker.versions import open_model
from annotator.worker.workspace import workspace_of
from modeling.encoders.sentences import load_encoder
from modeling.portable import predict_texts
from modeling.types import Pool

EXCERPT = 400


def predict(run: Run) -> list[dict[str, Any]]:
    options = run.job.options
    rows = predict_with(find_version(run.project, options["number"]), options["texts"])
    if count := options["neighbours"]:
        for row in rows:
            row["nearest"] = _nearest_examples(run.project, row["text"], count)
    return rows


def predict_with(version: ModelVersion, texts: Sequence[str]) -> list[dict[str, Any]]:
    project = version.project
    names = version.with_merged(offered_names(project))
    return predict_texts(open_model(version), project.task, texts, names)


def _nearest_examples(project: Project, text: str, count: int) -> list[dict[str, Any]]:
    workspace, names = workspace_of(project), label_names(project)
    answers = workspace.training_answers()
    if not (rows := list(answers)):
        return []
    examples = workspace.pool.take(rows)
    closest = np.argsort(-_likeness(examples, text, project.encoder), kind="stable")
    return [
        {
            "text": examples.passages[place].text[:EXCERPT],
            "labels": sorted({names[mark.label] for mark in answers[rows[place]]}),
        }
        for place in closest[:count]
    ]


def _likeness(examples: Pool, text: str, encoder: str) -> np.ndarray:
    """By meaning where the passages have vectors, else by spelling."""
    if examples.vectors is not None:
        return examples.vectors @ load_encoder(local_encoder(encoder)).encode([text])[0]
    texts = [text, *examples.texts]
    counts = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 3)).transform(texts)
    return (counts[1:] @ counts[0].T).toarray().ravel()
