"""Folders in Django's storage, which may not be on this machine."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory

from django.core.files import File
from django.core.files.storage import default_storage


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
    local.mkdir(parents=True, exist_ok=True)
    subfolders, names = default_storage.listdir(folder)
    for name in subfolders:
        copy_folder(f"{folder}/{name}", local / name)
    for name in names:
        with (
            default_storage.open(f"{folder}/{name}") as stored,
            (local / name).open("wb") as copy,
        ):
            copyfileobj(stored, copy)


@contextmanager
def local_copy(folder: str) -> Iterator[Path]:
    with TemporaryDirectory(prefix="handful-") as local:
        copy_folder(folder, Path(local))
        yield Path(local)


def delete_folder(folder: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        subfolders, names = default_storage.listdir(folder)
        for name in subfolders:
            delete_folder(f"{folder}/{name}")
        for name in names:
            default_storage.delete(f"{folder}/{name}")
        default_storage.delete(folder)
