"""A zip of each item's text alone, as anonymised documents are passed on."""

import re
from collections.abc import Iterable, Iterator

from annotator.formats.export import Export
from annotator.formats.records import Record
from annotator.formats.zipping import Member, zipped


def write(records: Iterable[Record], export: Export) -> Iterator[bytes]:
    export.tally.say("Text files keep no labels or metadata.")
    return zipped(text_file(number, record) for number, record in enumerate(records, 1))


def text_file(number: int, record: Record) -> Member:
    mark = "\ufeff" * record.text.startswith("\ufeff")  # Readers drop the first.
    return f"{file_stem(number, record)}.txt", [(mark + record.text).encode()]


def file_stem(number: int, record: Record) -> str:
    """The number keeps the order, and keeps like ids apart."""
    name = re.sub(r"[^\w-]+", "_", (record.id or "").removesuffix(".txt"))[:50]
    return f"{number:06}-{name}".rstrip("-")
