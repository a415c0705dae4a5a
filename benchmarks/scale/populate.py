"""Make an installation's one project look as if a team had been at work in it.

It runs in a process of its own, with the server's settings, and prints as JSON the
team's sessions and the project's addresses.
"""

import json
import re
import sys

import django
import numpy as np

from benchmarks.texts import true_labels

ANNOTATORS = 50
DIMENSIONS = 384
NOISE = 1.5  # Of a vector, beside the direction of its label.


def add_team(project):
    from django.conf import settings
    from django.test import Client

    from annotator.models import User

    team, sessions = [], []
    for number in range(ANNOTATORS):
        team.append(user := User.objects.create_user(f"annotator{number}"))
        project.memberships.create(user=user)
        (client := Client()).force_login(user)
        sessions.append(client.cookies[settings.SESSION_COOKIE_NAME].value)
    return team, sessions


def add_answers(project, team, truth, count):
    from annotator.services.answers import submit_answer
    from annotator.services.batches import turn
    from annotator.services.leases import lease_next
    from modeling.types import Mark

    with turn(project):
        for number in range(count):
            user = team[number % len(team)]
            passage = lease_next(project, user).passage
            label = int(truth[(passage.pk - 1) % len(truth)])
            submit_answer(passage, user, [Mark(label)], seconds=3)


def make_up_vectors_and_predictions(project, truth):
    """Encoding and predicting a million texts would take half an hour."""
    from annotator.models import Project
    from annotator.services import pool_files
    from annotator.services.catalogue import catalogue_of
    from annotator.worker.encoding import SHARD
    from annotator.worker.vectors import save_shard
    from modeling.encoders.catalog import default_encoder

    rng, ids = np.random.default_rng(0), catalogue_of(project).ids
    vectors = rng.normal(size=(truth.max() + 1, DIMENSIONS))[truth]
    vectors += NOISE * rng.normal(size=vectors.shape)
    vectors = (vectors / np.linalg.norm(vectors, axis=1)[:, None]).astype(np.float16)
    encoder = default_encoder("classify", [], "en")
    for at in range(0, len(ids), SHARD):
        some = ids[at : at + SHARD]
        save_shard(project, encoder, some, vectors[(some - 1) % len(truth)])
    Project.objects.update(encoder=encoder, wanted_encoder=encoder)
    table = np.empty(len(ids), dtype=pool_files.PREDICTIONS)
    table["passage"], table["label"] = ids, truth[(ids - 1) % len(truth)]
    table["confidence"] = rng.random(len(ids))
    pool_files.store_table(project, "preview", "made up", table)


def addresses(project):
    """Every route whose blanks this project can fill."""
    from django.urls import get_resolver

    answer = project.answers.first()
    values = {
        "project_id": project.pk,
        "import_id": project.imports.get().pk,
        "item_id": answer.passage.item_id,
        "job_id": project.jobs.first().pk,
        "label_id": project.labels.first().pk,
        "passage_id": answer.passage_id,
    }
    for route in routes(get_resolver().url_patterns):
        filled = re.sub(r"<int:(\w+)>", lambda m: str(values.get(m[1], "<")), route)
        if "<" not in filled and not filled.startswith("admin/"):
            yield f"/{filled}"


def routes(patterns):
    for each in patterns:
        inner = routes(each.url_patterns) if hasattr(each, "url_patterns") else [""]
        yield from (f"{each.pattern}{rest}" for rest in inner)


def main():
    django.setup()
    from annotator.models import Project
    from annotator.services.labels import label_ids, name_key

    project = Project.objects.get()
    project.jobs.filter(kind="encode").delete()
    ids = label_ids(project)
    truth = np.array([ids[name_key(name)] for name in true_labels()])
    team, sessions = add_team(project)
    add_answers(project, team, truth, int(sys.argv[1]))
    make_up_vectors_and_predictions(project, truth)
    print(json.dumps({"sessions": sessions, "addresses": list(addresses(project))}))


if __name__ == "__main__":
    main()
