"""Copy the installation's database to and from a SQLite file, a few rows at a time."""

import os
import sqlite3
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from django.apps import apps
from django.db import DataError, connection, transaction
from django.db.migrations.loader import MigrationLoader

from annotator.backups.layout import DATABASE
from annotator.models import Project
from annotator.services.database import snapshot
from annotator.services.errors import Refused
from modeling.types import Progress

ROWS_AT_ONCE = 500


class Table(NamedTuple):
    name: str
    key: str
    columns: list[str]

    @property
    def listed(self) -> str:
        return ", ".join(f'"{column}"' for column in self.columns)

    @property
    def select(self) -> str:
        return f'SELECT {self.listed} FROM "{self.name}"'


def dump_database(folder: Path, progress: Progress) -> None:
    """Write it as it is at one moment, while others go on writing."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with _opened(folder) as copy:
            connection.connection.backup(copy)  # In one step, so never restarted.
        return
    _migrate(folder)
    tables = _tables()
    with _opened(folder) as copy, copy, snapshot():
        for done, table in enumerate(tables):
            progress(done, len(tables))
            _dump_table(table, copy)


def project_folders(folder: Path) -> list[str]:
    """Where the files of a dumped database's projects lie in the storage."""
    with _opened(folder) as copy:
        rows = copy.execute(f"SELECT id FROM {Project._meta.db_table}")
        return [Project(pk=pk).folder for (pk,) in rows]


def upgrade_database(folder: Path) -> None:
    """Bring a dumped database to this release's schema."""
    with _opened(folder) as copy:
        applied = set(copy.execute("SELECT app, name FROM django_migrations"))
    known = set(MigrationLoader(None).graph.nodes)
    if applied - known:
        raise Refused("A newer Handful wrote this backup. Upgrade this one first.")
    if known - applied:
        _migrate(folder)


def load_database(folder: Path, progress: Progress) -> None:
    """Replace all of the installation's rows, or on failure none."""
    with _opened(folder) as copy:
        if connection.vendor == "sqlite":
            connection.ensure_connection()
            copy.backup(connection.connection)
        else:
            _load_postgresql(copy, progress)


def _opened(folder: Path) -> "closing[sqlite3.Connection]":
    return closing(sqlite3.connect(folder / DATABASE))


def _migrate(folder: Path) -> None:
    """In a process of its own, so that no migration can touch the live database."""
    result = subprocess.run(
        [sys.executable, "-P", "-m", "annotator", "migrate", "--skip-checks"],
        env=os.environ
        | {
            "DJANGO_SETTINGS_MODULE": "annotator.settings",
            "HANDFUL_DATA": str(folder),
            "DATABASE_URL": "",
            "STORAGE_URL": "",
        },
        capture_output=True,
        text=True,
    )
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2]
        raise Refused(f"The backup's database could not be prepared: {cause}")


def _tables() -> list[Table]:
    return [
        Table(
            meta.db_table,
            str(meta.pk.column),
            [str(f.column) for f in meta.local_concrete_fields if not f.generated],
        )
        for meta in (model._meta for model in apps.get_models(True))
        if meta.managed and not meta.proxy
    ]


def _dump_table(table: Table, copy: sqlite3.Connection) -> None:
    copy.execute(f'DELETE FROM "{table.name}"')  # Migrating has filled a few.
    slots = ", ".join("?" * len(table.columns))
    insert = f'INSERT INTO "{table.name}" ({table.listed}) VALUES ({slots})'
    with connection.chunked_cursor() as cursor:
        cursor.execute(table.select)
        while rows := cursor.fetchmany(ROWS_AT_ONCE):
            copy.executemany(insert, _for_sqlite(rows))
    # The last id given out, since models and folders still name deleted rows.
    if sequence := _sequence_of(table):
        [(last,)] = _query(f"SELECT last_value - (NOT is_called)::int FROM {sequence}")
        copy.execute("DELETE FROM sqlite_sequence WHERE name = ?", [table.name])
        copy.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", [table.name, last])


def _for_sqlite(rows: Iterable[tuple[Any, ...]]) -> Iterator[list[Any]]:
    """Times arrive in UTC, and JSON as text, which is how SQLite keeps them."""
    for row in rows:
        yield [str(v.replace(tzinfo=None)) if type(v) is datetime else v for v in row]


def _load_postgresql(copy: sqlite3.Connection, progress: Progress) -> None:
    tables = _tables()
    names = [f'"{table.name}"' for table in tables]
    last_ids = dict(copy.execute("SELECT name, seq FROM sqlite_sequence"))
    with transaction.atomic():
        _query(f"TRUNCATE {', '.join(names)}")
        # Checking a foreign key once for a table is far quicker than once for a row.
        keys = _query(
            "SELECT conrelid::regclass, quote_ident(conname), "
            "pg_get_constraintdef(oid) FROM pg_constraint "
            "WHERE contype = 'f' AND conrelid = ANY(%s::regclass[])",
            [names],
        )
        for owner, name, _ in keys:
            _query(f"ALTER TABLE {owner} DROP CONSTRAINT {name}")
        for done, table in enumerate(tables):
            progress(done, len(tables))
            _load_table(table, copy)
            if sequence := _sequence_of(table):
                next_id = last_ids.get(table.name, 0) + 1
                _query("SELECT setval(%s, %s, false)", [sequence, next_id])
        for owner, name, definition in keys:
            _query(f"ALTER TABLE {owner} ADD CONSTRAINT {name} {definition}")
    _query(f"ANALYZE {', '.join(names)}")


def _load_table(table: Table, copy: sqlite3.Connection) -> None:
    """COPY reads SQLite's booleans, times and JSON as they are."""
    try:
        with (
            connection.cursor() as cursor,
            connection.wrap_database_errors,
            cursor.cursor.copy(
                f'COPY "{table.name}" ({table.listed}) FROM STDIN'
            ) as to,
        ):
            for row in copy.execute(table.select):
                to.write_row(row)
    except DataError as error:
        raise Refused(f"PostgreSQL refuses a row of {table.name}: {error}") from error


def _sequence_of(table: Table) -> str | None:
    find = "SELECT pg_get_serial_sequence(%s, %s)"
    return _query(find, [f'"{table.name}"', table.key])[0][0]


def _query(sql: str, parameters: list[Any] | None = None) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall() if cursor.description else []
