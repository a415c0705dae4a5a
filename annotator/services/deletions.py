"""Files that could not be deleted at once: a backup held them, or a job wrote late."""

import re
from datetime import timedelta
from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from annotator.models import BackupHold, Deletion, Project
from annotator.services.files import delete_folder

SECOND_LOOK = timedelta(minutes=10)


def delete_files_of(project: Project) -> None:
    """Call in the transaction that deletes the project.

    The second look finds what an outage of the storage left, or what a worker wrote
    afterwards and did not live to remove.
    """
    Deletion.objects.create(path=project.folder, due=timezone.now() + SECOND_LOOK)
    transaction.on_commit(partial(delete_folder, project.folder), robust=True)


def tidy_if_deleted(project: Project) -> None:
    """A job may have written files after its project's were deleted."""
    if not Project.objects.filter(pk=project.pk).exists():
        delete_folder(project.folder)


def finish_deletions() -> None:
    if BackupHold.in_force().exists():
        return
    for deletion in Deletion.objects.filter(due__lte=timezone.now()).order_by("pk"):
        if whole := re.fullmatch(r"projects/(\d+)", deletion.path):
            tidy_if_deleted(Project(pk=int(whole[1])))
        else:
            default_storage.delete(deletion.path)
        deletion.delete()
