"""The texts of undone imports, by their hashes: what learnt them may still be in use.

A file that was imported into the pool by mistake often comes back as a test set.
"""

from io import BytesIO
from itertools import chain

import numpy as np
from django.core.files import File
from django.core.files.storage import default_storage

from annotator.models import Import, Project, Side
from annotator.services.files import files_in


def remember_texts(origin: Import) -> None:
    """Call before its items go. A second try finds fewer, and keeps the first list."""
    path = f"{_folder(origin.project)}/{origin.pk}"
    if not default_storage.exists(path):
        rows = origin.passages.filter(side=Side.POOL).values_list("item", "item__draw")
        pairs = np.fromiter(chain.from_iterable(rows.iterator()), dtype=np.int64)
        default_storage.save(path, File(BytesIO(pairs.astype("<i8").tobytes())))


def undone_twins(test_set: Import) -> list[int]:
    """The ids that the undone copies of its texts had as items."""
    tested = np.fromiter(test_set.items.values_list("draw", flat=True), dtype=np.int64)
    twins: list[int] = []
    for path in files_in(_folder(test_set.project)):
        with default_storage.open(path) as file:
            content = file.read()
        pairs = np.frombuffer(content, "<i8", count=len(content) // 16 * 2)
        items, draws = pairs.reshape(-1, 2).T
        twins += items[np.isin(draws, tested)].tolist()
    return twins


def _folder(project: Project) -> str:
    return f"{project.folder}/undone"
