"""Where a project stands: its progress, its model, and what the worker is doing."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Func, QuerySet

from annotator.models import Import, Job, ModelVersion, Project, Role
from annotator.services.encoders import encoder_title
from annotator.services.finals import disputed_passages
from annotator.services.jobs import KINDS, jobs_to_show, silent_queues
from annotator.services.methods import method_behind
from annotator.services.prepared import Prepared, Slot
from annotator.services.versions import current_version


@dataclass(frozen=True)
class Progress:
    labelled: int
    total: int
    unit: str  # "items", or "passages" where long items are cut up.


@dataclass(frozen=True)
class Status:
    version: ModelVersion | None
    model_note: str
    jobs: list[Job]
    worker_missing: bool


def progress_of(project: Project, role: int = Role.LEAD) -> Progress:
    """An annotator's count keeps disputed passages: a drop would betray an answer."""
    [disputed] = _count_disputed(project) if role < Role.REVIEWER else [0]
    [sums] = _add_up_imports(project)
    items, passages, labelled = (number or 0 for number in sums)
    return Progress(
        labelled=labelled + disputed,
        total=passages,
        unit="items" if items == passages else "passages",
    )


@Prepared
def _count_disputed(project: Slot) -> QuerySet[Any, Any]:
    count = Func("pk", function="COUNT")
    return disputed_passages(project).values_list(count, flat=True)


@Prepared
def _add_up_imports(project: Slot) -> QuerySet[Import, Any]:
    counts = ["item_count", "passage_count", "labelled_count"]
    imports = Import.objects.filter(project=project, published=True)
    return imports.values_list(*(Func(name, function="SUM") for name in counts))


def status_of(project: Project) -> Status:
    jobs = jobs_to_show(project)
    version = current_version(project)
    waiting_on = {KINDS[job.kind].queue for job in jobs if job.is_active}
    return Status(
        version=version,
        model_note=_model_note(project, version, jobs),
        jobs=jobs,
        worker_missing=bool(waiting_on and waiting_on & set(silent_queues())),
    )


def _model_note(project: Project, version: ModelVersion | None, jobs: list[Job]) -> str:
    if project.needs_second_label:
        return (
            "Every answer so far is the same. The model needs a second label to learn."
        )
    if version is None:
        if any(job.kind == "round" and job.is_active for job in jobs):
            return "The first model is on its way. You need not wait for it."
        return "No model yet. The first is trained after a batch of answers."
    if version.trained_on:
        basis = f"{version.trained_on:,} answer{'s' * (version.trained_on != 1)}"
    else:
        basis = "the labels' names"
    note = f"Model {version.number} learnt from {basis}"
    if version.method:
        return f"{note}, by the method “{method_behind(version).title}”."
    if version.encoder:
        name = encoder_title(project, version.encoder)
        return f"{note}, with the language model {name}."
    if any(job.kind.startswith("encode") and not job.is_active for job in jobs):
        return f"{note}, from the words alone (TF-IDF): the language model failed."
    return f"{note}, from the words alone (TF-IDF) until the language model is ready."
