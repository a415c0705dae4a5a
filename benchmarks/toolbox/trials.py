"""Fit a method to a few random labels of each class, and score it on 1,000 items."""

import json
import sys
import time
from functools import cached_property

import numpy as np

from benchmarks.classification.corpora import ROOT, cached_vectors, read_rows
from modeling.encoders.catalog import ENGLISH
from modeling.learners import make_learner
from modeling.methods import Method
from modeling.simulation import Document, Split, f1_scores
from modeling.toolbox.designs import DESIGNS
from modeling.types import LabelText, Mark, Pool

RESULTS = ROOT / "benchmarks" / "results" / "toolbox"
SCORED = 1000
SEED = 0


class Trials:
    """`on` is "test", or "held-out" for the last rows of the training file."""

    def __init__(self, corpus, on):
        self.corpus, self.on = corpus, on
        self._shelves = {}

    def result(self, method, per_class):
        """None until it has been run."""
        path = self._path(method, per_class)
        return json.loads(path.read_text()) if path.exists() else None

    def run(self, method, per_class):
        if self.result(method, per_class):
            return
        labels, train, scored = self._splits
        parsed = Method.parse(method)
        encoded = parsed.model in ("default", "head")
        pool, unseen = self._encoded if encoded else (train.pool, scored.pool)
        learner, preparing = self._learner(pool, parsed)
        answers = _some_of_each_class(train.answers, per_class)
        started = time.process_time()
        model = learner.fit(labels, answers, seed=SEED)
        fitted = time.process_time()
        predictions = model.predict(unseen)
        macro_f1, accuracy = f1_scores(predictions, scored)
        result = {
            "labels": len(answers),
            "macro_f1": macro_f1,
            "accuracy": accuracy,
            "preparing": preparing,
            "fitting": fitted - started,
            "predicting": time.process_time() - fitted,
        }
        path = self._path(method, per_class)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(result))
        figures = ", ".join(f"{name} {value:.3g}" for name, value in result.items())
        print(f"{self.corpus}, {self.on}, {method}: {figures}", file=sys.stderr)

    def _path(self, method, per_class):
        name = method.replace("/", "--")
        return RESULTS / self.on / self.corpus / f"{name}.{per_class}.json"

    @cached_property
    def _splits(self):
        train = read_rows(self.corpus, "train")
        if self.on == "test":
            scored = read_rows(self.corpus, "test")[:SCORED]
        else:
            train, scored = train[:-SCORED], train[-SCORED:]
        names = sorted({row["labels"][0] for row in train + scored})

        def split(rows):
            marks = ([Mark(names.index(row["labels"][0]))] for row in rows)
            texts = (row["text"] for row in rows)
            return Split.of("classify", list(map(Document, texts, marks)))

        labels = [LabelText(number, name) for number, name in enumerate(names)]
        return labels, split(train), split(scored)

    @cached_property
    def _encoded(self):
        return [_with_vectors(split.pool) for split in self._splits[1:]]

    def _learner(self, pool, method):
        """Methods that read alike share the work on the pool; its cost is returned."""
        learner = make_learner("classify", pool, encoder=ENGLISH, method=method)
        if method.model == "default":
            return learner, 0.0
        reader = DESIGNS[method.model].reader
        if reader not in self._shelves:
            started = time.process_time()
            self._shelves[reader] = learner.shelf, time.process_time() - started
        learner.shelf, seconds = self._shelves[reader]
        return learner, seconds


def _with_vectors(pool):
    return Pool(pool.passages, cached_vectors(pool.texts, ENGLISH))


def _some_of_each_class(answers, count):
    """A larger count adds to what a smaller one took. A rare class gives all it has."""
    taken, sizes = {}, {}
    for row in np.random.default_rng(SEED).permutation(len(answers)).tolist():
        [mark] = answers[row]
        sizes[mark] = sizes.get(mark, 0) + 1
        if sizes[mark] <= count:
            taken[row] = answers[row]
    return taken
