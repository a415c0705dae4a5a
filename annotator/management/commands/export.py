import sys
import zlib
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any

from annotator.anonymising.identifiers import KINDS
from annotator.management.base import HandfulCommand
from annotator.management.progress import progress_bar
from annotator.services.errors import Refused
from annotator.services.export_options import FORMATS, Anonymising, ExportOptions
from annotator.services.projects import project_named
from annotator.worker.exports import download_of
from modeling.types import ignore_progress

BY_SUFFIX = {".csv": "csv", ".xlsx": "xlsx", ".conll": "conll", ".spacy": "spacy"}


class Command(HandfulCommand):
    help = "Write a project's labelled items."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("name", metavar="PROJECT")
        add("--format", choices=FORMATS, help="by default FILE's, else jsonl")
        add("-o", "--output", metavar="FILE", type=Path)
        add(
            "--all", dest="everything", action="store_true", help="unlabelled items too"
        )
        add("--each-answer", action="store_true", help="a row for each person's answer")
        add(
            "--model-labels", action="store_true", help="those that the model has given"
        )
        add(
            "--predictions", action="store_true", help="the model fills in all the rest"
        )
        add("--split", action="store_true", help="a zip of train, dev and test")
        add(
            "--label",
            dest="labels",
            action="append",
            default=[],
            help="only items with it",
        )
        add("--contains", default="", metavar="TEXT", help="only texts with it")
        add("--import", dest="origin", type=int, metavar="ID", help="only this import")
        add = parser.add_argument_group("anonymising").add_argument
        add("--anonymise", action="store_true", help="replace spans and identifiers")
        add("--types", nargs="*", metavar="LABEL", help="only these labels' spans")
        add("--identifiers", nargs="*", choices=KINDS, help="only these kinds")
        add(
            "--made-up",
            action="store_true",
            default=None,
            help="values, not placeholders",
        )
        add(
            "--keep-metadata", action="store_true", default=None, help="ids and columns"
        )
        add("--keep", nargs="+", metavar="WORDS", help="guesses that are to stay")
        add("--hide", nargs="+", metavar="WORDS", help="further words to replace")

    def handle(self, name: str, output: Path | None, **given: Any) -> None:
        project = project_named(name)
        hiding = {
            f.name: given[f.name]
            for f in fields(Anonymising)
            if given[f.name] is not None
        }
        if hiding and not given["anonymise"]:
            raise Refused(
                f"--{next(iter(hiding)).replace('_', '-')} needs --anonymise."
            )
        given["anonymising"] = Anonymising(**hiding) if given["anonymise"] else None
        name_given = output.name.lower() if output else ""
        given["format"] = given["format"] or BY_SUFFIX.get(
            Path(name_given.removesuffix(".gz")).suffix, "jsonl"
        )
        options = ExportOptions(
            **{f.name: given[f.name] for f in fields(ExportOptions)}
        )
        # A bar would run through the rows if both went to the terminal.
        quiet = not output and sys.stdout.isatty()
        with (
            nullcontext(ignore_progress)
            if quiet
            else progress_bar("Exporting") as progress
        ):
            download = download_of(project, options, progress)
            if download.name.endswith(".xlsm") and name_given.endswith(".xlsx"):
                raise Refused("This workbook keeps its macros. Name the file .xlsm.")
            if output:
                chunks = download.chunks()
                _save(
                    _gzipped(chunks) if name_given.endswith(".gz") else chunks, output
                )
            else:
                sys.stdout.buffer.writelines(download.chunks())
                sys.stdout.buffer.flush()
        for note in download.notes:
            self.stderr.write(note)
        if download.count is not None:
            self.stderr.write(
                f"Exported {download.count:,} row{'s' * (download.count != 1)}."
            )


def _gzipped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)  # With gzip's header.
    yield from map(packer.compress, chunks)
    yield packer.flush()


def _save(chunks: Iterable[bytes], path: Path) -> None:
    """A failed export leaves an earlier file as it was."""
    if path.exists() and not path.is_file():  # Such as /dev/stdout.
        with path.open("wb") as device:
            device.writelines(chunks)
        return
    path = path.resolve()
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(chunks)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)
