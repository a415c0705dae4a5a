"""Insert many rows without the cost of making a model object of each."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from django.db import connection
from django.db.models import Model

from annotator.formats.export import batched
from annotator.services.database import run_sql

ROWS_AT_ONCE = 100


def reserve_ids(model: type[Model], count: int) -> Sequence[int]:
    """Ids that no other row will get. On SQLite, call it inside a transaction."""
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT nextval(pg_get_serial_sequence(%s, 'id')) "
                "FROM generate_series(1, %s)",
                [table, count],
            )
            return [pk for (pk,) in cursor.fetchall()]
        cursor.execute("SELECT seq FROM sqlite_sequence WHERE name = %s", [table])
        (last,) = cursor.fetchone() or (0,)
        cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
        cursor.execute(
            "INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last + count]
        )
        return range(last + 1, last + count + 1)


def insert_rows(
    model: type[Model],
    names: Sequence[str],
    rows: Iterable[tuple[Any, ...]],
    **same: Any,
) -> None:
    """`rows` hold the fields `names` as the database takes them: JSON is a string.

    Each other field gets its value in `same`, or its default. Call it inside a
    transaction.
    """
    fields = {field.name: field for field in model._meta.concrete_fields}
    others = [f for name, f in fields.items() if name not in names and name != "id"]
    tail = tuple(
        field.get_db_prep_save(same.get(field.name, field.get_default()), connection)
        for field in others
    )
    quote = connection.ops.quote_name
    columns = [quote(str(f.column)) for f in [*map(fields.__getitem__, names), *others]]
    target = f"{quote(model._meta.db_table)} ({', '.join(columns)})"
    if connection.vendor == "postgresql":
        with (
            connection.cursor() as cursor,
            connection.wrap_database_errors,
            cursor.cursor.copy(f"COPY {target} FROM STDIN") as copy,
        ):
            for row in rows:
                copy.write_row(row + tail)
        return
    # Binding is most of the cost, so what is safe to spell out is spelt out.
    slots = ", ".join(["%s"] * len(names) + [_literal(value) for value in tail])
    bound = tuple(value for value in tail if _literal(value) == "%s")
    for some in batched(rows, ROWS_AT_ONCE):
        # OR FAIL needs no journal of its own: the transaction undoes it.
        sql = f"INSERT OR FAIL INTO {target} VALUES " + ", ".join(
            [f"({slots})"] * len(some)
        )
        run_sql(connection, sql, list(chain.from_iterable(row + bound for row in some)))


def _literal(value: Any) -> str:
    if value is None:
        return "NULL"
    return str(int(value)) if isinstance(value, int) else "%s"
