"""The time and memory of a round, by the size of the pool.

    python -m benchmarks.classification.speed [--items 10000]

The pool is banking77, repeated with a little noise where more items are asked for.
"""

import argparse
import resource
import time
from contextlib import contextmanager

import numpy as np

from benchmarks.classification.corpora import load_corpus
from modeling.learners import make_learner
from modeling.loop import run_round
from modeling.types import Passage, Pool

ANSWERS = 770


@contextmanager
def timed(what):
    clock, cpu = time.perf_counter(), time.process_time()
    yield
    clock, cpu = time.perf_counter() - clock, time.process_time() - cpu
    print(f"{what}: {clock:.1f} s, {cpu:.1f} CPU s")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--items", type=int, default=10_000)
    items = parser.parse_args().items
    corpus = load_corpus("banking77")
    repeats, rows = np.divmod(np.arange(items), len(corpus.train.documents))
    texts = [
        corpus.train.documents[row].text + " " * repeat
        for row, repeat in zip(rows, repeats, strict=True)
    ]
    vectors = corpus.train.pool.vectors[rows]
    vectors += np.random.default_rng(0).standard_normal(vectors.shape, np.float32) / 100
    pool = Pool([Passage(text, 0, len(text)) for text in texts], vectors)
    answers = {row: corpus.train.answers[row] for row in range(ANSWERS)}
    candidates = np.arange(ANSWERS, items)

    learner = make_learner("classify", pool, encoder=corpus.encoder)
    for what in ("First round, which surveys the pool", "A later round"):
        with timed(what):
            run_round(learner, corpus.labels, answers, candidates, count=100, seed=0)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"Peak memory: {peak:.1f} GB")
    with timed("First queue, from words alone"):
        learner = make_learner("classify", Pool(pool.passages), encoder=None)
        run_round(learner, [], {}, candidates, count=100, seed=0)


if __name__ == "__main__":
    main()
