"""Fill a new project from its archive. Every row gets a new id."""

import zipfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any
from uuid import uuid4

import numpy as np
import orjson
from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import DateTimeField, Field, JSONField, Model
from numpy.typing import NDArray

from annotator.formats import limits
from annotator.formats.export import batched
from annotator.formats.json_rows import dump
from annotator.formats.reading import DAMAGE
from annotator.models import (
    Answer,
    Import,
    Item,
    KnownAnswer,
    Label,
    Passage,
    Project,
    User,
)
from annotator.services import archives
from annotator.services.database import refresh_statistics
from annotator.services.errors import Refused
from annotator.services.finals import recount
from annotator.services.insertion import insert_rows, reserve_ids
from annotator.services.jobs import request_job
from annotator.services.undoing import discard_rows
from annotator.worker.runs import Run, Superseded

ROWS_AT_ONCE = 2000
ANSWER_LINKS = ("final", "sent_back")  # Of a passage.
MAX_UNPACKED_BYTES = 10 * limits.MAX_FILE_BYTES
BAD_CONTENT = (
    AttributeError,
    KeyError,
    TypeError,
    ValueError,
    IndexError,
    OverflowError,
    ValidationError,
)


def restore_project(run: Run) -> dict[str, Any]:
    project = run.project
    path = archives.stored_archive(project, run.job.subject)
    _empty(project)  # An earlier attempt may have died half-way.
    try:
        with default_storage.open(path) as file, zipfile.ZipFile(file) as archive:
            if (
                sum(entry.file_size for entry in archive.infolist())
                > MAX_UNPACKED_BYTES
            ):
                limit = limits.in_words(MAX_UNPACKED_BYTES)
                raise Refused(f"The archive unpacks to more than {limit}.")
            restorer = _Restorer(run, archive)
            restorer.copy_tables()
            restorer.publish()
    except Superseded:
        raise
    except BaseException as error:
        _empty(project)
        if isinstance(error, (*DAMAGE, *BAD_CONTENT, IntegrityError, DataError)):
            raise Refused(archives.DAMAGED) from error
        raise
    default_storage.delete(path)
    return {"items": project.items.count()}


def _empty(project: Project) -> None:
    if project.imports.filter(published=True).exists():
        raise Refused("This project has items now. Restore the archive as a new one.")
    for origin in project.imports.all():
        discard_rows(origin)
    for model, path in reversed(archives.TABLES.items()):
        if path in ("", "pk"):
            model._default_manager.filter(project=project).delete()


