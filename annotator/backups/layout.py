"""What a backup's zip holds."""

import zipfile
from pathlib import Path

FORMAT = 1
MANIFEST = "handful-backup.json"
DATABASE = "handful.sqlite3"  # As in a data folder.
SECRET_KEY = "secret-key"
FILES = "files/"


def is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except zipfile.BadZipFile:
        return False
