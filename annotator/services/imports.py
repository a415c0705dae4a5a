"""Bringing files into a project, all or nothing."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import PurePath
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from annotator.formats.options import ReadOptions
from annotator.models import Import, Project, User
from annotator.services import reserve
from annotator.services.jobs import request_job
from annotator.services.leases import work_remains


def receive_files(
    project: Project,
    files: Sequence["File[bytes]"],
    *,
    author: User | None,
    options: ReadOptions | None = None,
    labels_are_random: bool = False,
) -> Import:
    """Keep the files for an "import" job, whose subject is the returned row's id."""
    folder = f"{project.folder}/imports/{uuid4().hex}"
    stored = [
        {
            "name": PurePath(file.name or "upload").name,
            "path": default_storage.save(f"{folder}/{number}", file),
        }
        for number, file in enumerate(files)
    ]
    return project.imports.create(
        author=author,
        files=stored,
        options=asdict(options or ReadOptions()),
        labels_are_random=labels_are_random,
    )


def start_import(origin: Import) -> None:
    request_job(origin.project, "import", subject=origin.pk)


@transaction.atomic
def publish(origin: Import) -> None:
    """Show all of an import's rows at once, and let them join the loop."""
    project = origin.project
    origin.published = True
    origin.save()
    if not project.imports.filter(published=True).exclude(pk=origin.pk).exists():
        # A pool that comes wholly labelled has nothing that its labels could miss.
        origin.labels_are_random |= not work_remains(project)
        origin.save()
    reserve.settle_sides(origin)
    request_job(project, "round")
    request_job(project, "encode")


@transaction.atomic
def discard_rows(origin: Import) -> None:
    """Remove what an unfinished import wrote, and the labels that only it used."""
    origin.items.all().delete()
    origin.labels.filter(marks=None).delete()
    origin.item_count = origin.passage_count = 0
