"""The corpora beside the checkout, with each text encoded once and kept on disk."""

import gzip
import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.classification.derived import DERIVED
from modeling.encoders.catalog import ENGLISH, default_encoder
from modeling.encoders.sentences import load_encoder
from modeling.simulation import Document, Split
from modeling.types import LabelText, Mark, Task

ROOT = Path(__file__).resolve().parents[2]
CORPORA = ROOT.parent / "shared" / "corpora"
RESULTS = ROOT / "benchmarks" / "results" / "classification"
TEXTS_A_FILE = 2048
# The rows are shuffled, and encoding all 7,532 of these would take six more minutes.
TEST_ROWS = {"newsgroups": 2048}

BUDGETS = {
    "banking77": [77, 154, 385, 770],
    "clinc150": [150, 300, 750],
    "intents250": [253, 506, 1265],
    "newsgroups": [40, 120, 400],
    "r52": [52, 156, 260, 520],
    "reuters": [90, 270, 540],
    "hyperpartisan": [40, 80, 160, 320],
    "rare_topic": [20, 40, 80],
    "portuguese": [50, 100, 200],
}


@dataclass(frozen=True, eq=False)
class Corpus:
    name: str
    task: Task
    labels: list[LabelText]
    train: Split
    test: Split
    encoder: str = ENGLISH


def load_corpus(name):
    train, test = read_rows(name, "train"), read_rows(name, "test")
    test = test[: TEST_ROWS.get(name)]
    names = sorted({label for row in train + test for label in row["labels"]})
    ids = {label: number for number, label in enumerate(names)}
    task = "multilabel" if any(len(row["labels"]) > 1 for row in train) else "classify"
    encoder = default_encoder(task, [row["text"] for row in train])

    def split(rows):
        documents = [
            Document(row["text"], [Mark(ids[label]) for label in row["labels"]])
            for row in rows
        ]
        cut = Split.of(task, documents)
        vectors = cached_vectors([row["text"] for row in rows], encoder)
        return replace(cut, pool=replace(cut.pool, vectors=vectors))

    labels = [LabelText(number, label) for label, number in ids.items()]
    return Corpus(name, task, labels, split(train), split(test), encoder)


def read_rows(corpus, split):
    if corpus in DERIVED:
        source, derive = DERIVED[corpus]
        return derive(read_rows(source, split))
    with gzip.open(CORPORA / corpus / f"{split}.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def cached_vectors(texts, encoder):
    """Keyed by text, since some of the corpora are parts of others."""
    folder = RESULTS / "vectors" / encoder.replace("/", "--")
    folder.mkdir(parents=True, exist_ok=True)
    known = {}
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as stored:
            known.update(zip(stored["keys"].tolist(), stored["vectors"], strict=True))
    keys = [hashlib.sha256(text.encode()).hexdigest()[:20] for text in texts]
    pairs = zip(keys, texts, strict=True)
    missing = list({key: text for key, text in pairs if key not in known}.items())
    for start in range(0, len(missing), TEXTS_A_FILE):
        new_keys, new_texts = zip(*missing[start : start + TEXTS_A_FILE], strict=True)
        vectors = load_encoder(encoder).encode(new_texts)
        np.savez(folder / f"{new_keys[0]}.npz", keys=new_keys, vectors=vectors)
        known.update(zip(new_keys, vectors, strict=True))
    return np.stack([known[key] for key in keys])
