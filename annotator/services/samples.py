from itertools import count

import orjson
from django.core.files.base import ContentFile
from django.db import transaction

from annotator.models import Project, User
from annotator.samples import SAMPLES
from annotator.services.imports import receive_files, start_import
from annotator.services.projects import create_project, find_project


@transaction.atomic
def create_sample(kind: str, *, lead: User) -> Project:
    """Make a demo project, which comes in by the same import as anyone's files."""
    sample = SAMPLES[kind]
    names = (f"{sample.name} {n}" if n > 1 else sample.name for n in count(1))
    name = next(name for name in names if not find_project(name))
    project = create_project(
        name, kind, lead=lead, labels=sample.labels, language="en", is_sample=True
    )
    for label, description in sample.labels.items():
        project.labels.filter(name=label).update(description=description)
    rows = b"\n".join(orjson.dumps({"text": text}) for text in sample.texts())
    file = ContentFile(rows, name="sample.jsonl")
    start_import(receive_files(project, [file], author=lead))
    return project
