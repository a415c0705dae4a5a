"""Write a zip as a stream, in the same memory however many files it holds."""

import io
import pickle
import zipfile
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from annotator.formats.export import blocks_of

Member = tuple[str, Iterable[bytes]]

IN_MEMORY_BYTES = 1024**2


class _Sink(io.RawIOBase):
    """Unseekable, so that `zipfile` never goes back to what has been sent."""

    def __init__(self, held: IO[bytes]) -> None:
        self._held = held

    def write(self, data: Any) -> int:
        return self._held.write(data)

    def drain(self) -> Iterator[bytes]:
        yield from blocks_of(self._held)
        self._held.seek(0)
        self._held.truncate()


class _Entries:
    """In place of `ZipFile.filelist`, which waits for the end at 500 bytes a file."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._count = file, 0

    def append(self, entry: zipfile.ZipInfo) -> None:
        pickle.dump(entry, self._file)
        self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[zipfile.ZipInfo]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))


def zipped(members: Iterable[Member], *, large: bool = False) -> Iterator[bytes]:
    """`large` lets a member pass 2 GB, in a form that spreadsheet programs refuse."""
    with (
        SpooledTemporaryFile(IN_MEMORY_BYTES) as unsent,
        SpooledTemporaryFile(IN_MEMORY_BYTES) as entries,
    ):
        sink = _Sink(unsent)
        with zipfile.ZipFile(
            sink, "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as packed:
            packed.filelist = _Entries(entries)  # type: ignore[assignment]
            for name, pieces in members:
                with packed.open(name, "w", force_zip64=large) as member:
                    for piece in pieces:
                        member.write(piece)
                        yield from sink.drain()
                packed.NameToInfo.clear()
        yield from sink.drain()
