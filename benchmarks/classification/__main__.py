"""Replay the product's round and its peers on every classification corpus.

    python -m benchmarks.classification [--corpora r52 ...] [--parts handful ...]

Finished runs and embeddings are kept under benchmarks/results/classification, so it
resumes; delete a corpus's folder there to run it afresh.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.classification import product, report
from benchmarks.classification.corpora import BUDGETS, RESULTS, load_corpus
from benchmarks.classification.store import run_once


def handful(corpus, seed):
    run_once(corpus, report.HANDFUL, seed, product.run_handful)
    run_once(corpus, report.UNNAMED, seed, partial(product.run_handful, names=False))


def small_text(corpus, seed):
    from benchmarks.classification import peers

    for strategy in peers.STRATEGIES:
        run = partial(peers.run_small_text, strategy=strategy)
        run_once(corpus, report.SMALL_TEXT + strategy, seed, run)


def setfit(corpus, seed):
    from benchmarks.classification import peers

    # One seed, since a fit takes minutes.
    if corpus.name in peers.SETFIT_BUDGETS and seed == 0:
        run_once(corpus, report.SETFIT, seed, peers.run_setfit)


def ablation(corpus, seed):
    if not (budget := product.ABLATION_BUDGETS.get(corpus.name)):
        return
    points = run_once(corpus, report.HANDFUL, seed, product.run_handful)
    [rows] = [point["rows"] for point in points if point["budget"] == budget]
    at_random = np.random.default_rng(seed).permutation(list(corpus.train.answers))
    runs = {
        part: partial(product.refit, rows=rows, **changes)
        for part, changes in product.MODEL_PARTS.items()
    } | {
        "selection (random labels)": partial(
            product.refit, rows=at_random[:budget].tolist()
        ),
        "the weight on rare classes": partial(
            product.run_handful, budgets=[budget], rarity=0
        ),
    }
    for part, run in runs.items():
        run_once(corpus, report.WITHOUT + part, seed, run)


PARTS = {
    "handful": handful,
    "small-text": small_text,
    "setfit": setfit,
    "ablation": ablation,
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--corpora", nargs="*", choices=BUDGETS, default=list(BUDGETS))
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--plot", type=Path, default=RESULTS / "learning-curves.png")
    options = parser.parse_args()
    for name in options.corpora if options.parts else ():
        corpus = load_corpus(name)
        for part in options.parts:
            for seed in range(options.seeds):
                PARTS[part](corpus, seed)
    print(report.tables())
    report.plot(options.plot)


if __name__ == "__main__":
    main()
