"""Stored folders that a library must open by path, and that are too big to copy twice.

They never change, so a machine keeps its copy for as long as the bucket has them.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, unquote

from django.conf import settings
from django.core.files.storage import default_storage
from filelock import FileLock

from annotator.services.files import copy_folder, files_in

MIRRORS = "mirrors"


def path_of(folder: str) -> Path:
    try:
        return Path(default_storage.path(folder))
    except NotImplementedError:
        return _mirrored(folder)


def forget_mirror(folder: str) -> None:
    shutil.rmtree(_mirror_of(folder), ignore_errors=True)


def drop_stale_mirrors() -> None:
    for mirror in (settings.DATA_DIR / MIRRORS).glob("projects*"):
        if not any(files_in(unquote(mirror.name))):
            shutil.rmtree(mirror, ignore_errors=True)  # Another worker may be at it.


def _mirror_of(folder: str) -> Path:
    return settings.DATA_DIR / MIRRORS / quote(folder, safe="")


def _mirrored(folder: str) -> Path:
    mirror = _mirror_of(folder)
    if mirror.exists():
        return mirror
    mirror.parent.mkdir(exist_ok=True)
    with FileLock(mirror.parent / "lock"):
        if not mirror.exists():
            with TemporaryDirectory(dir=mirror.parent) as beside:
                copy_folder(folder, whole := Path(beside, "whole"))
                whole.rename(mirror)
    return mirror
