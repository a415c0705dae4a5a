"""Run the loop once on part of a corpus, and keep each model's verdict on the rest.

The rest stands for a project's pool: a replay draws its reserved sample from it, and
the score on all of it is the truth. No test file is read.
"""

import sys
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from benchmarks.classification.corpora import ROOT, cached_vectors, read_rows
from modeling.encoders.catalog import ENGLISH
from modeling.learners import make_learner
from modeling.loop import run_round
from modeling.scoring.certainty import certainty_of
from modeling.scoring.intervals import plain_scores
from modeling.scoring.tally import Tally
from modeling.simulation import Document, Split
from modeling.types import LabelText, Mark

RESULTS = ROOT / "benchmarks" / "results" / "scores"
MATRICES = ["right", "spurious", "missed", "said", "belief", "doubt"]
GROWTH = 1.3
MOST_TO_LEARN_FROM = 4000
MOST_HELD_OUT = 6000


class Setting(NamedTuple):
    corpus: str
    task: str
    most_labels: int
    encoder: str | None = ENGLISH
    biased_import: bool = False
    long_documents: bool = False


SETTINGS = {
    "banking77": Setting("banking77", "classify", 2000),
    "r52": Setting("r52", "classify", 1200),
    "reuters": Setting("reuters", "multilabel", 1200),
    "intents250": Setting("intents250", "classify", 2000),
    "hyperpartisan": Setting("hyperpartisan", "classify", 200),
    "wnut17": Setting("wnut17", "spans", 700, encoder=None),
    "lener_br": Setting("lener_br", "spans", 300, encoder=None, long_documents=True),
    "banking77-biased": Setting("banking77", "classify", 1500, biased_import=True),
    "clinc150": Setting("clinc150", "classify", 2000),
    "newsgroups": Setting("newsgroups", "classify", 1200, encoder=None),
    "r52-biased": Setting("r52", "classify", 1200, encoder=None, biased_import=True),
    "ncbi_disease": Setting("ncbi_disease", "spans", 200, encoder=None),
}


@dataclass(frozen=True)
class Stage:
    """One model of a learning curve, on every held-out passage."""

    trained_on: int
    uses: np.ndarray
    tally: Tally
    certainties: np.ndarray

    @cached_property
    def truth(self):
        return plain_scores(self.tally)


def load_stages(name, seed):
    path = RESULTS / f"{name}.{seed}.npz"
    if not path.exists():
        print(f"Training on {name}, seed {seed}", file=sys.stderr)
        _save(list(_run_loop(SETTINGS[name], seed)), path)
    with np.load(path) as file:
        stored = dict(file)
    documents = stored["documents"]
    size = len(documents)
    stacked = sparse.csr_array(
        (stored["data"], stored["indices"], stored["indptr"]), stored["shape"]
    )
    blocks = (stacked[at : at + size] for at in range(0, stacked.shape[0], size))
    return [
        Stage(
            int(trained_on),
            uses,
            Tally(*(next(blocks) for _ in MATRICES), np.ones(size, bool), documents),
            certainties,
        )
        for trained_on, uses, certainties in zip(
            stored["trained_on"], stored["uses"], stored["certainties"], strict=True
        )
    ]


def _save(stages, path):
    stacked = sparse.vstack(
        [getattr(stage.tally, name) for stage in stages for name in MATRICES], "csr"
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(
        path,
        **{
            key: getattr(stacked, key) for key in ["data", "indices", "indptr", "shape"]
        },
        documents=stages[0].tally.documents,
        trained_on=[stage.trained_on for stage in stages],
        uses=[stage.uses for stage in stages],
        certainties=[stage.certainties for stage in stages],
    )


def _run_loop(setting, seed):
    rng = np.random.default_rng(seed)
    labels, documents = _read(setting.corpus)
    documents = [documents[row] for row in rng.permutation(len(documents))]
    old = []
    if setting.biased_import:
        old, documents = _take_old_labels(documents, labels, rng)
    cut = min(MOST_TO_LEARN_FROM, len(documents) * 2 // 5)
    train = _split(setting, old + documents[:cut])
    held_out = _split(setting, documents[cut : cut + MOST_HELD_OUT])
    learner = make_learner(setting.task, train.pool, encoder=setting.encoder)
    answers = {row: train.answers[row] for row in range(len(old))}
    while len(answers) <= setting.most_labels:
        candidates = np.setdiff1d(list(train.answers), list(answers))
        count = max(20, int(len(answers) * (GROWTH - 1)))
        model, queue = run_round(
            learner, labels, answers, candidates, count=count, seed=seed
        )
        if model and answers:
            yield _stage(model, labels, answers, held_out)
        if not len(queue):
            return
        answers |= {row: train.answers[row] for row in queue.tolist()}


def _stage(model, labels, answers, held_out):
    predictions = model.predict(held_out.pool)
    tally = Tally.of(
        list(held_out.answers.values()),
        predictions,
        held_out.document_of,
        [label.id for label in labels],
    )
    given = [mark.label for marks in answers.values() for mark in marks]
    uses = np.bincount(given, minlength=len(labels))
    return Stage(len(answers), uses, tally, np.array([*map(certainty_of, predictions)]))


def _take_old_labels(documents, labels, rng):
    """An earlier effort labelled 400 short texts, from a third of the classes."""
    favoured = set(rng.permutation(len(labels))[: len(labels) // 3].tolist())
    ranked = sorted(
        range(len(documents)),
        key=lambda row: (
            documents[row].marks[0].label not in favoured,
            len(documents[row].text),
        ),
    )
    taken = set(ranked[:400])
    rest = [document for row, document in enumerate(documents) if row not in taken]
    return [documents[row] for row in sorted(taken)], rest


def _read(corpus):
    rows = read_rows(corpus, "train")
    marks = [
        [(name,) for name in row.get("labels", [])]
        + [(span["label"], span["start"], span["end"]) for span in row.get("spans", [])]
        for row in rows
    ]
    names = sorted({mark[0] for each in marks for mark in each})
    ids = {name: number for number, name in enumerate(names)}
    documents = [
        Document(row["text"], [Mark(ids[name], *offsets) for name, *offsets in each])
        for row, each in zip(rows, marks, strict=True)
    ]
    return [LabelText(number, name) for name, number in ids.items()], documents


def _split(setting, documents):
    split = Split.of(setting.task, documents)
    if setting.encoder is None:
        return split
    vectors = cached_vectors([document.text for document in documents], setting.encoder)
    return replace(split, pool=replace(split.pool, vectors=vectors))
