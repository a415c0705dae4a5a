"""A project's labels: their names, and how they are explained and offered."""

import csv
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from string import ascii_uppercase
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotator.models import AnswerMark, Import, Label, Project, User
from annotator.services.batches import take_turn
from annotator.services.errors import Refused
from annotator.services.events import listed, record_event
from annotator.services.finals import COUNTING
from annotator.services.jobs import request_job
from annotator.services.prepared import Prepared, Slot
from modeling.types import LabelText

MAX_LABELS = 2000
PASTED_COLUMNS = ["name", "description", "group"]


def label_names(project: Project) -> dict[int, str]:
    return dict(_names(project))


@Prepared
def _names(project: Slot) -> QuerySet[Label, tuple[int, str]]:
    return Label.objects.filter(project=project).values_list("pk", "name")


@Prepared
def _offered_names(project: Slot) -> QuerySet[Label, tuple[int, str]]:
    return _names.build(project).filter(retired=False)


def offered_names(project: Project) -> dict[int, str]:
    """The labels that may be predicted."""
    return dict(_offered_names(project))


def offered_ids(project: Project) -> set[int]:
    """The labels that may be suggested."""
    return set(offered_names(project))


def label_texts(project: Project) -> list[LabelText]:
    """The labels that the model learns: a retired one too, while answers give it."""
    given = AnswerMark.objects.filter(label=OuterRef("pk"), answer__superseded_at=None)
    learnt = project.labels.filter(Q(retired=False) | Exists(given))
    return [LabelText(*row) for row in learnt.values_list("pk", "name", "description")]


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
    take_turn(project)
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
        retrain(project)
    return labels


def read_pasted(text: str) -> list[dict[str, str]]:
    """A name on each line. From a spreadsheet, a description and a group may follow."""
    lines = text.replace("\ufeff", "").splitlines(keepends=True)
    try:
        # A spreadsheet quotes a cell that holds a line break; a plain list quotes none.
        rows = list(csv.reader(lines, "excel-tab", strict=True)) if "\t" in text else []
    except csv.Error:
        raise Refused("A quotation mark in the list is never closed.") from None
    cells = [[cell.strip() for cell in row] for row in rows or zip(lines)]
    if any(any(row[len(PASTED_COLUMNS) :]) for row in cells):
        raise Refused("Paste at most three columns: name, description and group.")
    return [
        {"name": row[0]}
        | {k: v for k, v in zip(PASTED_COLUMNS, row, strict=False) if v}
        for row in cells
        if any(row)
    ]


@transaction.atomic
def define_labels(
    project: Project, user: User, rows: Sequence[Mapping[str, Any]]
) -> list[Label]:
    """Make sure that each row's label is on offer, with the details that it gives."""
    take_turn(project)
    before = label_names(project)
    labels = add_labels(project, [row["name"] for row in rows])
    changed = []
    for label, row in zip(labels, rows, strict=True):
        details = {"retired": False, **row, "name": label.name}
        if _set_fields(label, details) and label.pk in before:
            changed.append(label.name)
    if new := {label.name: None for label in labels if label.pk not in before}:
        record_event(project, user, f"added {listed(list(new))}")
    if changed:
        record_event(project, user, f"changed the details of {listed(changed)}")
        retrain(project)
    return labels


@transaction.atomic
def change_label(label: Label, user: User, **fields: Any) -> None:
    """Answers and models refer to a label by id, so none of this touches them."""
    project = label.project
    take_turn(project)
    label.refresh_from_db()
    old_name, changed = label.name, _set_fields(label, fields)
    name = f"“{label.name}”"
    if "name" in changed:
        record_event(project, user, f"renamed “{old_name}” to {name}")
    if "retired" in changed:
        verb = "retired" if label.retired else "brought back"
        record_event(project, user, f"{verb} {name}")
    if details := [field for field in changed if field not in ("name", "retired")]:
        what = ", ".join(details).replace("hue", "colour")
        record_event(project, user, f"changed the {what} of {name}")
    if {"name", "description", "retired"} & set(changed):
        retrain(project)


def with_uses(project: Project) -> list[tuple[Label, int]]:
    """The labels, each with how often the answers that count give it."""
    labels = project.labels.order_by("retired", "group", "pk")
    marks = AnswerMark.objects.values_list("label").annotate(Count("pk"))
    # Most answers count, so subtracting the rest is far quicker than a join.
    rest = project.answers.exclude(superseded_at=None, source__in=COUNTING)
    uses = Counter(dict(marks.filter(label__in=labels)))
    uses.subtract(dict(marks.filter(answer__in=rest)))
    return [(label, uses[label.pk]) for label in labels]


def retrain(project: Project) -> None:
    """The model learns from names and descriptions too."""
    if project.imports.filter(published=True).exists():
        request_job(project, "round")


def _set_fields(label: Label, fields: Mapping[str, Any]) -> list[str]:
    """Check and save the fields, and return the names of those that changed."""
    new = {name: _cleaned(label, name, value) for name, value in fields.items()}
    changed = [name for name, value in new.items() if getattr(label, name) != value]
    others = label.project.labels.exclude(pk=label.pk)
    if "name" in changed:
        taken = map(name_key, others.values_list("name", flat=True))
        if name_key(new["name"]) in taken:
            raise Refused(
                f"There is already a label named “{new['name']}”. "
                "To make the two one, merge them."
            )
    if new.get("key") and (owner := others.filter(key=new["key"]).first()):
        raise Refused(f"The key {new['key']} belongs to “{owner.name}”.")
    for name in changed:
        setattr(label, name, new[name])
    label.save(update_fields=changed)
    return changed


def _cleaned(label: Label, field: str, value: Any) -> Any:
    if field == "name":
        return _checked(value)
    if field == "key":
        if value.upper() not in ["", *ascii_uppercase]:
            raise Refused("A label's key is one letter, from A to Z.")
        return value.upper()
    if not isinstance(value, str):
        return value
    value = "\n".join(value.strip().splitlines())
    longest = getattr(Label._meta.get_field(field), "max_length", 0)
    if len(value) > longest:
        raise Refused(
            f"The {field} of “{label.name}” can have at most {longest:,} characters."
        )
    return value


def _checked(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= Label.NAME_LENGTH or "\x00" in name:
        raise Refused(
            f"A label's name needs 1 to {Label.NAME_LENGTH} characters, "
            f"and “{name[:40]}” has {len(name):,}."
        )
    return name
