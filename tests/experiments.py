"""Projects on which methods differ, and a slow worker that a test can stop."""

from datetime import timedelta
from random import Random

import pytest
from django.utils import timezone

from annotator.models import Job, Side
from annotator.services.jobs import SLOW
from annotator.worker.runs import Run, claim_next
from annotator.worker.sweeper import requeue_lost_jobs
from tests.factories import import_rows, make_project

WORDS = {
    "sea": ["ship", "harbour", "anchor", "sailor", "mast", "wave", "tide", "cargo"],
    "food": ["oven", "flour", "butter", "baker", "loaf", "crust", "yeast", "sugar"],
}


class Killed(BaseException):
    """Nothing catches this, so the job's row is left as a dead worker leaves it."""


def topic_rows(labelled, unlabelled=0):
    random = Random(0)
    rows = []
    for number in range(labelled + unlabelled):
        topic = list(WORDS)[number % 2]
        text = " ".join(random.sample(WORDS[topic], 5)) + f" {random.getrandbits(60):x}"
        rows.append({"text": text, "labels": [topic]} if number < labelled else text)
    return rows


def topic_project(labelled=36, unlabelled=24, *, reserve=False, **options):
    """With no language model, so that it trains in a moment."""
    rows = topic_rows(labelled, unlabelled)
    project = make_project(labels=list(WORDS), **options)
    import_rows(project, rows, labels_are_random=reserve)
    if not reserve:
        project.passages.update(side=Side.POOL)
    project.jobs.all().delete()
    return project


def work_once(watcher=None):
    """Run the slow queue's next job, as its worker does."""
    run = Run(claim_next(SLOW), watcher)
    run.in_worker = True
    return run.execute()


def kill_the_worker(when):
    """Work until `when(step, done, total)`, and let the sweeper find the job."""

    def watcher(*progress):
        if when(*progress):
            raise Killed

    with pytest.raises(Killed):
        work_once(watcher)
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=5))
    requeue_lost_jobs()
