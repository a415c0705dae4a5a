from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO, cast

from django.core.files.storage import default_storage
from django.db import transaction

from annotator.formats.options import ReadOptions
from annotator.formats.reading import read_file
from annotator.formats.records import FormatError, Record
from annotator.models import Import
from annotator.services import imports
from annotator.services.errors import Refused
from annotator.services.items import store_records
from annotator.worker.runs import Run, Superseded

# Each chunk is a transaction of its own, so that others can write in between.
CHUNK = 1000


def import_files(run: Run) -> dict[str, Any]:
    origin = run.project.imports.get(pk=run.job.subject)
    if origin.published:
        return origin.report
    imports.discard_rows(origin)  # An earlier attempt may have died half-way.
    origin.report = {"notes": [], "left_out": []}
    try:
        records = _records(run, origin)
        while chunk := list(islice(records, CHUNK)):
            with transaction.atomic():
                run.fence()
                store_records(origin, chunk)
        if not origin.item_count:
            raise Refused(next(iter(origin.report["left_out"]), "There is no text."))
        with transaction.atomic():
            run.fence()
            imports.publish(origin)
    except Superseded:
        raise
    except BaseException:
        imports.discard_rows(origin)
        raise
    return origin.report


def _records(run: Run, origin: Import) -> Iterator[Record]:
    options = ReadOptions(**origin.options)
    for stored in origin.files:
        progress = run.step(f"Reading {stored['name']}"[:200])
        with default_storage.open(stored["path"]) as file:
            size = file.size
            reading = read_file(
                cast(BinaryIO, file.file),
                name=stored["name"],
                task=run.project.task,
                options=options,
            )
            for number, row in enumerate(reading.rows):
                if isinstance(row, FormatError):
                    origin.report["left_out"].append(str(row))
                else:
                    yield row
                if number % CHUNK == 0:
                    progress(file.tell(), size)
        origin.report["notes"] += reading.notes
