"""Finished runs, a file each, so that the benchmark resumes where it stopped."""

import json
import sys
import time

from benchmarks.classification.corpora import RESULTS


def run_once(corpus, method, seed, run):
    """`run(corpus, seed)` returns a list of points, each a dict with its "budget"."""
    path = RESULTS / corpus.name / f"{method}.{seed}.json"
    if not path.exists():
        started = time.process_time()
        points = run(corpus, seed)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(points))
        scores = " ".join(f"{p['budget']}: {p['macro_f1']:.3f}" for p in points)
        seconds = time.process_time() - started
        print(
            f"{corpus.name}, {method}, seed {seed} ({seconds:.0f} s)  {scores}",
            file=sys.stderr,
        )
    return json.loads(path.read_text())


def seeds_run(corpus_name, method):
    return len(list((RESULTS / corpus_name).glob(f"{method}.*.json")))


def mean_curves(corpus_name, field="macro_f1", *, seeds=None):
    """Return {method: {budget: the field's mean over the seeds}}."""
    values = {}
    for path in sorted((RESULTS / corpus_name).glob("*.json")):
        method, _, seed = path.stem.rpartition(".")
        if seeds is not None and int(seed) >= seeds:
            continue
        for point in json.loads(path.read_text()):
            if field in point:
                curve = values.setdefault(method, {})
                curve.setdefault(point["budget"], []).append(point[field])
    return {
        method: {
            budget: sum(each) / len(each) for budget, each in sorted(curve.items())
        }
        for method, curve in values.items()
    }
