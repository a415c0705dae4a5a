"""Time import and export: `python -m benchmarks.files --help`.

Each finished figure is kept under benchmarks/results/files, and is not taken again.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from annotator.formats.export import Export
from annotator.formats.reading import read_file
from annotator.formats.records import Record, Span
from annotator.formats.writing import WRITERS
from benchmarks import tools
from benchmarks.texts import corpus, sheet
from modeling.types import Task
from tests.server import environment

ROOT = Path(__file__).resolve().parents[2]
RESULTS = ROOT / "benchmarks" / "results" / "files"
SETTLING_SECONDS = 5  # For workers to finish starting.
FORMAT_ROWS = 20_000

Figures = dict[str, Any]


def timed(
    action: Callable[[], Any], clock: Callable[[], float] = time.perf_counter
) -> tuple[float, Any]:
    started = clock()
    result = action()
    return round(clock() - started, 2), result


def through_its_server(
    kind: type[tools.Tool],
    venv: Path | None,
    count: int,
    *,
    labelled: bool,
    export: bool,
) -> Figures:
    content = sheet(count, labelled=labelled)
    with kind.installed(venv) as tool, tool.running():
        tool.create_project([])
        time.sleep(SETTLING_SECONDS)
        figures = {"import_s": timed(partial(tool.import_csv, content))[0]}
        if export:
            figures["export_s"], rows = timed(tool.export_all)
            assert rows == count, f"{rows} of {count} rows came back"
    return figures | {"load": round(os.getloadavg()[0], 1)}


def peak_memory(count: int) -> Figures:
    """Of the commands, which run what the worker runs."""
    figures = {}
    with TemporaryDirectory() as home:
        (Path(home) / "rows.csv").write_bytes(sheet(count, labelled=True))
        for step, target in (("import", ["rows.csv"]), ("export", ["-o", "out.jsonl"])):
            # A child's peak starts at its parent's size, so the parent is a small one.
            measure = (
                "import resource, subprocess, sys; "
                "subprocess.run(sys.argv[1:], check=True, capture_output=True); "
                "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
            )
            command = [sys.executable, "-m", "annotator", step, "Speed", *target]
            kilobytes = subprocess.check_output(
                [sys.executable, "-c", measure, *command],
                cwd=home,
                env=environment(home),
            )
            figures[f"{step}_mb"] = round(int(kilobytes) / 1024)
    return figures


def format_speed(format: str, task: Task) -> Figures:
    """CPU seconds per 100,000 rows, without the database."""
    rows = corpus("wnut17" if task == "spans" else "banking77", FORMAT_ROWS)
    records = [
        Record(
            row["text"],
            row["id"],
            row.get("labels"),
            [Span(**s) for s in row["spans"]] if task == "spans" else None,
        )
        for row in rows
    ]
    labels = {n for r in records for n in r.labels or [s.label for s in r.spans or ()]}
    writer, scale = WRITERS[format], 100_000 / FORMAT_ROWS

    def write(some: list[Record]) -> bytes:
        return b"".join(writer.write(some, Export(task, sorted(labels))))

    write(records[:1])  # Loads its libraries.
    seconds, data = timed(partial(write, records), time.process_time)
    figures = {"write_s": round(seconds * scale, 1)}
    if format not in ("spacy", "register", "text"):
        reading = read_file(io.BytesIO(data), name="rows" + writer.suffix, task=task)
        figures["read_s"] = round(
            timed(partial(list, reading.rows), time.process_time)[0] * scale, 1
        )
    return figures


def runs(options: argparse.Namespace) -> Iterator[tuple[str, Callable[[], Figures]]]:
    count, labelled = options.rows, options.labelled
    if options.subject == "memory":
        for size in (count, 10 * count):
            yield f"memory-{size}", partial(peak_memory, size)
    elif options.subject == "formats":
        for format, writer in WRITERS.items():
            for task in {"classify", "spans"} & set(writer.tasks):
                yield f"{format}-{task}", partial(format_speed, format, task)
    else:
        kind = f"{count}-{'labelled' if labelled else 'unlabelled'}"
        run = partial(through_its_server, count=count, labelled=labelled)
        yield f"handful-{kind}", partial(run, tools.HandfulAtRest, None, export=True)
        if options.doccano:
            yield (
                f"doccano-{kind}",
                partial(run, tools.Doccano, options.doccano, export=True),
            )
        if options.label_studio:
            venv, export = options.label_studio, options.slow_export
            yield (
                f"label-studio-{kind}",
                partial(run, tools.LabelStudio, venv, export=export),
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("subject", choices=["peers", "memory", "formats"])
    add("--rows", type=int, default=100_000)
    add("--doccano", type=Path, metavar="VENV", help="where it is installed")
    add("--label-studio", type=Path, metavar="VENV", help="where it is installed")
    add(
        "--slow-export",
        action="store_true",
        help="Label Studio's too: it takes minutes",
    )
    add(
        "--labelled", action="store_true", help="Label Studio keeps these as plain data"
    )
    add("--again", action="store_true", help="forget earlier figures")
    options = parser.parse_args()
    RESULTS.mkdir(parents=True, exist_ok=True)
    for name, run in runs(options):
        path = RESULTS / f"{name}.json"
        if options.again or not path.exists():
            path.write_text(json.dumps(run()))
        print(name, path.read_text(), flush=True)


if __name__ == "__main__":
    main()
