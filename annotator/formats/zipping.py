"""Write a zip as a stream."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

Member = tuple[str, Iterable[bytes]]


class _Sink(io.RawIOBase):
    """Unseekable, so that `zipfile` never goes back to what has been sent."""

    def __init__(self) -> None:
        self._held = bytearray()

    def write(self, data: Any) -> int:
        self._held += data
        return len(data)

    def drain(self) -> bytes:
        data, self._held = bytes(self._held), bytearray()
        return data


def zipped(members: Iterable[Member], *, large: bool = False) -> Iterator[bytes]:
    """`large` lets a member pass 2 GB, in a form that spreadsheet programs refuse."""
    sink = _Sink()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in members:
            with archive.open(name, "w", force_zip64=large) as member:
                for piece in pieces:
                    member.write(piece)
                    yield sink.drain()
    yield sink.drain()
