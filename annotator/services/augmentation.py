"""Previews of what each augmentation does to a project's labelled texts.

A preview is the result of its job. No augmented text is stored anywhere else.
"""

from dataclasses import dataclass
from typing import Any

from annotator.models import Job, Project
from annotator.services.errors import Refused
from annotator.services.finals import training_passages
from annotator.services.jobs import request_job
from annotator.services.methods import parts_of
from modeling.augmentation.catalog import AUGMENTATIONS, Augmentation

KIND = "augmentation"
QUICK = "quick"  # The subject of the one job that previews all but the slow ones.
FEWEST_ANSWERS = 10


@dataclass(frozen=True)
class Preview:
    key: str
    about: Augmentation
    in_use: bool
    job: Job | None  # The latest that was asked for.
    result: dict[str, Any] | None  # Of the latest that is done.

    @property
    def problem(self) -> str:
        return self.job.error if self.job else ""


def offered(project: Project) -> dict[str, Augmentation]:
    return {k: each for k, each in AUGMENTATIONS.items() if project.task in each.tasks}


def subject_of(key: str) -> str:
    return key if AUGMENTATIONS[key].slow else QUICK


def has_enough_answers(project: Project) -> bool:
    return training_passages(project)[:FEWEST_ANSWERS].count() == FEWEST_ANSWERS


def request_preview(project: Project, key: str = QUICK) -> Job:
    """The quick augmentations share a job, since they share the model that judges."""
    if key != QUICK and key not in offered(project):
        choices = ", ".join(offered(project))
        raise Refused(f"This project has no such augmentation. Choose from: {choices}.")
    if not has_enough_answers(project):
        raise Refused(f"A preview needs {FEWEST_ANSWERS} answers that train the model.")
    subject = QUICK if key == QUICK else subject_of(key)
    return request_job(project, KIND, subject=subject)


def previews(project: Project) -> list[Preview]:
    jobs = project.jobs.filter(kind=KIND).order_by("pk")
    if undone := project.jobs.filter(kind="undo-import").order_by("pk").last():
        jobs = jobs.filter(pk__gt=undone.pk)  # Older ones may show texts that are gone.
    latest = {job.subject: job for job in jobs}
    results = {key: found for job in jobs for key, found in (job.result or {}).items()}
    in_use = parts_of(project).augmentation
    return [
        Preview(
            key, about, key in in_use, latest.get(subject_of(key)), results.get(key)
        )
        for key, about in offered(project).items()
    ]
