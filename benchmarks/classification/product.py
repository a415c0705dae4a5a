"""The product's own round, whole and with one part off at a time."""

import time
from dataclasses import replace
from functools import lru_cache

from benchmarks.classification.corpora import BUDGETS
from modeling.classifiers.learner import ClassLearner
from modeling.classifiers.settings import DEFAULTS
from modeling.metrics import calibration_error
from modeling.simulation import f1_scores, replay
from modeling.types import LabelText

ABLATION_BUDGETS = {
    "banking77": 154,
    "clinc150": 150,
    "newsgroups": 120,
    "r52": 260,
    "hyperpartisan": 80,
}
MODEL_PARTS = {
    "any unlabelled text (supervised only)": {"smoothing": 0},
    "class vectors and word profiles": {"class_vector_share": 0},
    "word profiles": {"word_profiles": 0},
    "Pi on neighbours": {"neighbour_consistency": 0},
    "Pi on perturbed text": {"text_consistency": 0},
    "dropout": {"dropout": 0},
    "the same-item pair": {"same_item": 0},
    "entropy": {"entropy": 0},
    "the prior": {"prior": 0},
    "the ramp": {"ramped": False},
    "the relation network": {"relation_network_rate": 0},
    "any training of the relation module": {
        "relation_network_rate": 0,
        "relation_line_rate": 0,
    },
}


class Recorded(ClassLearner):
    """Notes which rows the last round had, and the CPU time that it took."""

    def fit(self, labels, answers, **options):
        self.rows, self.started = list(answers), time.process_time()
        return super().fit(labels, answers, **options)

    def choose(self, *arguments, **options):
        queue = super().choose(*arguments, **options)
        self.cpu_seconds = time.process_time() - self.started
        return queue


@lru_cache(maxsize=1)
def prepared(corpus):
    """The pool's survey, and the test items' places in it, serve every run."""
    learner = Recorded(corpus.task, corpus.train.pool, encoder=corpus.encoder)
    texts = [document.text for document in corpus.test.documents]
    return learner, (learner.survey.space.place(texts, corpus.test.pool.vectors), texts)


def run_handful(corpus, seed, *, names=True, budgets=None, **changes):
    learner, _ = prepared(corpus)
    learner.settings = replace(DEFAULTS, **changes)
    labels = (
        corpus.labels if names else [LabelText(label.id) for label in corpus.labels]
    )
    budgets = budgets or [0] * names + BUDGETS[corpus.name]
    return [
        _point(stop.budget, stop.model, corpus)
        | {"cpu_seconds": learner.cpu_seconds, "rows": learner.rows}
        for stop in replay(learner, labels, corpus.train, budgets, seed=seed)
    ]


def refit(corpus, seed, *, rows, **changes):
    """Fit on given labels, to judge a part of the model apart from selection."""
    learner, _ = prepared(corpus)
    learner.settings = replace(DEFAULTS, **changes)
    answers = {row: corpus.train.answers[row] for row in rows}
    return [_point(len(rows), learner.fit(corpus.labels, answers, seed=seed), corpus)]


def _point(budget, model, corpus):
    predictions = model.predict_placed(*prepared(corpus)[1]) if model else []
    macro, micro = f1_scores(predictions, corpus.test)
    best = [prediction.guesses[0] for prediction in predictions]
    right = [guess.mark in corpus.test.answers[row] for row, guess in enumerate(best)]
    return {
        "budget": budget,
        "macro_f1": macro,
        "micro_f1": micro,
        "ece": calibration_error([guess.confidence for guess in best], right),
    }
