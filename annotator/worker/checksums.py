"""Folders of weights. Changed ones would load and predict nonsense, so names hold sums.

Folders from earlier releases have none, and are found out only if they cannot be read.
"""

import json
import zlib
from pathlib import Path, PurePosixPath
from uuid import uuid4

from safetensors import SafetensorError, safe_open

from annotator.services.files import store_folder


def store_with_checksum(local: Path, parent: str) -> str:
    """Return the name of the new folder in the storage."""
    store_folder(local, name := f"{parent}/{uuid4().hex}-{_checksum(local)}")
    return name


def is_whole(local: Path, name: str, *, settings: str) -> bool:
    """`local` holds the folder `name`, which cannot do without the file `settings`."""
    if expected := PurePosixPath(name).name.partition("-")[2]:
        return _checksum(local) == expected
    try:
        json.loads((local / settings).read_bytes())
        opened = [safe_open(path, "np") for path in local.glob("*.safetensors")]
    except (FileNotFoundError, ValueError, SafetensorError):
        return False
    return bool(opened)


def _checksum(folder: Path) -> str:
    total = 0
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        if not path.name.startswith("."):  # What a file manager leaves is no damage.
            with path.open("rb") as file:
                while block := file.read(1024**2):
                    total = zlib.crc32(block, total)
    return f"{total:08x}"
