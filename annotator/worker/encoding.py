"""The slow jobs that ready a project's encoder, and encode each passage once."""

import numpy as np

from annotator.models import Item, Job, Passage, Project
from annotator.services.catalogue import Ids, ids_of
from annotator.services.jobs import SLOW, request_job, wake
from annotator.worker import vectors
from annotator.worker.encoders import local_encoder
from annotator.worker.passages import passages_with
from annotator.worker.runs import Run
from modeling.encoders.catalog import SAMPLED_TEXTS, default_encoder
from modeling.encoders.sentences import load_encoder
from modeling.learners import needs_vectors

SHARD = 4096
SHARD_JOB = "encode-shard"


def encode_pool(run: Run) -> None:
    """The encoder that is in use goes on serving until the wanted one has caught up."""
    project = run.project
    if not Item.objects.published().filter(project=project).exists():
        return
    wanted = project.wanted_encoder or _choose_encoder(project)
    name = project.tuned_encoder or wanted
    run.step("Loading the language model")
    load_encoder(local_encoder(name))
    if needs_vectors(project.task) and not _catch_up(run, name):
        return  # The last shard's job asks for this one again.
    still_wanted = Project.objects.filter(
        pk=project.pk, wanted_encoder=wanted, tuned_encoder=project.tuned_encoder
    )
    if still_wanted.update(encoder=name):
        if needs_vectors(project.task):  # Else they serve the search alone.
            vectors.drop_vectors(project, keeping=name)
        request_job(project, "round")


def _catch_up(run: Run, encoder: str) -> bool:
    """Encode what has no vector yet, or return False, having left it to all workers."""
    project = run.project
    # Read before the vectors, so that a shard that ends in between is in one of them.
    taken = _taken_by_shard_jobs(project, encoder)
    stored = vectors.StoredVectors(project, encoder).ids
    imports = project.imports.filter(published=True)
    missing = np.setdiff1d(ids_of(Passage.objects.filter(origin__in=imports)), stored)
    if run.in_worker and (len(missing) > SHARD or np.isin(missing, taken).any()):
        _share_out(project, encoder, missing[~np.isin(missing, taken)])
        return False
    project.jobs.filter(kind=SHARD_JOB, state=Job.State.QUEUED).delete()
    for at in range(0, len(missing), SHARD):
        _encode(run, encoder, missing[at : at + SHARD], at=at, total=len(missing))
    return True


def _taken_by_shard_jobs(project: Project, encoder: str) -> Ids:
    """Those that failed, or that serve another encoder, are dropped."""
    jobs = project.jobs.filter(kind=SHARD_JOB)
    jobs.filter(state=Job.State.FAILED).delete()
    jobs.exclude(options__encoder=encoder).delete()
    active = jobs.filter(finished_at=None).values_list("options", flat=True)
    return _spelt_out([run for options in active for run in options["passages"]])


def _share_out(project: Project, encoder: str, ids: Ids) -> None:
    jobs = [
        Job(
            project=project,
            kind=SHARD_JOB,
            subject=str(ids[at]),
            options={
                "encoder": encoder,
                "passages": _as_ranges(ids[at : at + SHARD]),
                "at": at,
                "total": len(ids),
            },
        )
        for at in range(0, len(ids), SHARD)
    ]
    Job.objects.bulk_create(jobs, ignore_conflicts=True)
    wake(SLOW)


def encode_shard(run: Run) -> None:
    options = run.job.options
    ids = _spelt_out(options["passages"])
    _encode(run, options["encoder"], ids, at=options["at"], total=options["total"])
    if not run.project.jobs.filter(kind=SHARD_JOB, state=Job.State.QUEUED).exists():
        request_job(run.project, "encode")


def _encode(run: Run, encoder: str, ids: Ids, *, at: int, total: int) -> None:
    progress = run.step("Encoding")
    progress(at, total)
    if passages := passages_with(ids.tolist()):  # Their import may have been undone.
        found = load_encoder(local_encoder(encoder)).encode(
            [passage.text for passage in passages.values()],
            lambda done, _: progress(at + done, total),
        )
        vectors.save_shard(run.project, encoder, list(passages), found)


def _as_ranges(ids: Ids) -> list[list[int]]:
    runs = np.split(ids, np.flatnonzero(np.diff(ids) != 1) + 1)
    return [[int(run[0]), int(run[-1]) + 1] for run in runs]


def _spelt_out(ranges: list[list[int]]) -> Ids:
    return np.concatenate([np.arange(*bounds) for bounds in [[0, 0], *ranges]])


def _choose_encoder(project: Project) -> str:
    items = Item.objects.published().filter(project=project)
    sample = items.order_by("draw").values_list("text", flat=True)[:SAMPLED_TEXTS]
    name = default_encoder(project.task, list(sample), project.language)
    Project.objects.filter(
        pk=project.pk, language=project.language, wanted_encoder=""
    ).update(wanted_encoder=name)
    return name
