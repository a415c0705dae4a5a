"""Time and memory of a backup and a restore, from SQLite to PostgreSQL and back.

python -m benchmarks.backups [--items 1000000]
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from benchmarks.texts import corpus
from tests import daemons
from tests.server import environment


def write_rows(path, count):
    """One in ten is labelled."""
    with path.open("wb") as file:
        for number, row in enumerate(corpus("banking77", count)):
            labels = {"labels": row["labels"]} if number % 10 == 0 else {}
            file.write(
                orjson.dumps({"text": f"{row['text']} {number}"} | labels) + b"\n"
            )


def measure(title, data, *arguments, **env):
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "annotator", *arguments],
        env=environment(data, **env),
        stdout=subprocess.DEVNULL,
    )
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0, title
    print(
        f"{title}: {time.perf_counter() - started:.0f} s, "
        f"{used.ru_utime + used.ru_stime:.0f} s of its own CPU, "
        f"{used.ru_maxrss / 1024:.0f} MB",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=1_000_000)
    items = parser.parse_args().items
    with TemporaryDirectory() as scratch, daemons.postgresql() as database:
        first, second, third = (Path(scratch, name) for name in "abc")
        rows, there, back = (Path(scratch, n) for n in ["rows.jsonl", "1.zip", "2.zip"])
        postgresql = {"DATABASE_URL": database.url}
        write_rows(rows, items)
        measure("Import", first, "import", "Large", rows, "--task", "classify")
        measure("Back up SQLite", first, "backup", there)
        measure("Restore to PostgreSQL", second, "restore", there, **postgresql)
        measure("Back up PostgreSQL", second, "backup", back, **postgresql)
        measure("Restore to SQLite", third, "restore", back)
        print(f"The backup takes {there.stat().st_size / 1024**2:.0f} MB.")


if __name__ == "__main__":
    main()
