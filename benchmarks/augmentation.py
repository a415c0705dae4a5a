"""What each augmentation gains and costs with the default learner, on training data.

    python -m benchmarks.augmentation [--corpora NAME...] [--only KEY...] [--seeds N]

Each seed cuts a corpus's training file into a pool and a held-out part, and labels
some of the pool at random. Finished runs are kept, so it resumes where it stopped.
"""

import argparse
import copy
import json
import time
from functools import cache
from statistics import fmean, stdev

import numpy as np

from benchmarks.classification.corpora import ROOT, load_corpus
from benchmarks.spans.__main__ import load as load_spans
from modeling.augmentation.catalog import AUGMENTATIONS, AugmentationUnavailable
from modeling.augmentation.learner import AugmentedLearner
from modeling.encoders.catalog import ENGLISH
from modeling.learners import make_learner
from modeling.methods import Method
from modeling.metrics import count_matches, macro_f1

RESULTS = ROOT / "benchmarks" / "results" / "augmentation"
# Labelled, in the pool, and held out.
SIZES = {
    "banking77": (154, 2500, 2000),
    "r52": (156, 1500, 2000),
    "ncbi_disease": (100, 400, 500),
}
SPAN_CORPORA = {"ncbi_disease"}
NONE = "none"


@cache
def training_file(name):
    if name in SPAN_CORPORA:
        corpus = load_spans(name, "dev")
        return "spans", corpus.labels, corpus.train
    corpus = load_corpus(name)
    return corpus.task, corpus.labels, corpus.train


class Trial:
    """One draw of a pool, its answers and the held-out part."""

    def __init__(self, name, seed):
        self.task, self.labels, train = training_file(name)
        labelled, pooled, held = SIZES[name]
        # Whole documents fall on one side.
        ranks = np.random.default_rng(seed).permutation(len(train.documents))
        rows = np.argsort(ranks[train.document_of], kind="stable")
        inside = np.random.default_rng(seed).permutation(rows[:pooled])
        self.pool, self.held = train.pool.take(inside), train.pool.take(rows[-held:])
        self.truth = [train.answers[row] for row in rows[-held:]]
        self.answers = {n: train.answers[inside[n]] for n in range(labelled)}
        self.seed = seed
        # This round does what every learner does once for a pool, so it is not timed.
        self.learner = make_learner(self.task, self.pool, encoder=ENGLISH)
        self.learner.fit(self.labels, self.answers, seed=seed)

    def run(self, key):
        method = Method(augmentation=() if key == NONE else (key,))
        learner = AugmentedLearner(
            copy.deepcopy(self.learner),
            self.task,
            self.pool,
            encoder=ENGLISH,
            method=method,
        )
        started = time.process_time()
        model = learner.fit(self.labels, self.answers, seed=self.seed)
        seconds = time.process_time() - started
        predicted = [prediction.marks for prediction in model.predict(self.held)]
        counts = count_matches(self.truth, predicted, [each.id for each in self.labels])
        return {"f1": 100 * float(macro_f1(counts.sum(axis=0))), "seconds": seconds}


def measure(name, keys, seed):
    path = RESULTS / f"{name}.{seed}.json"
    results = json.loads(path.read_text()) if path.exists() else {}
    task = training_file(name)[0]
    fitting = [key for key in keys if task in AUGMENTATIONS[key].tasks]
    missing = [key for key in (NONE, *fitting) if key not in results]
    trial = Trial(name, seed) if missing else None
    for key in missing:
        try:
            results[key] = trial.run(key)
        except AugmentationUnavailable as error:
            print(f"{key}: {error}")
        RESULTS.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(results))


def cell(name, key):
    """The mean gain over the same draw with no augmentation, and the round's time."""
    runs = [json.loads(path.read_text()) for path in RESULTS.glob(f"{name}.*.json")]
    runs = [run for run in runs if key in run]
    if not runs:
        return ""
    seconds = f"{fmean(run[key]['seconds'] for run in runs):.1f} s"
    if key == NONE:
        return f"{fmean(run[key]['f1'] for run in runs):.1f}, {seconds}"
    gains = [run[key]["f1"] - run[NONE]["f1"] for run in runs]
    error = f" ± {stdev(gains) / len(gains) ** 0.5:.1f}" if len(gains) > 1 else ""
    return f"{fmean(gains):+.1f}{error}, {seconds}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="*", choices=SIZES, default=SIZES)
    parser.add_argument("--only", nargs="*", choices=AUGMENTATIONS)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    for seed in range(options.seeds):
        for name in options.corpora:
            measure(name, options.only or AUGMENTATIONS, seed)
    print("| |", " | ".join(SIZES), "|")
    for key in (NONE, *AUGMENTATIONS):
        print(f"| {key} |", " | ".join(cell(name, key) for name in SIZES), "|")


if __name__ == "__main__":
    main()
