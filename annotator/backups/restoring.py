import sqlite3
import zipfile
import zlib
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.storage import default_storage

from annotator.backups import layout
from annotator.backups.databases import load_database, upgrade_database
from annotator.backups.writing import Steps
from annotator.models import BackupHold, Project, User
from annotator.services.errors import Refused
from annotator.services.files import files_in
from modeling.types import Progress

DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    orjson.JSONDecodeError,
    sqlite3.DatabaseError,
    SuspiciousFileOperation,
)


def restore_backup(path: Path, step: Steps) -> None:
    """Only into an installation that is empty, and stays so if this fails."""
    _require_empty()
    try:
        with (
            zipfile.ZipFile(path) as archive,
            TemporaryDirectory(dir=settings.DATA_DIR, prefix="restore-") as scratch,
        ):
            _restore(archive, Path(scratch), step)
    except DAMAGE as error:
        raise Refused(f"{path} cannot be restored: {error}") from error


def _restore(archive: zipfile.ZipFile, scratch: Path, step: Steps) -> None:
    if orjson.loads(archive.read(layout.MANIFEST))["format"] > layout.FORMAT:
        raise Refused("A newer Handful wrote this backup. Upgrade this one first.")
    has_key = layout.SECRET_KEY in archive.namelist()
    secret_key = archive.read(layout.SECRET_KEY) if has_key else None
    step("Unpacking the database")
    archive.extract(layout.DATABASE, scratch)
    if secret_key:  # A migration may have to read what it signed.
        archive.extract(layout.SECRET_KEY, scratch)
    upgrade_database(scratch)
    with ExitStack() as undo:
        _copy_files(archive, undo, step("Copying the files"))
        _require_empty()
        load_database(scratch, step("Copying the database"))
        undo.pop_all()
    BackupHold.objects.all().delete()  # The backup's own.
    if secret_key and settings.SECRET_KEY_FILE:
        settings.SECRET_KEY_FILE.write_bytes(secret_key)


def _require_empty() -> None:
    if Project.objects.exists() or User.objects.exists():
        raise Refused(
            "This installation has accounts or projects, and a restore never replaces "
            "them. Set HANDFUL_DATA, or DATABASE_URL, to a new and empty one."
        )


def _copy_files(archive: zipfile.ZipFile, undo: ExitStack, progress: Progress) -> None:
    """After a move to another database, the same files are in the storage already."""
    members = {
        member.filename.removeprefix(layout.FILES): member
        for member in archive.infolist()
        if member.filename.startswith(layout.FILES) and not member.is_dir()
    }
    present = set(files_in("projects"))
    for done, (name, member) in enumerate(members.items()):
        progress(done, len(members))
        if name not in present:
            undo.callback(default_storage.delete, name)
            with archive.open(member) as file:
                default_storage.save(name, File(file))
        elif _checksum(name) != member.CRC:
            raise Refused(
                f"The storage holds another file named {name}. Restore into an empty "
                "data folder or bucket."
            )


def _checksum(name: str) -> int:
    checksum = 0
    with default_storage.open(name) as file:
        for block in iter(partial(file.read, 1024**2), b""):
            checksum = zlib.crc32(block, checksum)
    return checksum
