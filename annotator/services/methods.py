"""How a project learns.

`Project.method` holds the parts. The files and model names that some parts use are in
`method_options`, which outlast a change of method and stay out of archives.
"""

from dataclasses import replace
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction

from annotator.models import ModelVersion, Project, User
from annotator.services.errors import Refused
from annotator.services.events import record_event
from annotator.services.jobs import cancel_jobs, request_job
from modeling.methods import DEFAULT, MODELS, OPTIONS, Method

_TRANSLATING = {"back-translation", "uda-translation"}
# The parts that use each option.
USERS = {
    "vector_file": {"fasttext"},
    "bert_model": {"bert", "frozen-bert"},
    "translation_model": _TRANSLATING,
    "translation_languages": _TRANSLATING,
    "generating_model": {"generation"},
}


def parts_of(project: Project) -> Method:
    return Method.from_json(project.method)


def method_of(project: Project) -> Method:
    return with_options(project, parts_of(project))


def with_options(project: Project, parts: Method) -> Method:
    keys = {parts.model, *parts.unlabelled, *parts.augmentation}
    options = project.method_options
    used = {name: options.get(name, "") for name in USERS if USERS[name] & keys}
    return replace(parts, **used)


def method_behind(version: ModelVersion) -> Method:
    return Method.from_json(version.method)


def predicts_slowly(version: ModelVersion) -> bool:
    return MODELS[method_behind(version).model].slow


def quick_method(project: Project) -> Method:
    """The method of the quick rounds."""
    method = method_of(project)
    return method if method.can_start(project.encoder) and not method.slow else DEFAULT


def slow_method(project: Project) -> Method | None:
    """The method, if a job on the slow queue must train it."""
    method = method_of(project)
    return method if method.can_start(project.encoder) and method.slow else None


def is_left_to_job(newest: ModelVersion) -> bool:
    """Once the slow method has given a model, no quick one takes its place."""
    is_slow_one = method_behind(newest) == slow_method(newest.project)
    return is_slow_one and not newest.saw_test_texts


def checked_parts(project: Project, given: object) -> Method:
    """`given` is a method as JSON or as text."""
    try:
        parts = (
            Method.parse(given) if isinstance(given, str) else Method.from_json(given)
        )
        parts.check(project.task)
    except ValueError as error:
        raise Refused(str(error)) from None
    if any(getattr(parts, name) for name in OPTIONS):
        raise Refused("Files and model names are set apart from the method.")
    return parts


@transaction.atomic
def change_method(project: Project, given: object, *, by: User | None) -> None:
    parts = checked_parts(project, given)
    if parts != parts_of(project):
        project.method = parts.to_json()
        project.save(update_fields=["method"])
        record_event(project, by, f"changed the method to “{parts.title}”")
        _retrain(project)


def name_models(project: Project, names: dict[str, str], *, by: User) -> None:
    """For admins alone, since it reads the server's folders and downloads to it."""
    if not by.is_superuser:
        raise PermissionDenied("Only an admin can name a model.")
    change_options(project, names, "changed the models that methods use", by=by)


@transaction.atomic
def change_options(
    project: Project, changes: dict[str, Any], event: str, *, by: User
) -> None:
    before = method_of(project)
    options = {k: v for k, v in (project.method_options | changes).items() if v}
    if options != project.method_options:
        project.method_options = options
        project.save(update_fields=["method_options"])
        record_event(project, by, event)
    if method_of(project) != before:
        _retrain(project)


def _retrain(project: Project) -> None:
    cancel_jobs(project, "fit")
    project.versions.filter(pinned=True).update(pinned=False)
    request_job(project, "round")
