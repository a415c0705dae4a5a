"""A whole project as one zip: a manifest, a JSON Lines file per table, and its uploads.

Tables are copied field by field, so a new field travels with no change here.
"""

import zipfile
from collections.abc import Iterator
from typing import Any
from uuid import uuid4

import orjson
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Field, Model, QuerySet

from annotator import models
from annotator.formats.export import blocks_of, chunked
from annotator.formats.json_rows import dump
from annotator.formats.reading import DAMAGE
from annotator.formats.zipping import Member, zipped
from annotator.models import Job, Project, User
from annotator.services.errors import Refused
from annotator.services.imports import opened
from annotator.services.jobs import request_job
from annotator.services.methods import checked_parts
from annotator.services.projects import create_project

VERSION = 1
MANIFEST = "handful-project.json"
MANIFEST_BYTES = 1024**2
DAMAGED = "The archive is damaged. Export it again."
SETTINGS = (
    *("name", "kind", "language", "batch_size", "is_sample", "salt", "answers_wanted"),
    *("overlap_percent", "known_percent", "answers_given", "answers_at_last_round"),
    *("allows_overlap", "links_mentions", "method"),
)
# In the order in which they refer to each other, each with its path to an import.
TABLES: dict[type[Model], str] = {
    models.Import: "pk",
    models.Label: "",
    models.Item: "origin",
    models.Passage: "origin",
    models.Answer: "passage__origin",
    models.AnswerMark: "answer__passage__origin",
    models.Comment: "passage__origin",
    models.KnownAnswer: "passage__origin",
    models.Guidelines: "",
    models.Rule: "",
    models.Target: "",
    models.Event: "",
}


def table_name(model: type[Model]) -> str:
    return f"tables/{model._meta.model_name}.jsonl"


def copied_fields(model: type[Model]) -> list["Field[Any, Any]"]:
    """All but the links to the project, and to tables that stay behind."""
    known = (None, User, *TABLES)
    return [f for f in model._meta.concrete_fields if f.related_model in known]


def write_archive(project: Project) -> Iterator[bytes]:
    return zipped(_members(project), large=True)


def _members(project: Project) -> Iterator[Member]:
    settings = {name: getattr(project, name) for name in SETTINGS}
    yield MANIFEST, [dump({"version": VERSION, "project": settings})]
    imports = list(project.imports.filter(published=True))
    for model, path in TABLES.items():
        rows = model._default_manager.order_by("pk")
        rows = rows.filter(
            **{f"{path}__in": [i.pk for i in imports]} if path else {"project": project}
        )
        yield table_name(model), chunked(_lines(rows))
    for origin in imports:
        for number, stored in enumerate(origin.files):
            if stored.get("is_table") and default_storage.exists(stored["path"]):
                with opened(stored) as file:
                    yield upload_name(origin.pk, number), blocks_of(file)


def upload_name(import_id: int, number: int) -> str:
    return f"spreadsheets/{import_id}/{number}"


def _lines(rows: QuerySet[Any]) -> Iterator[bytes]:
    """People go by their user names, which is all that is told of them."""
    fields = copied_fields(rows.model)
    names = [field.name for field in fields]
    paths = [f.name + "__username" * (f.related_model is User) for f in fields]
    for row in rows.values_list(*paths).iterator(2000):
        yield dump(dict(zip(names, row, strict=True))) + b"\n"


@transaction.atomic
def receive_archive(
    file: "File[bytes]", *, lead: User | None, name: str = ""
) -> tuple[Project, str]:
    """Create the empty project, and keep the file: the subject of a "restore" job."""
    settings = _settings_in(file)
    project = create_project(name or settings["name"], settings["kind"], lead=lead)
    for key in settings.keys() - {"name"}:
        setattr(project, key, settings[key])
    try:
        project.clean_fields()
        project.method = checked_parts(project, project.method).to_json()
    except (ValidationError, Refused):
        raise Refused(DAMAGED) from None
    project.save()
    subject = uuid4().hex
    default_storage.save(stored_archive(project, subject), file)
    return project, subject


def stored_archive(project: Project, subject: str) -> str:
    return f"{project.folder}/archives/{subject}"


def require_admin(user: User) -> None:
    """An archive speaks in the names of other accounts."""
    if not user.is_superuser:
        raise PermissionDenied("Only an admin can restore a project.")


def start_restoring(file: "File[bytes]", *, lead: User, name: str = "") -> Job:
    require_admin(lead)
    project, subject = receive_archive(file, lead=lead, name=name)
    return request_job(project, "restore", subject=subject)


def _settings_in(file: "File[bytes]") -> dict[str, Any]:
    try:
        with zipfile.ZipFile(file) as archive, archive.open(MANIFEST) as member:
            manifest = orjson.loads(member.read(MANIFEST_BYTES))
        if manifest["version"] > VERSION:
            raise Refused("A newer Handful wrote this archive. Upgrade this one first.")
        given = manifest["project"]
        settings = {key: given[key] for key in SETTINGS if key in given}
        return settings | {
            "name": str(given["name"]),
            "kind": Project.Kind(given["kind"]),
        }
    except (*DAMAGE, KeyError, TypeError, ValueError, RuntimeError):
        raise Refused(
            f"{file.name} is not a project archive. Export a whole project to get one."
        ) from None
