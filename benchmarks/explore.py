"""Time the table of items on 100,000 items, half of them labelled.

python -m benchmarks.explore [--copies N]

Requests go through the whole of Django in this process, with no worker beside it.
DATABASE_URL may name an empty PostgreSQL database to use instead of SQLite.
"""

import argparse
import gzip
import json
from pathlib import Path

from benchmarks.in_process import measure, scratch_installation

CORPUS = Path(__file__).resolve().parents[2] / "shared/corpora/banking77/train.jsonl.gz"
TRAINING_ROWS = 1000


def corpus_rows(copies):
    with gzip.open(CORPUS) as lines:
        rows = [json.loads(line) for line in lines]
    return [
        {"text": f"{row['text']} {copy}", "copy": copy}
        | ({} if copy % 2 else {"labels": row["labels"]})
        for copy in range(copies)
        for row in rows
    ]


def prepare(copies):
    """A small model will do, since only its predictions' number matters here."""
    from annotator.worker.runs import run_here
    from tests.factories import import_rows, make_project, make_user

    rows, lead = corpus_rows(copies), make_user()
    project = make_project(rows[:TRAINING_ROWS], labels=[], lead=lead)
    run_here(project, "round")
    import_rows(project, rows[TRAINING_ROWS:])
    run_here(project, "preview")
    run_here(project, "duplicates")
    return project, lead


def pages(project):
    label, last = project.labels.first().pk, project.passages.count() // 50
    queries = [
        "",
        f"page={last}",
        "text=refund",
        "text=my+card",
        "text=e",
        "state=unlabelled",
        "state=labelled",
        "state=empty",
        "state=skipped",
        "state=model",
        "state=reserved",
        f"label={label}",
        "column=copy%3D1",
        f"predicted={label}&state=unlabelled&order=surest",
        "order=least_sure",
        "duplicates=on",
    ]
    return [*(f"items/?{query}" for query in queries), "labels/", "changes/"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=10, help="of 10,003 texts")
    copies = parser.parse_args().copies
    with scratch_installation():
        from django.test import Client

        project, lead = prepare(copies)
        client = Client(headers={"host": "localhost"})
        client.force_login(lead)
        print("| Page | First ms | Median ms | CPU ms | Queries |")
        for page in pages(project):
            figures = measure(client, f"/projects/{project.pk}/{page}")
            print(f"| {page} | {' | '.join(f'{x:.0f}' for x in figures)} |", flush=True)


if __name__ == "__main__":
    main()
