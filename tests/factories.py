"""Real rows, made through the services, as a user's would be."""

import json
from itertools import count

from django.core.files.base import ContentFile

from annotator.models import Role, Side, User
from annotator.services.answers import submit_answer
from annotator.services.imports import receive_files
from annotator.services.labels import label_ids, name_key
from annotator.services.projects import create_project
from annotator.worker.runs import run_here
from modeling.types import Mark

PASSWORD = "a long test password"
_numbers = count(1)


def make_user(project=None, role=Role.ANNOTATOR, **fields):
    fields.setdefault("username", f"user{next(_numbers)}")
    user = User.objects.create_user(password=PASSWORD, **fields)
    if project:
        project.memberships.create(user=user, role=role)
    return user


def make_project(
    rows=(), *, task="classify", labels=("a", "b"), lead=None, reserve=False
):
    """`rows` are texts, or rows of a JSON Lines file.

    Nothing is reserved unless asked, so that no test depends on the random salt.
    """
    project = create_project(
        f"Project {next(_numbers)}", task, lead=lead, labels=labels, language="en"
    )
    project.salt = "a fixed salt"
    project.save()
    if rows:
        import_rows(project, rows)
        if not reserve:
            project.passages.update(side=Side.POOL)
    return project


def import_rows(project, rows, **options):
    lines = (json.dumps({"text": r} if isinstance(r, str) else r) for r in rows)
    file = ContentFile("\n".join(lines).encode(), name="rows.jsonl")
    origin = receive_files(project, [file], author=None, **options)
    run_here(project, "import", subject=origin.pk)
    origin.refresh_from_db()
    return origin


def import_as_test(project, passage):
    """A test set of one copy of the passage's text."""
    label = project.labels.earliest("pk").name
    row = {"text": passage.text, "labels": [label], "id": "a test"}
    import_rows(project, [row], is_test_set=True)


def numbered(how_many, prefix="text"):
    return [f"{prefix} {number}" for number in range(how_many)]


def marks(project, *labels):
    """Each label is a name, or (name, start, end)."""
    ids = label_ids(project)
    parts = ([label] if isinstance(label, str) else label for label in labels)
    return [Mark(ids[name_key(name)], *offsets) for name, *offsets in parts]


def answer(passage, user, *labels, **options):
    return submit_answer(passage, user, marks(passage.project, *labels), **options)
