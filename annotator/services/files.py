"""Folders in Django's storage, which may not be on this machine.

A bucket has no folders, only names with slashes: ask `files_in`, never `exists`.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from errno import ENOENT
from pathlib import Path
from posixpath import join, relpath
from shutil import copyfileobj
from tempfile import TemporaryDirectory

from django.core.files import File
from django.core.files.storage import default_storage


def listing(folder: str) -> tuple[list[str], list[str]]:
    """The full names of its folders and of its files. An absent folder has none."""
    try:
        subfolders, names = default_storage.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return [], []
    return [join(folder, n) for n in subfolders], [join(folder, n) for n in names]


def files_in(folder: str) -> Iterator[str]:
    """At any depth."""
    subfolders, files = listing(folder)
    yield from files
    for subfolder in subfolders:
        yield from files_in(subfolder)


def store_folder(local: Path, folder: str) -> None:
    try:
        for path in filter(Path.is_file, local.rglob("*")):
            with path.open("rb") as file:
                name = path.relative_to(local).as_posix()
                default_storage.save(f"{folder}/{name}", File(file))
    except OSError:
        delete_folder(folder)
        raise


def copy_folder(folder: str, local: Path) -> None:
    if not (names := list(files_in(folder))):
        raise FileNotFoundError(ENOENT, "No such folder in the storage", folder)
    for name in names:
        path = local / relpath(name, folder)
        path.parent.mkdir(parents=True, exist_ok=True)
        with default_storage.open(name) as stored, path.open("wb") as copy:
            copyfileobj(stored, copy)


@contextmanager
def local_copy(folder: str) -> Iterator[Path]:
    with TemporaryDirectory(prefix="handful-") as local:
        copy_folder(folder, Path(local))
        yield Path(local)


def delete_folder(folder: str) -> None:
    subfolders, files = listing(folder)
    for subfolder in subfolders:
        delete_folder(subfolder)
    for name in files:
        default_storage.delete(name)
    with suppress(NotADirectoryError):
        default_storage.delete(folder)


def delete_subfolders(folder: str, *, keeping: set[str]) -> None:
    subfolders, _ = listing(folder)
    for subfolder in set(subfolders) - keeping:
        delete_folder(subfolder)
