"""Which language model reads a project's texts, and when it is fine-tuned."""

import re

from django.core.exceptions import PermissionDenied

from annotator.models import Pretraining, Project, User
from annotator.services.errors import Refused
from annotator.services.jobs import request_job

FIRST_TUNING_AT = 200  # Labelled passages. With fewer, validation cannot tell.


def is_tuned(name: str) -> bool:
    return re.fullmatch(r"projects/\d+/encoders/[0-9a-f]{32}", name) is not None


def is_pretrained(name: str) -> bool:
    pattern = r"projects/\d+/pretrained-encoders/[0-9a-f]{32}"
    return re.fullmatch(pattern, name) is not None


def is_stored(name: str) -> bool:
    return is_tuned(name) or is_pretrained(name)


def untuned_encoder(project: Project) -> str:
    """A fine-tuned one remembers the answers, so it cannot judge them as unseen."""
    return project.wanted_encoder if is_tuned(project.encoder) else project.encoder


def pretraining_behind(project: Project, name: str) -> Pretraining | None:
    if not is_pretrained(name):
        return None
    return project.pretrainings.filter(encoder=name).first()


def original_of(project: Project, name: str) -> str:
    """The encoder that a pretrained one stands in for; any other is its own."""
    pretraining = pretraining_behind(project, name)
    return pretraining.original if pretraining else name


def encoder_title(project: Project, name: str) -> str:
    if is_tuned(name):
        return f"{encoder_title(project, project.wanted_encoder)}, fine-tuned"
    if pretraining := pretraining_behind(project, name):
        if pretraining.from_scratch:
            return "small BERT, pretrained from scratch"
        return f"{encoder_title(project, pretraining.original)}, further pretrained"
    return name.partition("@")[0].rstrip("/").rpartition("/")[2]


def want_encoder(project: Project, name: str) -> None:
    """Switch to this encoder once it has read the pool. Empty: pick by language."""
    project.wanted_encoder, project.tuned_encoder, project.tuned_on = name, "", 0
    project.save(update_fields=["wanted_encoder", "tuned_encoder", "tuned_on"])
    request_job(project, "encode")


def choose_encoder(project: Project, name: str, *, by: User) -> None:
    """For admins alone, since it reads the server's folders and downloads to it."""
    if not by.is_superuser:
        raise PermissionDenied("Only an admin can choose the language model.")
    if is_stored(name) and not pretraining_behind(project, name):
        raise Refused("Name a Hugging Face model, or a folder by its full path.")
    want_encoder(project, name)


def tune_if_due(project: Project, labelled: int) -> None:
    """Fine-tuning takes minutes, so it is tried each time the labels have doubled."""
    row = Project.objects.filter(pk=project.pk, tuned_on__lte=labelled // 2)
    if (
        project.encoder
        and labelled >= FIRST_TUNING_AT
        and row.update(tuned_on=labelled)
    ):
        request_job(project, "tune")
