import unicodedata
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from annotator.models import Import, Label, Project
from annotator.services.errors import Refused
from annotator.services.jobs import request_job
from modeling.types import LabelText

MAX_LABELS = 2000


def label_names(project: Project) -> dict[int, str]:
    return dict(project.labels.values_list("pk", "name"))


def label_texts(project: Project) -> list[LabelText]:
    rows = project.labels.values_list("pk", "name", "description")
    return [LabelText(*row) for row in rows]


def name_key(name: str) -> str:
    """Names that differ only in case, spacing or composition mean the same label."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def label_ids(project: Project) -> dict[str, int]:
    """Each label's id, by its `name_key`."""
    return {name_key(name): pk for pk, name in label_names(project).items()}


@transaction.atomic
def add_labels(
    project: Project, names: Iterable[str], *, origin: Import | None = None
) -> list[Label]:
    """Return the label of each name, creating those that are new."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    known = {name_key(label.name): label for label in project.labels.all()}
    labels, new = [], []
    for name in map(_checked, names):
        if name_key(name) not in known:
            hue = len(known) % Label.HUES
            new.append(Label(project=project, name=name, hue=hue, origin=origin))
            known[name_key(name)] = new[-1]
        labels.append(known[name_key(name)])
    if len(known) > MAX_LABELS:
        raise Refused(f"A project can have at most {MAX_LABELS:,} labels.")
    Label.objects.bulk_create(new)
    if new and origin is None:
        _retrain(project)
    return labels


@transaction.atomic
def change_label(
    label: Label, *, name: str | None = None, description: str | None = None
) -> None:
    if name is not None:
        if label_ids(label.project).get(name_key(name), label.pk) != label.pk:
            raise Refused(f"There is already a label named “{name}”.")
        label.name = _checked(name)
    if description is not None:
        label.description = description
    label.save()
    _retrain(label.project)


def with_uses(project: Project) -> QuerySet[Label]:
    """The labels, each with `uses`: how often current answers give it."""
    current = Q(marks__answer__superseded_at=None)
    return project.labels.annotate(uses=Count("marks", filter=current)).order_by("pk")


def _checked(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= Label.NAME_LENGTH or "\x00" in name:
        raise Refused(
            f"A label's name needs 1 to {Label.NAME_LENGTH} characters, "
            f"and “{name[:40]}” has {len(name):,}."
        )
    return name


def _retrain(project: Project) -> None:
    """The model learns from names and descriptions too."""
    if project.imports.filter(published=True).exists():
        request_job(project, "round")
