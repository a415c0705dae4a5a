"""Time and peak memory of each command, on a small project and a large one.

    python -m benchmarks.commands [--items 1000 40000]

Each command is a fresh process. `serve` is timed by `benchmarks.peers`, and
`simulate` and the tagger's training by `benchmarks.classification` and `.spans`.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import orjson

from benchmarks.texts import corpus
from benchmarks.timing import print_table
from tests.server import environment, handful

NEW_TEXTS = 1000
CREATE_USER = "from annotator.models import User; User.objects.create(username='ada')"

# Intents is a project of CLINC150's texts, and Entities one of WNUT 2017's.
COMMANDS = [
    "--help",
    "reset-password ada",
    "import Intents intents.jsonl --task classify",
    "import Entities entities.jsonl --task spans",
    "train Intents",
    "import Intents more.jsonl",
    "train Intents",
    "predict Intents new.jsonl",
    "export-model Intents -o model",
    "predict model new.jsonl",
    "pretrain Intents --steps 5",
    "export Intents",
    "export Intents --all -o all.xlsx",
    "export Intents --all --predictions",
    "export Entities --all -o all.conll",
    "export Entities --anonymise",
    "export Intents --format archive -o project.zip",
    "backup backup.zip",
    "restore project.zip --name Copy",
]
RESTORE = "restore backup.zip"  # Into another installation.


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def cells(self):
        seconds, cpu_seconds, megabytes = self
        return [f"{seconds:.1f}", f"{cpu_seconds:.1f}", f"{megabytes:,.0f}"]


def cost_of(command, folder, *, data="data", **env):
    """A child's peak memory starts at its parent's, so this process must stay small."""
    with TemporaryFile("w+") as messages:
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "annotator", *command.split()],
            cwd=folder,
            env=environment(folder / data, **env),
            stdout=subprocess.DEVNULL,
            stderr=messages,
        )
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            messages.seek(0)
            sys.exit(f"handful {command} failed:\n{messages.read()}")
    unit = 1024**2 if sys.platform == "darwin" else 1024
    return Cost(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / unit)


def write_rows(path, name, count, *, first=0):
    """A corpus's texts, each made distinct by its number. One in ten is labelled."""
    with path.open("wb") as file:
        for number, row in enumerate(corpus(name, count), first):
            answer = {key: row[key] for key in row.keys() & {"labels", "spans"}}
            line = {"text": f"{row['text']} {number}"}
            file.write(orjson.dumps(line if number % 10 else line | answer) + b"\n")


def costs_with(items, folder):
    write_rows(folder / "intents.jsonl", "clinc150", items)
    write_rows(folder / "entities.jsonl", "wnut17", items)
    write_rows(folder / "more.jsonl", "clinc150", 100, first=items)
    write_rows(folder / "new.jsonl", "clinc150", NEW_TEXTS, first=2 * items)
    # The first command of an installation makes its database.
    for data in "data", "restored":
        handful(folder / data, "migrate", "--skip-checks", check=True)
    handful(folder / "data", "shell", "--command", CREATE_USER, check=True)
    costs = [cost_of(command, folder) for command in COMMANDS]
    return [*costs, cost_of(RESTORE, folder, data="restored")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, nargs="+", default=[1000, 40_000])
    sizes = parser.parse_args().items
    header = ["`handful`"]
    rows = [[f"`{command}`"] for command in [*COMMANDS, RESTORE]]
    for items in sizes:
        header += [f"{items:,} items: s", "CPU s", "MB"]
        with TemporaryDirectory() as scratch:
            for row, cost in zip(rows, costs_with(items, Path(scratch)), strict=True):
                row += cost.cells()
    print_table(header, rows)


if __name__ == "__main__":
    main()
