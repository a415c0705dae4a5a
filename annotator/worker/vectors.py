"""Passages' vectors, kept in the storage a shard at a time."""

from collections.abc import Sequence
from io import BytesIO
from uuid import uuid4

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from numpy.typing import NDArray

from annotator.models import Project, VectorShard
from annotator.services.jobs import request_job
from modeling.types import Vectors

Ids = NDArray[np.int64]


def save_shard(
    project: Project, encoder: str, ids: Sequence[int], vectors: Vectors
) -> None:
    layout = [("id", np.int64), ("vector", np.float16, vectors.shape[1])]
    shard = np.empty(len(ids), dtype=layout)
    shard["id"], shard["vector"] = ids, vectors
    np.save(content := BytesIO(), shard)
    name = f"{project.folder}/vectors/{uuid4().hex}.npy"
    path = default_storage.save(name, ContentFile(content.getvalue()))
    project.shards.create(encoder=encoder, path=path)


def load_vectors(project: Project, encoder: str) -> tuple[Ids, NDArray[np.float16]]:
    """Every stored vector of the project, in order of passage id."""
    shards = [
        rows
        for shard in project.shards.filter(encoder=encoder)
        if (rows := _read(shard)) is not None
    ]
    if not shards:
        return np.empty(0, dtype=np.int64), np.empty((0, 0), dtype=np.float16)
    rows = np.concatenate(shards)
    ids, firsts = np.unique(rows["id"], return_index=True)
    return ids, rows["vector"][firsts]


def _read(shard: VectorShard) -> NDArray[np.void] | None:
    try:
        with default_storage.open(shard.path) as file:
            return np.load(BytesIO(file.read()))
    except (FileNotFoundError, EOFError, ValueError):
        # Vectors can be made again, so a damaged shard is only a gap to fill.
        shard.delete()
        request_job(shard.project, "encode")
        return None


def drop_vectors(project: Project, *, keeping: str) -> None:
    for shard in project.shards.exclude(encoder=keeping):
        shard.delete()
        default_storage.delete(shard.path)
