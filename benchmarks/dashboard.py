"""Time the dashboard with 100,000 items, 250 labels and 500 model versions.

python -m benchmarks.dashboard [--items N]

A third of the items are labelled. The models' predictions are made up and stored, and
the real scoring job then works from them. Requests go through the whole of Django in
this process, with no worker beside it.
"""

import argparse
import time
from random import Random

from benchmarks.in_process import measure, scratch_installation

LABELS = 250
VERSIONS = 500
PAGES = ["", "?sort=f1&axis=hours", "?all=labels", "scores/examples/", "rest/"]


def prepare(items):
    from annotator.models import ModelVersion
    from annotator.services.curves import place_on_curve
    from annotator.services.targets import set_target
    from tests.factories import import_rows, make_project, make_user, numbered

    lead, names = make_user(), numbered(LABELS, "label")
    project = make_project(labels=names, lead=lead)
    rows = [
        text if number % 3 else {"text": text, "labels": [names[number % LABELS]]}
        for number, text in enumerate(numbered(items))
    ]
    import_rows(project, rows, labels_are_random=True)
    for number in range(1, VERSIONS + 1):
        version = ModelVersion(
            project=project,
            number=number,
            folder="not opened",
            seed=0,
            trained_on=number * items // 3 // VERSIONS,
            hours_worked=number / 10,
            seconds=1,
        )
        place_on_curve(version)
        version.save()
    store_predictions(project)
    set_target(project, "macro_f1", 0.95)
    return project, lead


def store_predictions(project):
    from annotator.models import HeldOutPredictions
    from annotator.services.curves import curve_versions
    from annotator.services.finals import final_marks
    from annotator.services.reserve import scoring_passages

    truth = final_marks(scoring_passages(project))
    labels = list(project.labels.values_list("pk", flat=True))
    rng = Random(0)
    for version in curve_versions(project):
        by_passage = {}
        for pk, [mark] in truth.items():
            sure = 1 - rng.random() * version.number**-0.2
            label = mark.label if rng.random() < sure else rng.choice(labels)
            by_passage[pk] = [[label, None, None, round(sure, 4), True]]
        HeldOutPredictions.objects.create(version=version, by_passage=by_passage)


def report(project, lead):
    from django.test import Client

    from annotator.worker.runs import run_here

    started = time.process_time()
    run_here(project, "score")
    print(f"Scoring the whole curve took {time.process_time() - started:.1f} s of CPU")
    client = Client(headers={"Host": "localhost"})
    client.force_login(lead)
    assert 'id="micro-f1"' in client.get(project.get_absolute_url()).text
    addresses = [project.get_absolute_url() + page for page in PAGES]
    print("Median ms  CPU ms  Queries  Page")
    for address in [*addresses, f"/api/projects/{project.pk}/scores/", "/"]:
        _, wall, cpu, queries = measure(client, address)
        print(f"{wall:9.0f}  {cpu:6.0f}  {queries:7}  {address}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    items = parser.parse_args().items
    with scratch_installation():
        report(*prepare(items))


if __name__ == "__main__":
    main()