class _Restorer:
    def __init__(self, run: Run, archive: zipfile.ZipFile) -> None:
        self.run, self.project, self.archive = run, run.project, archive
        self.ids: dict[Any, tuple[NDArray[np.int64], NDArray[np.int64]]] = {}
        self.user_named = cache(_user_named)

    def rows(self, model: type[Model]) -> Iterator[dict[str, Any]]:
        with self.archive.open(archives.table_name(model)) as table:
            lines = iter(partial(table.readline, limits.MAX_ROW_CHARACTERS), b"")
            yield from map(orjson.loads, lines)

    def new_id(self, model: Any, old: int | None) -> int | None:
        if old is None:
            return None
        before, after = self.ids[model]
        at = before.searchsorted(old)
        if before[at] != old:
            raise KeyError(old)
        return int(after[at])

    def copy_tables(self) -> None:
        for model in archives.TABLES:
            old = np.fromiter((row["id"] for row in self.rows(model)), dtype=np.int64)
            with transaction.atomic():
                self.ids[model] = old, np.array(reserve_ids(model, len(old)))
            self._copy(model)

    def _copy(self, model: type[Model]) -> None:
        progress = self.run.step(f"Copying {model._meta.verbose_name_plural}")
        fields = archives.copied_fields(model)
        converters = [self._converter(field) for field in fields]
        for number, chunk in enumerate(batched(self.rows(model), ROWS_AT_ONCE)):
            progress(number * ROWS_AT_ONCE, len(self.ids[model][0]))
            rows = [
                tuple(
                    convert(
                        row[field.name] if field.name in row else field.get_default()
                    )
                    for field, convert in zip(fields, converters, strict=True)
                )
                for row in map(partial(self._adapted, model), chunk)
            ]
            with transaction.atomic():
                self.run.fence()
                insert_rows(
                    model, [f.name for f in fields], rows, project=self.project.pk
                )

    def _converter(self, field: "Field[Any, Any]") -> Callable[[Any], Any]:
        if field.related_model is User:
            return self.user_named
        if field.primary_key or field.related_model:
            return partial(self.new_id, field.related_model or field.model)
        if isinstance(field, JSONField):
            return partial(_json_for, field)
        if field.choices:
            return {value: value for value, _ in field.flatchoices}.__getitem__
        if isinstance(field, DateTimeField):
            return lambda value: field.get_db_prep_save(
                field.to_python(value), connection
            )
        return field.to_python

    def _adapted(self, model: type[Model], row: dict[str, Any]) -> dict[str, Any]:
        if model is Import:
            return row | {"published": False, "files": self._uploads(row)}
        if model is Label and row["origin"] not in self.ids[Import][0].tolist():
            return row | {"origin": None}
        if model is Passage:
            # Its answers are not there yet, and its assignee is no member here.
            return row | dict.fromkeys([*ANSWER_LINKS, "assignee"])
        if model is KnownAnswer:
            return row | {"prediction": None}  # It is made again after the first round.
        if model is Answer and row["suggestion"]:
            labels = dict(zip(*(ids.tolist() for ids in self.ids[Label]), strict=True))
            row["suggestion"] = {
                key: [
                    [labels[label], *rest] for label, *rest in marks if label in labels
                ]
                for key, marks in row["suggestion"].items()
                if key in ("marks", "guesses")
            }
        return row

    def _uploads(self, origin: dict[str, Any]) -> list[dict[str, Any]]:
        """No path in an archive is ever used."""
        folder = f"{self.project.folder}/imports/{uuid4().hex}"
        files = []
        for number, old in enumerate(origin["files"]):
            member = archives.upload_name(origin["id"], number)
            is_table = member in self.archive.namelist()
            path = f"{folder}/{number}"
            if is_table:
                with self.archive.open(member) as file:
                    path = default_storage.save(path, File(file))
            files.append({"name": str(old["name"]), "path": path, "is_table": is_table})
        return files

    def _link_to_answers(self, name: str) -> None:
        table = connection.ops.quote_name(Passage._meta.db_table)
        update = f"UPDATE {table} SET {name}_id = %s WHERE id = %s"
        links = (
            (self.new_id(Answer, row[name]), self.new_id(Passage, row["id"]))
            for row in self.rows(Passage)
            if row.get(name)
        )
        for chunk in batched(links, ROWS_AT_ONCE):
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.executemany(update, chunk)

    def publish(self) -> None:
        for name in ANSWER_LINKS:
            self._link_to_answers(name)
        refresh_statistics(Item, Passage, Answer)
        with transaction.atomic():
            self.run.fence()
            self.project.imports.filter(pk__in=self.ids[Import][1].tolist()).update(
                published=True
            )
            recount(self.project.imports.all())
            request_job(self.project, "round")
            request_job(self.project, "encode")


def _json_for(field: "JSONField[Any, Any]", value: object) -> str | None:
    """Pages count on a list where a list belongs, and likewise on an object."""
    if field.has_default() and type(value) is not type(field.get_default()):
        raise TypeError(field.name)
    return None if value is None else dump(value).decode()


def _user_named(name: str | None) -> int | None:
    """A stranger gets an account that cannot sign in, so their answers stay theirs."""
    if name is None:
        return None
    defaults = {"is_active": False, "password": make_password(None)}
    return User.objects.get_or_create(username=name, defaults=defaults)[0].pk
