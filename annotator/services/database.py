from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import Model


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
