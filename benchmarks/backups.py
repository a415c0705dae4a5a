"""Time and memory of a backup and a restore, from SQLite to PostgreSQL and back.

python -m benchmarks.backups [--items 1000000]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commands import cost_of, write_rows
from benchmarks.timing import print_table
from tests import daemons


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=1_000_000)
    items = parser.parse_args().items
    with TemporaryDirectory() as scratch, daemons.postgresql() as database:
        folder = Path(scratch)
        postgresql = {"data": "moved", "DATABASE_URL": database.url}
        write_rows(folder / "rows.jsonl", "banking77", items)
        cost_of("import Large rows.jsonl --task classify", folder)
        costs = {
            "Back up SQLite": cost_of("backup 1.zip", folder),
            "Restore to PostgreSQL": cost_of("restore 1.zip", folder, **postgresql),
            "Back up PostgreSQL": cost_of("backup 2.zip", folder, **postgresql),
            "Restore to SQLite": cost_of("restore 2.zip", folder, data="back"),
        }
        rows = [[step, *cost.cells()] for step, cost in costs.items()]
        print_table(["", "Seconds", "CPU s", "MB"], rows)
        print(f"The backup takes {(folder / '1.zip').stat().st_size / 1024**2:.0f} MB.")


if __name__ == "__main__":
    main()
