"""Score the span learner beside its baselines: `python -m benchmarks.spans --help`.

Each finished run is kept under benchmarks/results/spans, and is not run again.
"""

import argparse
import gzip
import json
import time
from functools import cache, partial
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks.spans.baselines import Crf, Transformer
from modeling.encoders import tokens
from modeling.encoders.catalog import default_encoder
from modeling.loop import run_round
from modeling.simulation import Document, Split, Stop, refit, replay, score
from modeling.taggers.fine_tuning import fine_tune
from modeling.taggers.learner import SpanLearner
from modeling.taggers.settings import Settings
from modeling.types import LabelText, Mark

ROOT = Path(__file__).resolve().parents[2]
CORPORA = ROOT.parent / "shared" / "corpora"
RESULTS = ROOT / "benchmarks" / "results" / "spans"
BUDGETS = {
    "lener_br": 15_000,
    "ncbi_disease": 10_000,
    "sec_fin": 10_000,
    "wnut17": 20_000,
}
# By the time a replay reaches its budget, its sample has turned at least this often.
TURNS = 10


class Corpus(NamedTuple):
    train: Split
    test: Split
    labels: list[LabelText]
    encoder: str
    budget: int


@cache
def load(name, split):
    """The "dev" split, for choosing settings, is three tenths of the training file."""
    rows = read_rows(name, "train")
    names = sorted({span["label"] for row in rows for span in row["spans"]})
    if split == "dev":
        train = [row for number, row in enumerate(rows) if number % 10 < 7]
        test = [row for number, row in enumerate(rows) if number % 10 >= 7]
    else:
        train, test = rows, read_rows(name, "test")
    return Corpus(
        *(
            Split.of("spans", [document(row, names) for row in part])
            for part in (train, test)
        ),
        [LabelText(*label) for label in enumerate(names)],
        default_encoder("spans", [row["text"] for row in train]),
        BUDGETS[name],
    )


def read_rows(name, part):
    with gzip.open(CORPORA / name / f"{part}.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def document(row, names):
    marks = [Mark(names.index(s["label"]), s["start"], s["end"]) for s in row["spans"]]
    return Document(row["text"], marks)


def random_answers(corpus, words, seed):
    # Not the seed alone, which would give the order of the learner's own sample.
    rows = np.random.default_rng([seed, 1]).permutation(len(corpus.train.costs))
    rows = rows[corpus.train.costs[rows].cumsum() <= words]
    return {row: corpus.train.answers[row] for row in rows.tolist()}


def stop(corpus, model, answers):
    spent = int(corpus.train.costs[list(answers)].sum())
    return Stop(spent, model, 0.0, spent)


def active(corpus, seed, *, words_only=False):
    """What `handful simulate` does, with a stop at a third of the budget."""
    learner = SpanLearner(
        corpus.train.pool, encoder=None if words_only else corpus.encoder
    )
    budgets = [corpus.budget // 3, corpus.budget]
    return replay(learner, corpus.labels, corpus.train, budgets, seed=seed)


def tuned(corpus, seed):
    """The replay and then the slower tier, whose encoder serves if it validates."""
    pool, labels = corpus.train.pool, corpus.labels
    *_, last = active(corpus, seed)
    with TemporaryDirectory() as folder:
        verdict = fine_tune(
            pool,
            labels,
            last.answers,
            encoder=corpus.encoder,
            folder=Path(folder),
            seed=seed,
        )
        print(verdict, flush=True)
        if verdict.better:
            last = refit(last, SpanLearner(pool, encoder=folder), labels, seed=seed)
        yield last


def passive(corpus, seed, *, words=None, **changes):
    learner = SpanLearner(
        corpus.train.pool, encoder=corpus.encoder, settings=Settings(**changes)
    )
    answers = random_answers(corpus, words or corpus.budget, seed)
    for _ in range(TURNS):
        learner.sample.turn(answers, seed=seed)
    yield stop(corpus, learner.fit(corpus.labels, answers, seed=seed), answers)


def baseline(corpus, seed, *, kind, times):
    answers = random_answers(corpus, times * corpus.budget, seed)
    passages = corpus.train.pool.take(list(answers)).passages
    options = {"encoder": corpus.encoder, "seed": seed} if kind is Transformer else {}
    model = kind(passages, list(answers.values()), kinds=len(corpus.labels), **options)
    yield stop(corpus, model, answers)


METHODS = {
    "handful": active,
    "fine-tuned": tuned,
    "words-only": partial(active, words_only=True),
    "crf": partial(baseline, kind=Crf, times=3),
    "transformer": partial(baseline, kind=Transformer, times=2),
    "everything": partial(passive, words=float("inf")),
    "random": passive,
    "no-self-training": partial(passive, self_training=0),
    "no-mentions": partial(passive, mention_replacement=0),
    "with-consistency": partial(passive, consistency=0.25),
    "with-tokens": partial(passive, token_replacement=0.05),
}


def run(name, split, method, seed):
    """Return a point for each stop of one run, from disk if it has been made before."""
    path = RESULTS / split / f"{name}-{method}-{seed}.json"
    if not path.exists():
        corpus = load(name, split)
        points = [
            score(at, corpus.test)._asdict() for at in METHODS[method](corpus, seed)
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(points))
    return json.loads(path.read_text())


def time_round(name):
    """A round at the budget, with a full sample, ten new answers and fresh passages."""
    corpus = load(name, "test")
    learner = SpanLearner(corpus.train.pool, encoder=corpus.encoder)
    answers = random_answers(corpus, corpus.budget, 0)
    for _ in range(TURNS):
        learner.sample.turn(answers, seed=0)
    for title in ("first round, with its encoding", "next round"):
        free = np.setdiff1d(list(corpus.train.answers), list(answers))
        started, cpu_started = time.perf_counter(), time.process_time()
        _, queue = run_round(learner, corpus.labels, answers, free, count=100, seed=0)
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_started
        print(f"{name:14}{title:32}{seconds:6.1f} s ({cpu:.1f} s of CPU)", flush=True)
        answers |= {row: corpus.train.answers[row] for row in queue[:10].tolist()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", choices=BUDGETS, default=list(BUDGETS))
    parser.add_argument(
        "--methods",
        nargs="+",
        choices=METHODS,
        default=["handful", "crf", "transformer"],
    )
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--split", choices=["test", "dev"], default="test")
    parser.add_argument("--time", action="store_true", help="time a round instead")
    options = parser.parse_args()
    # Seeds and methods then share their vectors. It changes no score.
    tokens.CACHED_TOKENS = 1_000_000
    for name in options.corpora:
        if options.time:
            time_round(name)
            continue
        for method in options.methods:
            runs = [run(name, options.split, method, seed) for seed in options.seeds]
            for points in zip(*runs, strict=True):
                scores = [point["micro_f1"] for point in points]
                words = round(mean(point["spent"] for point in points))
                each = " ".join(f"{f1:.3f}" for f1 in scores)
                print(
                    f"{name:14}{method:18}{words:7} words {mean(scores):.3f} ({each})",
                    flush=True,
                )


if __name__ == "__main__":
    main()
