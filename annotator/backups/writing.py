import os
import zipfile
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory

import orjson
from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone

from annotator.backups import layout
from annotator.backups.databases import dump_database, project_folders
from annotator.backups.hold import deletions_held
from annotator.services.errors import Refused
from annotator.services.files import files_in
from modeling.types import Progress

Steps = Callable[[str], Progress]


def write_backup(target: Path, step: Steps) -> int:
    """Return the number of projects. `target` appears only once it is whole."""
    if target.exists():
        raise Refused(f"{target} exists. Name a new file.")
    if not target.parent.is_dir():
        raise Refused(f"There is no folder {target.parent}.")
    with TemporaryDirectory(dir=target.parent, prefix=".handful-backup-") as beside:
        scratch = Path(beside)
        (whole := scratch / "backup.zip").touch(mode=0o600)
        with whole.open("wb") as file:
            with deletions_held(), zipfile.ZipFile(file, "w") as archive:
                projects = _fill(archive, scratch, step)
            file.flush()
            os.fsync(file.fileno())
        whole.rename(target)
    return projects


def _fill(archive: zipfile.ZipFile, scratch: Path, step: Steps) -> int:
    """The rows come first: every file that they name is then already whole."""
    manifest = {
        "format": layout.FORMAT,
        "handful": version("handful"),
        "made": timezone.now(),
    }
    archive.writestr(layout.MANIFEST, orjson.dumps(manifest))
    if settings.SECRET_KEY_FILE:
        archive.writestr(layout.SECRET_KEY, settings.SECRET_KEY)
    dump_database(scratch, step("Copying the database"))
    folders = project_folders(scratch)
    names = [name for folder in folders for name in files_in(folder)]
    progress = step("Copying the files")
    for done, name in enumerate(names):
        progress(done, len(names))
        _add_file(archive, name)
    step("Compressing the database")
    archive.write(scratch / layout.DATABASE, layout.DATABASE, zipfile.ZIP_DEFLATED, 1)
    return len(folders)


def _add_file(archive: zipfile.ZipFile, name: str) -> None:
    """Uncompressed, as weights and vectors do not shrink."""
    with (
        suppress(FileNotFoundError),  # Its row had gone before the backup began.
        default_storage.open(name) as file,
        archive.open(layout.FILES + name, "w", force_zip64=True) as member,
    ):
        copyfileobj(file, member)
