"""Passages' vectors, kept in the storage a shard at a time."""

import threading
from collections.abc import Callable, Sequence
from io import BytesIO
from itertools import pairwise
from uuid import uuid4

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from numpy.typing import NDArray

from annotator.models import Project, VectorShard
from annotator.services.jobs import request_job
from modeling.types import Vectors

Ids = NDArray[np.int64]
Shard = NDArray[np.void]

BYTES_HELD = 2**28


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


class StoredVectors:
    """Knows where each passage's vector is, and keeps only some shards in memory."""

    def __init__(self, project: Project, encoder: str) -> None:
        self._shards = list(project.shards.filter(encoder=encoder).order_by("pk"))
        self._held: dict[int, Shard] = {}
        self._lock = threading.Lock()
        self._width = 0
        each = [self._ids_in(number) for number in range(len(self._shards))]
        self._starts = np.cumsum([0, *map(len, each)])
        every = np.concatenate([np.empty(0, dtype=np.int64), *each])
        self.ids, self._places = np.unique(every, return_index=True)

    def of(self, ids: Sequence[int] | Ids) -> Vectors | None:
        """None, unless they all have one."""
        found = self.ids.searchsorted(ids)
        if (found == len(self.ids)).any() or (self.ids[found] != ids).any():
            return None
        places = self._places[found]
        numbers = self._starts.searchsorted(places, side="right") - 1
        vectors = np.empty((len(places), self._width), dtype=np.float32)
        for number in np.unique(numbers).tolist():
            if (shard := self._shard(number)) is None:
                return None
            rows = np.flatnonzero(numbers == number)
            vectors[rows] = shard["vector"][places[rows] - self._starts[number]]
        return vectors

    def measure(
        self, function: Callable[[NDArray[np.float16]], Vectors]
    ) -> Vectors | None:
        """A number for each of `ids`, a shard at a time. None if one is lost."""
        numbers = np.empty(self._starts[-1], dtype=np.float32)
        for number, (start, end) in enumerate(pairwise(self._starts)):
            if (shard := self._shard(number)) is None:
                return None
            numbers[start:end] = function(shard["vector"])
        return numbers[self._places]

    def _ids_in(self, number: int) -> Ids:
        if (shard := self._shard(number)) is None:
            return np.empty(0, dtype=np.int64)
        self._width = shard["vector"].shape[1]
        return shard["id"].copy()

    def _shard(self, number: int) -> Shard | None:
        with self._lock:
            if number not in self._held:
                if (shard := _read(self._shards[number])) is None:
                    return None
                while sum(each.nbytes for each in self._held.values()) > BYTES_HELD:
                    del self._held[next(iter(self._held))]
                self._held[number] = shard
            return self._held[number]


def _read(shard: VectorShard) -> Shard | None:
    try:
        with default_storage.open(shard.path) as file:
            return np.load(file)
    except (FileNotFoundError, EOFError, ValueError):
        # Vectors can be made again, so a damaged shard is only a gap to fill.
        VectorShard.objects.filter(pk=shard.pk).delete()
        request_job(shard.project, "encode")
        return None


def drop_vectors(project: Project, *, keeping: str) -> None:
    for shard in project.shards.exclude(encoder=keeping):
        shard.delete()
        default_storage.delete(shard.path)
