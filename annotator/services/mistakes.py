"""Existing labels that are probably wrong."""

from django.db.models import F, QuerySet

from annotator.models import Job, Project, Source, Suspect
from annotator.services.jobs import request_job

FEWEST_ANSWERS = 50
GROWTH = 1.2


def likely_mistakes(project: Project) -> QuerySet[Suspect]:
    """The likeliest first, without those that were reviewed or changed since."""
    standing = project.suspects.filter(passage__final=F("answer"))
    return standing.exclude(answer__source=Source.REVIEW).order_by("-score", "pk")


def request_search(project: Project) -> Job:
    return request_job(project, "mistakes")


def search_if_due(project: Project, answers: int) -> None:
    """Look again once there are a fifth more training answers, or a new encoder."""
    if answers < FEWEST_ANSWERS:
        return
    last = project.jobs.filter(kind="mistakes", state=Job.State.DONE).last()
    basis = last and last.result
    if (
        not basis
        or answers >= GROWTH * basis["answers"]
        or project.encoder != basis["encoder"]
    ):
        request_search(project)
