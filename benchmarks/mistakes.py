"""Flip a tenth of a corpus's labels, and see who finds them: Handful or cleanlab.

python -m benchmarks.mistakes [CORPUS...] [--seeds N]
"""

import argparse
import json
import time
import warnings

import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, log_loss
from sklearn.model_selection import cross_val_predict

from benchmarks.classification.corpora import ROOT, cached_vectors, read_rows
from modeling.classifiers.arrays import unit
from modeling.encoders.catalog import ENGLISH
from modeling.mistakes.ranking import rank_mistakes
from modeling.types import LabelText, Mark, Passage, Pool

RESULTS = ROOT / "benchmarks" / "results" / "mistakes"
FLIPPED = 0.1
TOP = 100


def flip(labels, vectors, kind, seed):
    """To any other class, or to the one whose mean vector is nearest."""
    rng, classes = np.random.default_rng(seed), labels.max() + 1
    if kind == "random":
        other = (labels + rng.integers(1, classes, len(labels))) % classes
    else:
        means = unit(np.eye(classes)[labels].T @ vectors)
        other = (means @ means.T - 2 * np.eye(classes)).argmax(axis=1)[labels]
    flipped = rng.permutation(len(labels)) < FLIPPED * len(labels)
    return np.where(flipped, other, labels), flipped


def handful(texts, vectors, given):
    pool = Pool([Passage(text, 0, len(text)) for text in texts], vectors)
    labels = [LabelText(label) for label in range(given.max() + 1)]
    answers = {row: [Mark(label)] for row, label in enumerate(given.tolist())}
    doubts = rank_mistakes("classify", pool, labels, answers, encoder=ENGLISH)
    return {"Handful": np.array([doubt.score for doubt in sorted(doubts)])}


def handful_without_words(texts, vectors, given):
    dots = [f"{row:b}".translate({48: ".", 49: ","}) for row in range(len(texts))]
    return {"Handful, embeddings alone": handful(dots, vectors, given)["Handful"]}


def cleanlab(texts, vectors, given):
    """Five folds of logistic regression, as regularised as fits the labels best."""
    _, given = np.unique(given, return_inverse=True)
    with warnings.catch_warnings(action="ignore"):  # Of classes with few examples.
        candidates = [
            cross_val_predict(
                LogisticRegression(C=c, max_iter=300),
                vectors,
                given,
                method="predict_proba",
            )
            for c in (1, 10, 100)
        ]
        best = min(candidates, key=lambda chances: log_loss(given, chances))
    return {
        f"cleanlab, {method}": 1 - get_label_quality_scores(given, best, method=method)
        for method in ("self_confidence", "normalized_margin")
    }


def measure(corpus, kind, seed):
    path = RESULTS / f"{corpus}.{kind}.{seed}.json"
    if path.exists():
        return json.loads(path.read_text())
    rows = read_rows(corpus, "train")
    texts = [row["text"] for row in rows]
    vectors = cached_vectors(texts, ENGLISH)
    _, labels = np.unique([row["labels"][0] for row in rows], return_inverse=True)
    given, flipped = flip(labels, vectors, kind, seed)
    figures = {}
    for method in (handful, handful_without_words, cleanlab):
        started = time.process_time()
        for name, scores in method(texts, vectors, given).items():
            ranked = flipped[np.argsort(-scores, kind="stable")]
            figures[name] = [
                ranked[:TOP].mean(),
                ranked[: flipped.sum()].mean(),
                average_precision_score(flipped, scores),
                time.process_time() - started,
            ]
    RESULTS.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(figures))
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["banking77", "r52"])
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    print(
        f"| Corpus | Flips | Method | Top {TOP} | Top tenth | Avg. precision | CPU s |"
    )
    for corpus in options.corpora:
        for kind in ("random", "near"):
            runs = [measure(corpus, kind, seed) for seed in range(options.seeds)]
            for name in runs[0]:
                *shares, seconds = np.mean([run[name] for run in runs], axis=0)
                cells = [corpus, kind, name, *(f"{share:.3f}" for share in shares)]
                print(f"| {' | '.join(cells)} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
