"""Arrays about the whole pool. A slow job writes each, and only once it is wanted."""

from hashlib import sha256
from io import BytesIO
from typing import IO, NamedTuple
from uuid import uuid4

import numpy as np
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from numpy.typing import NDArray

from annotator.models import Job, PoolFile, Project
from annotator.services.caching import Latest
from annotator.services.jobs import is_under_way, request_job
from annotator.services.prepared import Prepared, Slot
from annotator.services.versions import current_version

Table = NDArray[np.void]

# A row for each predicted label of a passage, or one with NO_LABEL. By passage.
PREDICTIONS = [("passage", np.uint32), ("label", np.uint32), ("confidence", np.float32)]
NO_LABEL = 0
# A tagger reads some passages at a time, so each row names the version that made it.
SPAN_PREDICTIONS = [*PREDICTIONS, *((n, np.int64) for n in ("start", "end", "version"))]
MOST_TAGGED = 2000
# A row for each passage that has a near-duplicate. By group.
DUPLICATES = [("passage", np.int64), ("group", np.int64)]

_tables: Latest[Table] = Latest(owners=16)


class Stored(NamedTuple):
    table: Table | None  # The latest, which serves until a newer one is ready.
    pending: bool


def stored_predictions(project: Project) -> Stored:
    """For spans, of some passages only: a tagger would take hours over a large pool."""
    basis = predictions_basis(project)
    return _stored(project, "preview", basis) if basis else Stored(None, False)


def stored_duplicates(project: Project) -> Stored:
    return _stored(project, "duplicates", duplicates_basis(project))


def predictions_basis(project: Project) -> str | None:
    version = current_version(project)
    return str(version.pk) if version else None


def duplicates_basis(project: Project) -> str:
    imports = project.imports.filter(published=True).order_by("pk")
    return sha256(repr(list(imports.values_list("pk"))).encode()).hexdigest()


def is_current(project: Project, kind: str, basis: str) -> bool:
    return project.pool_files.filter(kind=kind, basis=basis).exists()


def store_table(project: Project, kind: str, basis: str, table: Table) -> None:
    np.save(content := BytesIO(), table)
    store_file(project, kind, basis, content)


def store_file(project: Project, kind: str, basis: str, content: IO[bytes]) -> None:
    name = f"{project.folder}/pool/{uuid4().hex}.npy"
    path = default_storage.save(name, File(content))
    old = _file.first(project, kind)
    project.pool_files.update_or_create(
        kind=kind, defaults={"basis": basis, "path": path}
    )
    if old:
        default_storage.delete(old.path)


def drop_file(project: Project, kind: str) -> None:
    for file in project.pool_files.filter(kind=kind):
        file.delete()
        default_storage.delete(file.path)


def latest_table(project: Project, kind: str) -> Table | None:
    return _table_in(_file.first(project, kind))


@Prepared
def _file(project: Slot, kind: Slot) -> QuerySet[PoolFile]:
    return PoolFile.objects.filter(project=project, kind=kind)


@Prepared
def _last_job(project: Slot, kind: Slot, basis: Slot) -> QuerySet[Job]:
    jobs = Job.objects.filter(project=project, kind=kind, subject=basis)
    return jobs.order_by("-pk")[:1]


def _table_in(file: PoolFile | None) -> Table | None:
    if file is None:
        return None
    try:
        owner = file.project_id, file.kind
        return _tables.get(owner, file.path, lambda: _read(file.path))
    except (FileNotFoundError, EOFError, ValueError):
        # Replaced a moment ago, left out of a backup, or damaged. It is made again.
        PoolFile.objects.filter(pk=file.pk, path=file.path).delete()
        return None


def _stored(project: Project, kind: str, basis: str) -> Stored:
    table = _table_in(file := _file.first(project, kind))
    if file and table is not None and file.basis == basis:
        return Stored(table, project.task == "spans" and is_under_way(project, kind))
    last = _last_job.first(project, kind, basis)
    if last is None or last.state == Job.State.DONE:
        last = request_job(project, kind, subject=basis)
    return Stored(table, last.is_active)


def _read(path: str) -> Table:
    with default_storage.open(path) as file:
        return np.load(file)
