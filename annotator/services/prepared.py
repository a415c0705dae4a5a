"""Queries whose SQL is built once, for the requests that must take milliseconds.

Django takes ten times as long to build a simple query as the database to answer it.
"""

import inspect
from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from itertools import chain
from typing import Any, Generic, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Choices, Expression, Field, Model, QuerySet
from django.db.models.base import ModelState
from django.db.models.query import FlatValuesListIterable, ModelIterable

from annotator.services.database import run_sql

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
        self._pieces, self._parameters = _with_constants_spelt_out(sql, parameters)
        self._sql = "%s".join(self._pieces)
        self._converters = compiler.get_converters([c for c, _, _ in compiler.select])
        self._model, self._shape = rows.model, rows._iterable_class
        fields = [field.attname for field in rows.model._meta.concrete_fields]
        self._names = [*fields, *rows.query.annotation_select]

    def run(self, arguments: tuple[Any, ...]) -> list[Any]:
        connection = connections[self._compiler.using]
        rows: Any = run_sql(connection, *self._bind(arguments, connection))
        if rows and self._converters:
            rows = self._compiler.apply_converters(rows, self._converters)
        if self._shape is ModelIterable:
            return [self._instance(row) for row in rows]
        if self._shape is FlatValuesListIterable:
            return [row[0] for row in rows]
        return list(map(tuple, rows))

    def _bind(
        self, arguments: tuple[Any, ...], connection: BaseDatabaseWrapper
    ) -> tuple[str, list[Any]]:
        given = [
            arguments[each.place] if type(each) is _Placeholder else each
            for each in self._parameters
        ]
        sql = self._sql
        if list in map(type, given):
            lists = [each if type(each) is list else [each] for each in given]
            slots = [", ".join(["%s"] * len(each)) for each in lists]
            sql = "".join(chain(*zip(self._pieces, [*slots, ""], strict=True)))
            given = list(chain(*lists))
        return sql, [_adapted(value, connection) for value in given]

    def _instance(self, row: Any) -> Model:
        """As unpickling makes one: `__init__` would send signals and check fields."""
        instance = self._model.__new__(self._model)
        instance._state = state = ModelState()
        state.adding, state.db = False, self._compiler.using
        vars(instance).update(zip(self._names, row, strict=True))
        return instance


def _with_constants_spelt_out(sql: str, parameters: Any) -> tuple[list[str], list[Any]]:
    """Return the SQL around the other parameters, and those.

    SQLite plans a statement anew at each run if a parameter decides on a partial index.
    """
    first, *rest = sql.split("%s")
    pieces, others = [first], []
    for parameter, piece in zip(parameters, rest, strict=True):
        if isinstance(parameter, int):
            pieces[-1] += f"{parameter}{piece}"
        elif isinstance(parameter, Choices) and str(parameter).isalpha():
            pieces[-1] += f"'{parameter}'{piece}"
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
