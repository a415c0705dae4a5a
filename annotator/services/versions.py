"""Which model is in use, and asking it for predictions."""

from collections.abc import Sequence
from typing import IO, Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from annotator.models import ModelVersion, Project
from annotator.services.errors import Refused
from annotator.services.jobs import ask_worker, request_job
from annotator.services.prepared import Prepared, Slot

MAX_TEXTS = 1000
MAX_CHARACTERS = 1_000_000


def kept_versions(project: Project) -> QuerySet[ModelVersion]:
    """Those whose files have not been pruned, newest first."""
    return _with_files(project.versions.all()).order_by("-number")


def _with_files(versions: QuerySet[ModelVersion]) -> QuerySet[ModelVersion]:
    return versions.exclude(folder="")


def current_version(project: Project) -> ModelVersion | None:
    if version := _in_use.first(project):
        version.project = project
    return version


@Prepared
def _in_use(project: Slot) -> QuerySet[ModelVersion]:
    kept = _with_files(ModelVersion.objects.filter(project=project))
    return kept.order_by("-pinned", "-number")[:1]


def find_version(project: Project, number: int | None = None) -> ModelVersion:
    """With no number, the model in use."""
    if not (current := current_version(project)):
        raise Refused(f"“{project}” has no model yet. Label some items, then train.")
    if number is None:
        return current
    kept = {version.number: version for version in kept_versions(project)}
    if number not in kept:
        numbers = ", ".join(map(str, kept))
        raise Refused(f"Model {number} is not kept. The kept ones are {numbers}.")
    return kept[number]


@transaction.atomic
def pin_version(project: Project, number: int | None) -> None:
    """Roll back to a model and stay on it; with None, follow the newest again."""
    project.versions.filter(pinned=True).update(pinned=False)
    if number is not None:
        version = find_version(project, number)
        if version.saw_test_texts:
            raise Refused(
                f"Model {number} learnt from texts that are now in the test set, so "
                "its score would be too high. Choose a later one."
            )
        project.versions.filter(pk=version.pk).update(pinned=True)
    request_job(project, "round")  # The queue holds the other model's suggestions.


def predict(
    project: Project,
    texts: Sequence[str],
    *,
    number: int | None = None,
    neighbours: int = 0,
) -> list[dict[str, Any]]:
    """A row per text, as `handful predict` writes it, and its nearest examples."""
    if len(texts) > MAX_TEXTS or sum(map(len, texts)) > MAX_CHARACTERS:
        raise Refused(
            f"Send at most {MAX_TEXTS:,} texts and {MAX_CHARACTERS:,} characters at a "
            "time, or use `handful predict`."
        )
    version = find_version(project, number)
    return ask_worker(
        project, "predict", texts=texts, number=version.number, neighbours=neighbours
    )


def open_download(version: ModelVersion) -> IO[bytes]:
    """A zip of the folder that `handful export-model` writes."""
    path = ask_worker(version.project, "pack", number=version.number)
    file = default_storage.open(path)
    default_storage.delete(path)  # It stays readable until it is closed.
    return file
