from collections.abc import Iterable
from uuid import uuid4

from django.db import IntegrityError, transaction

from annotator.models import Project, Role, User
from annotator.services.deletions import delete_files_of
from annotator.services.encoders import want_encoder
from annotator.services.errors import Refused
from annotator.services.jobs import request_job
from annotator.services.labels import add_labels

NAME_LENGTH = 100
MAX_BATCH_SIZE = 1000
DELETED_AT_ONCE = 10_000  # Passages. More would hold up everyone's answers.


@transaction.atomic
def create_project(
    name: str,
    kind: str,
    *,
    lead: User | None,
    labels: Iterable[str] = (),
    language: str = "",
    is_sample: bool = False,
) -> Project:
    project = Project(kind=kind, language=language, is_sample=is_sample)
    _save_with_name(project, name)
    if lead:
        project.memberships.create(user=lead, role=Role.LEAD)
    add_labels(project, labels)
    return project


@transaction.atomic
def change_project(
    project: Project,
    *,
    name: str | None = None,
    language: str | None = None,
    batch_size: int | None = None,
) -> None:
    if name is not None:
        _save_with_name(project, name, update_fields=["name"])
    if batch_size is not None:
        project.batch_size = batch_size
        project.save(update_fields=["batch_size"])
    if language not in (None, project.language):
        project.language = language or ""
        project.save(update_fields=["language"])
        want_encoder(project, "")


def _save_with_name(
    project: Project, name: str, update_fields: list[str] | None = None
) -> None:
    name = " ".join(name.split())
    if not 0 < len(name) <= NAME_LENGTH or not name.isprintable():
        raise Refused(
            f"A project's name needs 1 to {NAME_LENGTH} printable characters."
        )
    old_name, project.name = project.name, name
    try:
        with transaction.atomic():
            project.save(update_fields=update_fields)
    except IntegrityError:
        project.name = old_name
        raise Refused(
            f"A project named “{name}” exists. Choose another name."
        ) from None


def find_project(name: str) -> Project | None:
    return Project.objects.filter(name=" ".join(name.split())).first()


def project_named(name: str) -> Project:
    if project := find_project(name):
        return project
    names = ", ".join(Project.objects.order_by("name").values_list("name", flat=True))
    raise Refused(f"No project is named “{name}”. The projects are: {names or 'none'}.")


@transaction.atomic
def delete_project(project: Project) -> None:
    """A large one is closed to its team at once, and a worker does the rest."""
    if not project.passages.all()[DELETED_AT_ONCE:].exists():
        erase_project(project)
        return
    project.jobs.all().delete()
    project.memberships.all().delete()
    project.invitations.all().delete()
    project.imports.update(published=False)
    Project.objects.filter(pk=project.pk).update(
        name=f"Being deleted ({uuid4().hex[:8]})"
    )
    request_job(project, "delete")


@transaction.atomic
def erase_project(project: Project) -> None:
    delete_files_of(project)
    # Both wait for a job that is publishing, and stop any other from adding rows.
    project.jobs.all().delete()
    list(Project.objects.filter(pk=project.pk).select_for_update())
    project.delete()
