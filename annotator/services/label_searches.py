"""Asking the queue for more examples of a label."""

from django.db import transaction
from django.db.models import QuerySet

from annotator.models import Label, LabelSearch, Project
from annotator.services.errors import Refused
from annotator.services.finals import training_passages
from annotator.services.jobs import request_job

EXAMPLES_SOUGHT = 10


def searches_in(project: Project) -> QuerySet[LabelSearch]:
    return LabelSearch.objects.filter(label__project=project, label__retired=False)


@transaction.atomic
def start_search(label: Label) -> None:
    if label.retired:
        raise Refused(f"“{label}” is retired, so nobody can give it.")
    training = training_passages(label.project)
    until = training.filter(final__marks__label=label).count() + EXAMPLES_SOUGHT
    LabelSearch.objects.update_or_create(label=label, defaults={"until": until})
    request_job(label.project, "round")


@transaction.atomic
def stop_search(label: Label) -> None:
    LabelSearch.objects.filter(label=label).delete()
    request_job(label.project, "round")
