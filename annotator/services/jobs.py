"""Asking for background work, and seeing how it goes."""

import time
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import Max, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotator.models import Job, Project, Worker
from annotator.services.errors import Refused
from annotator.services.prepared import Prepared, Slot

INTERACTIVE, ROUNDS, SLOW = QUEUES = ["interactive", "rounds", "slow"]
HEARTBEAT = timedelta(seconds=2)
PRESUMED_DEAD_AFTER = timedelta(seconds=20)
PATIENCE = timedelta(minutes=2)


@dataclass(frozen=True)
class Kind:
    title: str
    queue: str
    function: str  # By name, since the web process must not import it.
    shown: bool = True  # In the project's status. Whoever asks a question waits for it.


KINDS = {
    "import": Kind("Importing", INTERACTIVE, "annotator.worker.imports.import_files"),
    "preview-import": Kind(
        "Reading the file",
        INTERACTIVE,
        "annotator.worker.import_previews.preview_large_file",
        shown=False,
    ),
    "share": Kind(
        "Sharing out the work",
        INTERACTIVE,
        "annotator.worker.sharing.share_large_project",
    ),
    "undo-import": Kind("Undoing", INTERACTIVE, "annotator.worker.imports.undo_import"),
    "delete": Kind(
        "Deleting", INTERACTIVE, "annotator.worker.deleting.delete_large_project"
    ),
    "export": Kind("Exporting", INTERACTIVE, "annotator.worker.exports.export_file"),
    "review-hiding": Kind(
        "Looking for names", INTERACTIVE, "annotator.worker.exports.review_hiding"
    ),
    "restore": Kind(
        "Restoring", INTERACTIVE, "annotator.worker.archives.restore_project"
    ),
    "round": Kind("Training", ROUNDS, "annotator.worker.rounds.run_quick_round"),
    "encode": Kind("Reading the texts", SLOW, "annotator.worker.encoding.encode_pool"),
    "encode-shard": Kind(
        "Reading the texts", SLOW, "annotator.worker.encoding.encode_shard"
    ),
    "index": Kind(
        "Preparing the search", INTERACTIVE, "annotator.worker.indexing.index_import"
    ),
    "score": Kind("Scoring", SLOW, "annotator.worker.scoring.score_slowly"),
    "label-rest": Kind(
        "Labelling the rest", SLOW, "annotator.worker.model_labels.label_the_rest"
    ),
    "mistakes": Kind(
        "Looking for mistakes", SLOW, "annotator.worker.mistakes.find_mistakes"
    ),
    "disguise": Kind(
        "Preparing known answers",
        SLOW,
        "annotator.worker.known_answers.suggest_for_known_answers",
        shown=False,
    ),
    "meanings": Kind(
        "Reading for search", SLOW, "annotator.worker.likeness.encode_meanings"
    ),
    "preview": Kind(
        "Previewing", SLOW, "annotator.worker.pool_predictions.predict_pool"
    ),
    "duplicates": Kind(
        "Finding duplicates", INTERACTIVE, "annotator.worker.duplicates.find_duplicates"
    ),
    "similar": Kind(
        "Searching", INTERACTIVE, "annotator.worker.likeness.find_similar", shown=False
    ),
    "team": Kind(
        "Measuring agreement", ROUNDS, "annotator.worker.team.measure_team", shown=False
    ),
    "tune": Kind("Fine-tuning", SLOW, "annotator.worker.tuning.tune_encoder"),
    "fit": Kind(
        "Training the model", SLOW, "annotator.worker.slow_models.fit_slow_model"
    ),
    "pretrain": Kind("Pretraining", SLOW, "annotator.worker.pretraining.pretrain"),
    "compare": Kind("Comparing methods", SLOW, "annotator.worker.comparing.compare"),
    "augmentation": Kind(
        "Previewing",
        SLOW,
        "annotator.worker.augmentation.preview_augmentations",
        shown=False,
    ),
    "predict": Kind(
        "Predicting", INTERACTIVE, "annotator.worker.predictions.predict", shown=False
    ),
    "spans": Kind(
        "Suggesting",
        INTERACTIVE,
        "annotator.worker.span_suggestions.predict_spans",
        shown=False,
    ),
    "pack": Kind(
        "Packing a model", INTERACTIVE, "annotator.worker.bundles.pack", shown=False
    ),
}


def request_job(
    project: Project,
    kind: str,
    *,
    subject: object = "",
    options: dict[str, Any] | None = None,
) -> Job:
    """Queue a job, or return the same one if it is waiting already."""
    if waiting := _waiting.first(project, kind, str(subject)):
        return waiting
    job, created = project.jobs.get_or_create(
        kind=kind,
        subject=str(subject),
        state=Job.State.QUEUED,
        defaults={"options": options or {}},
    )
    if created:
        transaction.on_commit(partial(wake, KINDS[kind].queue))
    return job


@Prepared
def _waiting(project: Slot, kind: Slot, subject: Slot) -> QuerySet[Job]:
    same = Job.objects.filter(project=project, kind=kind, subject=subject)
    return same.filter(state=Job.State.QUEUED)


def ask_worker(project: Project, kind: str, **options: Any) -> Any:
    """Wait for the result of a short job. Not in a transaction."""
    if KINDS[kind].queue in silent_queues():
        raise Refused("No worker is running. `handful serve` starts the workers.")
    job = request_job(project, kind, subject=uuid4().hex, options=options)
    row = Job.objects.filter(pk=job.pk)
    deadline = timezone.now() + PATIENCE
    try:
        while not (ended := row.exclude(finished_at=None).first()):
            if timezone.now() > deadline:
                raise Refused("The worker is too busy to answer. Try again shortly.")
            time.sleep(0.02)
    finally:
        row.delete()  # It holds the user's text, and is of no further use.
    if ended.state == Job.State.FAILED:
        raise Refused(ended.error)
    return ended.result


def retry_job(project: Project, job_id: int) -> Job:
    job = get_object_or_404(project.jobs, pk=job_id, state=Job.State.FAILED)
    return request_job(project, job.kind, subject=job.subject, options=job.options)


def cancel_jobs(project: Project, kind: str) -> None:
    """One that is running finds its row gone at its next heartbeat, and stops."""
    project.jobs.filter(kind=kind).exclude(state=Job.State.DONE).delete()


def wake(queue: str) -> None:
    """With no broker, the workers find new jobs by themselves."""
    if settings.BROKER_URL:
        from annotator import broker  # Slow to import, and large.

        broker.wake(queue)


def is_under_way(project: Project, kind: str) -> bool:
    return project.jobs.filter(kind=kind, finished_at=None).exists()


def kinds_on(queue: str) -> list[str]:
    return [name for name, kind in KINDS.items() if kind.queue == queue]


def silent_queues() -> list[str]:
    """The queues that no worker is listening to."""
    recently = timezone.now() - PRESUMED_DEAD_AFTER
    heard = Worker.objects.filter(seen_at__gt=recently).values_list("queue", flat=True)
    return sorted(set(QUEUES) - set(heard))


def jobs_to_show(project: Project) -> list[Job]:
    """For each kind: the job under way, else the one waiting, else the last failure."""
    jobs = project.jobs.filter(kind__in=[name for name in KINDS if KINDS[name].shown])
    latest = jobs.values("kind").annotate(last=Max("pk")).values("last")
    running = jobs.filter(state=Job.State.RUNNING)
    others = (
        jobs.filter(pk__in=latest)
        .exclude(state=Job.State.DONE)
        .exclude(kind__in=running.values("kind"))
    )
    return list((running | others).defer("result").order_by("pk"))
