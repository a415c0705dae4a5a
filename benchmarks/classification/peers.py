"""small-text and SetFit, each as a learner that the product's replay can drive."""

import tempfile
import time
import warnings
from functools import cached_property
from statistics import mode

import numpy as np
import small_text
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from benchmarks.classification.corpora import BUDGETS
from modeling.encoders.files import encoder_folder
from modeling.simulation import f1_scores, replay
from modeling.types import Mark, Prediction

STRATEGIES = {
    "random": small_text.RandomSampling,
    "breaking ties": small_text.BreakingTies,
    "lightweight coreset": small_text.LightweightCoreset,
    "k-means": lambda: small_text.SubsamplingQueryStrategy(
        small_text.EmbeddingKMeans(), 2048
    ),
}
SETFIT_BUDGETS = {"banking77": [77], "clinc150": [150]}


def run_small_text(corpus, seed, *, strategy):
    """Runs on to twice each budget, to show how many labels it needs to draw level."""
    np.random.seed(seed)  # small-text draws from the global state.
    budgets = [*BUDGETS[corpus.name], *(2 * budget for budget in BUDGETS[corpus.name])]
    learner = SmallText(corpus, STRATEGIES[strategy]())
    with warnings.catch_warnings(action="ignore"):
        return [
            _point(stop.budget, _predictions(stop.model, corpus), corpus)
            for stop in replay(learner, corpus.labels, corpus.train, budgets, seed=seed)
        ]


def run_setfit(corpus, seed):
    """Random labels, and the 20 pairs an example of SetFit's paper."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    order = np.random.default_rng(seed).permutation(len(corpus.train.documents))
    points = []
    for budget in SETFIT_BUDGETS[corpus.name]:
        chosen = [corpus.train.documents[row] for row in order[:budget]]
        examples = [{"text": text, "label": marks[0].label} for text, marks in chosen]
        model = SetFitModel.from_pretrained(
            str(encoder_folder(corpus.encoder)),
            head_params={"C": 30, "class_weight": "balanced"},
        )
        started = time.process_time()
        with tempfile.TemporaryDirectory() as scratch:
            arguments = TrainingArguments(
                scratch,
                num_iterations=20,
                seed=seed,
                save_strategy="no",
                report_to="none",
            )
            Trainer(model, arguments, train_dataset=Dataset.from_list(examples)).train()
        seconds = time.process_time() - started
        found = model.predict([document.text for document in corpus.test.documents])
        predictions = [Prediction((Mark(int(label)),), ()) for label in found]
        points.append(_point(budget, predictions, corpus) | {"cpu_seconds": seconds})
    return points


def _predictions(model, corpus):
    """Until it has met a second class, a peer is credited with the commonest."""
    if model:
        return model.predictions(corpus.test.pool)
    commonest = mode(map(tuple, corpus.train.answers.values()))
    return [Prediction(commonest, ())] * len(corpus.test.documents)


def _point(budget, predictions, corpus):
    macro, micro = f1_scores(predictions, corpus.test)
    return {"budget": budget, "macro_f1": macro, "micro_f1": micro}


class SmallText:
    def __init__(self, corpus, strategy):
        self.several = corpus.task == "multilabel"
        self.strategy = strategy
        self.pool = _dataset(corpus.train.pool.vectors)

    def fit(self, labels, answers, *, seed, progress):
        found = sorted({mark.label for marks in answers.values() for mark in marks})
        if len(found) < 2:
            return None
        targets = np.array(
            [[Mark(label) in marks for label in found] for marks in answers.values()]
        )
        targets = csr_matrix(targets.astype(int)) if self.several else targets.argmax(1)
        examples = small_text.SklearnDataset(self.pool.x[list(answers)], targets)
        return Regression(examples, found, several=self.several)

    def choose(self, model, answers, candidates, *, count, seed):
        rng = np.random.default_rng([seed, len(answers)])
        if model is None or len(candidates) <= count:
            return rng.permutation(candidates)[:count]
        answered = np.array(list(answers))
        return self.strategy.query(
            model, self.pool, candidates, answered, model.examples.y, n=count
        )


class Regression:
    """Class-balanced logistic regression, fitted only if a strategy asks for it."""

    def __init__(self, examples, labels, *, several):
        self.examples, self.labels = examples, labels
        self.multi_label, self.num_classes = several, len(labels)

    @cached_property
    def classifier(self):
        return small_text.SklearnClassifier(
            LogisticRegression(C=30, class_weight="balanced", max_iter=300),
            self.num_classes,
            multi_label=self.multi_label,
        ).fit(self.examples)

    def predict_proba(self, dataset):
        return self.classifier.predict_proba(dataset)

    def embed(self, dataset, *, return_proba=False, pbar=None):
        return dataset.x, None

    def predictions(self, pool):
        found = self.classifier.predict(_dataset(pool.vectors))
        columns = found.tolil().rows if self.multi_label else found[:, None]
        return [
            Prediction(tuple(Mark(self.labels[column]) for column in each), ())
            for each in columns
        ]


def _dataset(vectors):
    unlabelled = np.full(len(vectors), small_text.LABEL_UNLABELED)
    return small_text.SklearnDataset(vectors, unlabelled, target_labels=np.arange(2))
