"""Read and write whole files, for the tests of every format."""

import io
import zipfile
from dataclasses import dataclass

from annotator.formats.export import Export
from annotator.formats.options import Choices
from annotator.formats.reading import ReadOptions, read_file
from annotator.formats.records import FormatError, Record
from annotator.formats.writing import WRITERS
from tests.shared_files import shared_file


@dataclass
class Result:
    records: list[Record]
    errors: list[FormatError]
    notes: str
    choices: Choices

    @property
    def texts(self):
        return [record.text for record in self.records]

    @property
    def labels(self):
        return [record.labels for record in self.records]

    @property
    def mentions(self):
        return [
            (record.text[span.start : span.end], span.label)
            for record in self.records
            for span in record.spans or ()
        ]


def read(content, name, task="classify", **options):
    data = content.encode() if isinstance(content, str) else content
    reading = read_file(
        io.BytesIO(data), name=name, task=task, options=ReadOptions(**options)
    )
    rows = list(reading.rows)
    return Result(
        [row for row in rows if isinstance(row, Record)],
        [row for row in rows if isinstance(row, FormatError)],
        " ".join(reading.notes),
        reading.choices,
    )


def read_shared(path, task="classify", **options):
    file = shared_file(path)
    return read(file.read_bytes(), file.name, task, **options)


def zip_of(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def write(records, format, task="classify", **details):
    """Return the file, and the notes on it."""
    names = {label for record in records for label in record.labels or ()}
    names |= {span.label for record in records for span in record.spans or ()}
    export = Export(task=task, labels=sorted(names), **details)
    return b"".join(WRITERS[format].write(records, export)), " ".join(export.notes)
