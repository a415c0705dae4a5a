"""Write one row in a tenth of the time that `save` takes. No signal is sent."""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model

Row = TypeVar("Row", bound=Model)
Fields = Iterable["Field[Any, Any]"]


def insert(row: Row) -> Row:
    fields = [field for field in row._meta.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    slots = ", ".join(["%s"] * len(fields))
    sql = f"INSERT INTO {row._meta.db_table} ({columns}) VALUES ({slots}) RETURNING id"
    [(row.pk,)] = _execute(sql, row, fields)
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def update(row: Model, **values: Any) -> None:
    """Set these fields, on the object too."""
    for name, value in values.items():
        setattr(row, name, value)
    fields: list[Any] = [row._meta.get_field(name) for name in values]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    sql = f"UPDATE {row._meta.db_table} SET {changes} WHERE id = %s"
    _execute(sql, row, [*fields, row._meta.pk])


def add(model: type[Model], pk: int, column: str, amount: int) -> None:
    change = f'"{column}" = "{column}" + {amount:d}'
    sql = f"UPDATE {model._meta.db_table} SET {change} WHERE id = %s"
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, [pk])


def delete(row: Model) -> None:
    """Only for a table to which no other refers."""
    _execute(f"DELETE FROM {row._meta.db_table} WHERE id = %s", row, [row._meta.pk])


def _execute(sql: str, row: Model, fields: Fields) -> list[tuple[Any, ...]]:
    connection = connections[DEFAULT_DB_ALIAS]
    values = [f.get_db_prep_save(getattr(row, f.attname), connection) for f in fields]
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall() if cursor.description else []
