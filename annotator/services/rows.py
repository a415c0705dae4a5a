"""Write one row in a tenth of the time that `save` takes. No signal is sent."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model

from annotator.services.database import run_sql

Row = TypeVar("Row", bound=Model)
Statement = tuple[str, Sequence["Field[Any, Any]"]]
"""SQL, and the fields whose values fill its slots."""


def insert(row: Row) -> Row:
    [(row.pk,)] = _execute(row, _insertion(type(row)))
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def update(row: Model, **values: Any) -> None:
    """Set these fields, on the object too."""
    for name, value in values.items():
        setattr(row, name, value)
    _execute(row, _change(type(row), *values))


def add(model: type[Model], pk: int, column: str, amount: int) -> None:
    change = f'"{column}" = "{column}" + {amount:d}'
    sql = f"UPDATE {model._meta.db_table} SET {change} WHERE id = %s"
    run_sql(connections[DEFAULT_DB_ALIAS], sql, [pk])


def delete(row: Model) -> None:
    """Only for a table to which no other refers."""
    _execute(row, (f"DELETE FROM {row._meta.db_table} WHERE id = %s", [row._meta.pk]))


@cache
def _insertion(model: type[Model]) -> Statement:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    slots = ", ".join(["%s"] * len(fields))
    table = model._meta.db_table
    return f"INSERT INTO {table} ({columns}) VALUES ({slots}) RETURNING id", fields


@cache
def _change(model: type[Model], *names: str) -> Statement:
    fields: list[Any] = [model._meta.get_field(name) for name in names]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    sql = f"UPDATE {model._meta.db_table} SET {changes} WHERE id = %s"
    return sql, [*fields, model._meta.pk]


def _execute(row: Model, statement: Statement) -> list[tuple[Any, ...]]:
    (sql, fields), connection = statement, connections[DEFAULT_DB_ALIAS]
    values = [f.get_db_prep_save(getattr(row, f.attname), connection) for f in fields]
    return run_sql(connection, sql, values)
