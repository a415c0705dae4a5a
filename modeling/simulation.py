"""Replay the labelling loop, with a labelled corpus standing in for the annotator."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modeling.learners import passages_of
from modeling.loop import run_round
from modeling.metrics import count_matches, macro_f1, micro_f1
from modeling.passages import count_words
from modeling.types import (
    Answers,
    LabelText,
    Learner,
    Mark,
    Model,
    Passage,
    Pool,
    Prediction,
    Progress,
    Rows,
    Task,
    ignore_progress,
)

BATCH = 10
# A replay's batch grows to this share of the labels so far, to save time.
BATCH_SHARE = 0.2


class Document(NamedTuple):
    text: str
    marks: Sequence[Mark] | None  # None if nobody has labelled it.


@dataclass(frozen=True)
class Split:
    """A corpus cut into passages, with the answer to each and what it costs."""

    pool: Pool
    answers: dict[int, Sequence[Mark]]
    costs: NDArray[np.intp]  # One an item or, for spans, its words.
    documents: Sequence[Document]
    document_of: Sequence[int]

    @classmethod
    def of(cls, task: Task, documents: Sequence[Document]) -> "Split":
        cut = [
            (number, passage)
            for number, document in enumerate(documents)
            for passage in passages_of(task, document.text)
        ]
        answers = {
            row: _marks_within(passage, marks)
            for row, (number, passage) in enumerate(cut)
            if (marks := documents[number].marks) is not None
        }
        passages = [passage for _, passage in cut]
        costs = [count_words(p.text) if task == "spans" else 1 for p in passages]
        return cls(
            Pool(passages),
            answers,
            np.array(costs, dtype=np.intp),
            documents,
            [number for number, _ in cut],
        )


class Point(NamedTuple):
    budget: int
    macro_f1: float
    micro_f1: float
    seconds: float  # Of the round that fitted this point's model.
    spent: int  # Under the budget if the corpus ran out, or the next passage is longer.


class Stop(NamedTuple):
    """Where the loop stood when a budget was used up."""

    budget: int
    model: Model | None
    seconds: float
    spent: int
    answers: Answers = {}  # Those so far.


class RandomOrder:
    """A baseline: the same model, on items that are labelled in random order."""

    def __init__(self, learner: Learner) -> None:
        self.fit = learner.fit

    def choose(
        self,
        model: Model | None,
        answers: Answers,
        candidates: Rows,
        *,
        count: int,
        seed: int,
    ) -> Rows:
        return np.random.default_rng(seed).permutation(candidates)[:count]


def replay(
    learner: Learner,
    labels: Sequence[LabelText],
    train: Split,
    budgets: Iterable[int],
    *,
    seed: int,
    progress: Progress = ignore_progress,
) -> Iterator[Stop]:
    """Answer what each round asks for, and stop at each budget, smallest first."""
    waiting = sorted(set(budgets))
    answers: dict[int, Sequence[Mark]] = {}
    candidates = np.array(list(train.answers), dtype=np.intp)
    spent = 0
    while True:
        count = max(BATCH, int(len(answers) * BATCH_SHARE))
        started = time.perf_counter()
        model, queue = run_round(
            learner, labels, answers, candidates, count=count, seed=seed
        )
        seconds = time.perf_counter() - started
        totals = spent + train.costs[queue].cumsum()
        while not len(batch := queue[totals <= waiting[0]]):
            yield Stop(waiting.pop(0), model, seconds, spent, dict(answers))
            if not waiting:
                return
        answers |= {row: train.answers[row] for row in batch.tolist()}
        candidates = np.setdiff1d(candidates, batch)
        spent += int(train.costs[batch].sum())
        progress(spent, waiting[-1])


def refit(
    stop: Stop, learner: Learner, labels: Sequence[LabelText], *, seed: int
) -> Stop:
    """As in the app, a slow learner gets the answers that the quick one asked for."""
    started = time.perf_counter()
    model = learner.fit(labels, stop.answers, seed=seed)
    return stop._replace(model=model, seconds=time.perf_counter() - started)


def score(stop: Stop, test: Split) -> Point:
    predictions = stop.model.predict(test.pool) if stop.model else []
    return Point(stop.budget, *f1_scores(predictions, test), stop.seconds, stop.spent)


def f1_scores(predictions: Sequence[Prediction], test: Split) -> tuple[float, float]:
    """Macro- and micro-F1 by document: a span cut by a passage's edge is missed."""
    predicted: list[list[Mark]] = [[] for _ in test.documents]
    for row, prediction in enumerate(predictions):
        predicted[test.document_of[row]] += prediction.marks
    truth = [document.marks or () for document in test.documents]
    labels = sorted({mark.label for marks in (*truth, *predicted) for mark in marks})
    counts = count_matches(truth, predicted, labels).sum(axis=0)
    return float(macro_f1(counts)), float(micro_f1(counts))


def _marks_within(passage: Passage, marks: Sequence[Mark]) -> Sequence[Mark]:
    """What an annotator who sees only this passage would mark."""
    within = []
    for label, start, end in marks:
        if start is None or end is None:
            within.append(Mark(label))
        elif start < passage.end and end > passage.start:
            within.append(Mark(label, max(start, passage.start), min(end, passage.end)))
    return within
