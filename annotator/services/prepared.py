"""Queries whose SQL is built once, for the requests that must take milliseconds.

Django takes ten times as long to build a simple query as the database to answer it.
"""

import inspect
from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.query import FlatValuesListIterable, ModelIterable

Row = TypeVar("Row")
Slot = Any
"""Stands for an argument in a lookup, and for nothing that Python could compute on."""


class Prepared(Generic[Row]):
    """Decorates a function that builds a queryset from its arguments alone.

    It runs once, so even the time must be an argument. The queryset gives models
    without `select_related`, or a `values_list`. A call returns its rows, and takes
    models, numbers, strings, times or, for `__in`, lists that are not empty.
    """

    def __init__(self, build: Callable[..., QuerySet[Any, Row]]) -> None:
        self.build = build

    def __call__(self, *arguments: Any) -> list[Row]:
        return self._statement.run(arguments)

    def first(self, *arguments: Any) -> Row | None:
        """The queryset itself should end in `[:1]`, if it may have more rows."""
        return next(iter(self(*arguments)), None)

    @cached_property
    def _statement(self) -> "_Statement":
        places = range(len(inspect.signature(self.build).parameters))
        return _Statement(self.build(*map(_Placeholder, places)))


def fetch(rows: QuerySet[Any, Row]) -> list[Row]:
    """Run a queryset once, in the way that lets SQLite read a partial index alone."""
    try:
        return _Statement(rows).run(())
    except EmptyResultSet:
        return []


class _Placeholder(Expression):
    def __init__(self, place: int) -> None:
        super().__init__(output_field=Field())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


class _Statement:
    def __init__(self, rows: Any) -> None:
        self._compiler = compiler = rows.query.get_compiler(rows.db)
        sql, parameters = compiler.as_sql()
        self._pieces, self._parameters = _with_numbers_spelt_out(sql, parameters)
        self._converters = compiler.get_converters([c for c, _, _ in compiler.select])
        self._model, self._shape = rows.model, rows._iterable_class
        self._annotations = list(rows.query.annotation_select)
        self._fields = [field.attname for field in rows.model._meta.concrete_fields]

    def run(self, arguments: tuple[Any, ...]) -> list[Any]:
        connection = connections[self._compiler.using]
        with connection.cursor() as cursor:
            cursor.execute(*self._bind(arguments, connection))
            rows = cursor.fetchall()
        if self._converters:
            rows = list(self._compiler.apply_converters(rows, self._converters))
        if self._shape is ModelIterable:
            return [self._instance(row) for row in rows]
        if self._shape is FlatValuesListIterable:
            return [row[0] for row in rows]
        return list(map(tuple, rows))

    def _bind(
        self, arguments: tuple[Any, ...], connection: BaseDatabaseWrapper
    ) -> tuple[str, list[Any]]:
        sql, values = [self._pieces[0]], []
        for parameter, piece in zip(self._parameters, self._pieces[1:], strict=True):
            is_slot = isinstance(parameter, _Placeholder)
            given = arguments[parameter.place] if is_slot else parameter
            several = given if isinstance(given, list) else [given]
            values += [_adapted(value, connection) for value in several]
            sql += [", ".join(["%s"] * len(several)), piece]
        return "".join(sql), values

    def _instance(self, row: Any) -> Model:
        count = len(self._fields)
        instance = self._model.from_db(self._compiler.using, self._fields, row[:count])
        vars(instance).update(zip(self._annotations, row[count:], strict=True))
        return instance


def _with_numbers_spelt_out(sql: str, parameters: Any) -> tuple[list[str], list[Any]]:
    """Return the SQL around the other parameters, and those.

    SQLite plans a statement anew at each run if a parameter decides on a partial index.
    """
    first, *rest = sql.split("%s")
    pieces, others = [first], []
    for parameter, piece in zip(parameters, rest, strict=True):
        if isinstance(parameter, int):
            pieces[-1] += f"{parameter}{piece}"
        else:
            pieces.append(piece)
            others.append(parameter)
    return pieces, others


def _adapted(value: Any, connection: BaseDatabaseWrapper) -> Any:
    if isinstance(value, Model):
        return value.pk
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        return None  # No column holds it, and SQLite would raise an error.
    return value
