"""Print, as JSON, what the installation in the environment exports and predicts."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import django

PREDICTED = 8


def in_float32():
    """bfloat16 and 8-bit integers, which the processor decides, flip close calls."""
    return mock.patch.multiple(
        "modeling.encoders.precision",
        has_bfloat16=lambda device: False,
        quantize=lambda network: network,
    )


def exported(project):
    from django.core.management import call_command

    with TemporaryDirectory() as folder:
        path = Path(folder, "rows.jsonl")
        call_command("export", project.name, "--all", output=path)
        return [json.loads(line) for line in path.read_bytes().splitlines()]


def found(project, word):
    from annotator.services.exploring import Query, find_passages

    return find_passages(project, Query(word)).ids.tolist()


def standings(project):
    from annotator.services.comparisons import standings_of

    return [
        [row.contender, [point.value for point in row.curve]]
        for comparison in project.comparisons.all()
        for row in standings_of(comparison, "micro_f1").rows
    ]


def contents_of(project):
    from annotator.services.methods import parts_of
    from annotator.worker.predictions import predict_with
    from annotator.worker.vectors import StoredVectors

    rows = exported(project)
    texts = [row["text"] for row in rows[-PREDICTED:]]
    vectors = StoredVectors(project, project.encoder)
    return {
        "rows": rows,
        "predictions": [
            predict_with(version, texts)
            for version in project.versions.order_by("number")
        ],
        "encoded": vectors.ids.tolist(),
        "last_vector": vectors.of(vectors.ids[-1:]).tolist(),
        "method": str(parts_of(project)),
        "found": found(project, max(texts[0].split(), key=len)),
        "standings": standings(project),
    }


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    django.setup()
    from annotator.management.base import migrate_if_needed
    from annotator.models import Project

    migrate_if_needed()
    with in_float32():
        print(json.dumps({p.kind: contents_of(p) for p in Project.objects.all()}))


if __name__ == "__main__":
    main()
