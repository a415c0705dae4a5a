import csv
import io
import os
from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Any, BinaryIO, cast, get_args

from django.core.files import File

from annotator.formats.cells import unguard_formula
from annotator.formats.options import ReadOptions, Split
from annotator.formats.reading import FORMATS
from annotator.formats.records import FormatError
from annotator.management.base import HandfulCommand
from annotator.management.progress import step_bar
from annotator.models import Import, Project
from annotator.services import imports, undoing
from annotator.services.errors import Refused
from annotator.services.import_previews import guess_task
from annotator.services.projects import create_project, delete_project, find_project
from annotator.worker.runs import run_here


class Command(HandfulCommand):
    help = "Import files or folders into a project, creating it if need be."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("name", metavar="PROJECT")
        add("paths", metavar="FILE", nargs="+", type=Path)
        add("--task", choices=Project.Kind.values, help="of a new project")
        add(
            "--labels-are-random",
            action="store_true",
            help="so they may score the model",
        )
        add("--test-set", action="store_true", help="it scores, and never trains")
        add = parser.add_argument_group(
            "what is otherwise chosen automatically"
        ).add_argument
        add("--format", choices=FORMATS)
        add("--encoding", help="such as windows-1252")
        repeated: dict[str, Any] = {
            "action": "append",
            "default": [],
            "metavar": "NAME",
        }
        add(
            "--text-column",
            dest="text_columns",
            help="repeat to join several",
            **repeated,
        )
        add(
            "--label-column",
            dest="label_names",
            help="repeat for a column per label; '' for none",
            **repeated,
        )
        add("--id-column", metavar="NAME", help="'' for none")
        add("--ignore-column", dest="ignored_columns", **repeated)
        add("--header-line", type=int, metavar="N", help="0 for none")
        add("--sheet", metavar="NAME")
        add("--split", choices=get_args(Split), help="one item per")
        add("--label-separator", metavar="TEXT")
        add(
            "--tag-names",
            type=lambda names: names.split(","),
            default=(),
            metavar="O,B-X",
        )
        add("--ocr-language", metavar="CODE", help="Tesseract's, such as deu")
        add(
            "--folder-labels",
            action=BooleanOptionalAction,
            help="subfolders name the labels",
        )
        add("--offsets", choices=["code-points", "utf-16"], help="in doccano's files")
        add(
            "--empty-is-answer",
            action=BooleanOptionalAction,
            help="no spans means read",
        )

    def handle(
        self, name: str, paths: list[Path], task: str | None, **given: Any
    ) -> None:
        names = [field.name for field in fields(ReadOptions) if field.name in given]
        options = ReadOptions(**{key: given[key] for key in names})
        if given["label_names"]:
            options = options.with_label_columns(given["label_names"])
        existing = find_project(name)
        if existing and task not in (None, existing.task):
            raise Refused(f"“{name}” is a {existing.task} project. Leave out --task.")
        with ExitStack() as stack:
            files = _files(paths, stack)
            if not existing and not task:
                task = guess_task(
                    cast(BinaryIO, files[0].file), str(files[0].name), options
                )
                self.stderr.write(f"Chose --task {task}, by the file's contents.")
            project = existing or create_project(name, str(task), lead=None)
            origin = None
            try:
                are_random = given["labels_are_random"]
                origin = imports.receive_files(
                    project,
                    files,
                    author=None,
                    options=options,
                    labels_are_random=are_random,
                    is_test_set=given["test_set"],
                )
                with step_bar() as watcher:
                    run_here(project, "import", subject=origin.pk, watcher=watcher)
            except BaseException:
                if not existing:
                    delete_project(project)
                elif origin and imports.state_of(origin) in ("draft", "failed"):
                    undoing.take_back(origin)
                raise
        origin.refresh_from_db()
        self._report(origin)

    def _report(self, origin: Import) -> None:
        report = origin.report
        for sentence in report["notes"]:
            self.stderr.write(sentence)
        with imports.left_out_file(origin) as file:
            rows = csv.reader(io.TextIOWrapper(cast(IO[bytes], file.file), "utf-8-sig"))
            next(rows)
            for name, line, cause, remedy in rows:
                place = unguard_formula(name), int(line or 0)
                self.stderr.write(str(FormatError(*place, cause, remedy)))
        counts = {
            "labelled": "with labels",
            "already_here": "already here",
            "newly_labelled": "of those newly labelled",
            "left_out_count": "left out",
        }
        details = ", ".join(
            f"{report[k]:,} {words}" for k, words in counts.items() if report[k]
        )
        self.stdout.write(
            f"Imported {origin.item_count:,} item{'s' * (origin.item_count != 1)} "
            f"into “{origin.project}”{f' ({details})' * bool(details)}."
        )


def _files(paths: list[Path], stack: ExitStack) -> list["File[bytes]"]:
    """A folder becomes one zip, and so do brat's pairs."""
    files = []
    pairs = {
        path.with_suffix(suffix): None
        for path in paths
        if path.suffix in (".txt", ".ann") and path.with_suffix(".ann").is_file()
        for suffix in (".txt", ".ann")
    }
    if pairs:
        root = Path(os.path.commonpath([path.absolute().parent for path in pairs]))
        files.append(
            stack.enter_context(imports.bundled("brat files", _opened(pairs, root)))
        )
    for path in paths:
        if path.is_dir():
            inside = sorted(filter(Path.is_file, path.rglob("*")))
            members = _opened(inside, path.absolute())
            files.append(
                stack.enter_context(imports.bundled(path.resolve().name, members))
            )
        elif path not in pairs:
            files.append(File(_seekable(path, stack), name=path.name))
    return files


def _opened(paths: Iterable[Path], root: Path) -> Iterator[tuple[str, IO[bytes]]]:
    for path in paths:
        name = path.absolute().relative_to(root)
        if not any(part.startswith(".") and part != ".." for part in name.parts):
            with path.open("rb") as file:
                yield name.as_posix(), file


def _seekable(path: Path, stack: ExitStack) -> IO[bytes]:
    """What comes through a pipe is copied first."""
    file = stack.enter_context(path.open("rb"))
    if file.seekable():
        return file
    copy = stack.enter_context(TemporaryFile())  # noqa: SIM115
    copyfileobj(file, copy)
    return copy
