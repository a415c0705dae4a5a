"""Peak memory and CPU time of the jobs that go through a whole pool.

python -m benchmarks.pool_jobs [--items N] [--answers N] [JOB...]

Each job runs in a process of its own, on Banking77's texts and made-up vectors.
"""

import argparse
import multiprocessing
import resource
import time

import django
import numpy as np

from benchmarks.in_process import scratch_installation
from benchmarks.texts import corpus, true_labels

SEARCH = {"text": "My card has not arrived", "passage": None}
JOBS = {
    "meaning": ("similar", SEARCH),
    "words": ("similar", SEARCH),
    "duplicates": ("duplicates", None),
    "mistakes": ("mistakes", None),
    "predictions": ("preview", None),
    "label-rest": ("label-rest", {"percent": 80}),
}


def prepare(items, answers, *, train):
    django.setup()
    from annotator.models import Scorecard
    from annotator.services.labels import label_ids, name_key
    from annotator.worker.runs import run_here
    from benchmarks.scale.populate import make_up_vectors_and_predictions
    from tests.factories import make_project

    step = items // answers
    rows = [
        {"text": f"{row['text']} {n}"} | ({} if n % step else {"labels": row["labels"]})
        for n, row in enumerate(corpus("banking77", items))
    ]
    project = make_project(rows, labels=[])
    ids = label_ids(project)
    truth = np.array([ids[name_key(name)] for name in true_labels()])
    make_up_vectors_and_predictions(project, truth)
    if train:
        run_here(project, "round")
        take_all = {"80": {"thresholds": [0, 0], "share": 1}}
        Scorecard.objects.update(certainties={"offers": take_all})


def measure(name):
    django.setup()
    from django.utils.module_loading import import_string

    from annotator.models import Project
    from annotator.services.jobs import KINDS
    from annotator.worker.runs import run_here

    (kind, options), project = JOBS[name], Project.objects.get()
    import_string(KINDS[kind].function)
    Project.objects.update(encoder="" if name == "words" else project.wanted_encoder)
    seconds = []
    for _ in range(2 if kind == "similar" else 1):  # The second finds it all loaded.
        started = time.process_time()
        run_here(project, kind, options=options)
        seconds.append(f"{time.process_time() - started:.1f}")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"| {name} | {peak:,.0f} | {', then '.join(seconds)} |", flush=True)


def apart(function, *arguments, **options):
    process = multiprocessing.get_context("spawn").Process(
        target=function, args=arguments, kwargs=options
    )
    process.start()
    process.join()
    if process.exitcode:
        raise SystemExit(process.exitcode)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=JOBS, help=", ".join(JOBS))
    parser.add_argument("--items", type=int, default=50_000)
    parser.add_argument("--answers", type=int, default=1000)
    options = parser.parse_args()
    train = not {"predictions", "label-rest"}.isdisjoint(options.jobs)
    with scratch_installation():
        apart(prepare, options.items, options.answers, train=train)
        print("| Job | Peak MB | CPU seconds |\n|---|---|---|", flush=True)
        for name in options.jobs:
            apart(measure, name)


if __name__ == "__main__":
    main()
