import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from django.db import connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Func, Model, TextField

PAUSE_SECONDS = 0.02


class Joined(Func):
    """All rows' values in one string, with commas between, in any order."""

    template = "STRING_AGG(CAST(%(expressions)s AS TEXT), ',')"
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "GROUP_CONCAT(%(expressions)s)"
        return self.as_sql(compiler, connection, template=template, **extra)


def run_sql(database: BaseDatabaseWrapper, sql: str, values: list[Any]) -> list[Any]:
    """Return the statement's rows, if it has any."""
    if database.vendor != "sqlite" or database.queries_logged:
        with database.cursor() as cursor:
            cursor.execute(sql, values)
            return cursor.fetchall() if cursor.description else []
    # SQLite answers in less time than Django takes to make and wrap a cursor.
    if database.connection is None:
        database.ensure_connection()
    database.validate_no_broken_transaction()
    with database.wrap_database_errors:
        return database.connection.execute(_for_sqlite(sql), values).fetchall()


@lru_cache(maxsize=256)
def _for_sqlite(sql: str) -> str:
    return sql % (("?",) * sql.count("%s"))


def let_others_write() -> None:
    """Between the transactions of a long job, or those who wait would never get in."""
    time.sleep(PAUSE_SECONDS)


def refresh_statistics(*models: type[Model]) -> None:
    """After many new rows. Thinking a table empty, PostgreSQL picks quadratic plans."""
    if connection.vendor == "postgresql":
        tables = (connection.ops.quote_name(m._meta.db_table) for m in models)
        connection.cursor().execute(f"ANALYZE {', '.join(tables)}")


@contextmanager
def snapshot() -> Iterator[None]:
    """Let every query inside see one moment, without holding up any writer."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "sqlite":
        # `atomic` would begin IMMEDIATE, and so take the write lock.
        connection.cursor().execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.cursor().execute("ROLLBACK")
    else:
        with transaction.atomic():
            connection.cursor().execute(
                "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
            )
            yield
