import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import orjson

import modeling
from annotator.formats.export import batched
from annotator.formats.options import ReadOptions
from annotator.formats.reading import read_file
from annotator.formats.records import FormatError, Record
from annotator.management.base import HandfulCommand
from annotator.management.progress import progress_bar
from annotator.services.projects import find_project, project_named
from annotator.services.versions import find_version
from modeling.types import Task

Predictor = Callable[[Sequence[str]], list[dict[str, Any]]]
CHUNK = 2048


class Command(HandfulCommand):
    help = "Predict each text of a file, and write JSON Lines in the file's order."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", metavar="PROJECT_OR_MODEL_FOLDER")
        parser.add_argument("path", metavar="FILE", type=Path)
        parser.add_argument("--model", type=int, help="a project's model, by number")

    def handle(
        self, source: str, path: Path, model: int | None, **options: Any
    ) -> None:
        with path.open("rb") as file:
            task, predict = _open_predictor(source, model)
            with progress_bar("Predicting") as progress:
                for chunk in batched(self._records(file, path, task), CHUNK):
                    rows = predict([record.text for record in chunk])
                    sys.stdout.buffer.writelines(map(_line, chunk, rows))
                    progress(file.tell(), path.stat().st_size)

    def _records(self, file: BinaryIO, path: Path, task: Task) -> Iterator[Record]:
        # Labels that the file has are of no use here, and must not cost it a row.
        options = ReadOptions(label_column="")
        reading = read_file(file, name=path.name, task=task, options=options)
        for row in reading.rows:
            if isinstance(row, FormatError):
                self.stderr.write(f"Left out: {row}")
            else:
                yield row
        for note in reading.notes:
            self.stderr.write(note)


def _open_predictor(source: str, number: int | None) -> tuple[Task, Predictor]:
    if Path(source).is_dir() and not find_project(source):
        portable = modeling.load(source)
        return portable.task, portable.predict
    version = find_version(project_named(source), number)
    from annotator.worker.predictions import predict_with

    return version.project.task, partial(predict_with, version)


def _line(record: Record, row: dict[str, Any]) -> bytes:
    named = row if record.id is None else {"id": record.id} | row
    return orjson.dumps(named, option=orjson.OPT_APPEND_NEWLINE)
