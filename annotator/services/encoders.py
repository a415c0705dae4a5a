"""Which language model reads a project's texts, and when it is fine-tuned."""

import re

from django.core.exceptions import PermissionDenied

from annotator.models import Pretraining, Project, User
from annotator.services.errors import Refused
from annotator.services.events import record_event
from annotator.services.jobs import request_job

FIRST_TUNING_AT = 200  # Labelled passages. With fewer, validation cannot tell.
_FOLDER = r"[0-9a-f]{32}(-[0-9a-f]{8})?"  # Earlier releases added no checksum.


def is_tuned(name: str) -> bool:
    return bool(re.fullmatch(rf"projects/\d+/encoders/{_FOLDER}", name))


def is_pretrained(name: str) -> bool:
    return bool(re.fullmatch(rf"projects/\d+/pretrained-encoders/{_FOLDER}", name))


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
    if (
        pretraining := pretraining_behind(project, name)
    ) and pretraining.saw_test_texts:
        raise Refused(
            "That language model has read texts that are now in the test set, so its "
            "scores would be too high. Pretrain another, which leaves them out."
        )
    project.wanted_encoder, project.tuned_encoder, project.tuned_on = name, "", 0
    project.save(update_fields=["wanted_encoder", "tuned_encoder", "tuned_on"])
    request_job(project, "encode")


def give_up_encoder(project: Project, name: str, cause: str) -> None:
    """Stop using a stored encoder at once.

    Word counts serve until the encoder that it was made from has read the pool.
    """
    row, original = Project.objects.filter(pk=project.pk), original_of(project, name)
    untuned = {"tuned_encoder": "", "tuned_on": 0}
    changes = [
        row.filter(encoder=name).update(encoder=""),
        row.filter(tuned_encoder=name).update(**untuned),
        row.filter(wanted_encoder=name).update(wanted_encoder=original, **untuned),
    ]
    if any(changes):
        title = encoder_title(project, name)
        record_event(project, None, f"gave up the language model “{title}”: it {cause}")
        request_job(project, "encode")
        request_job(project, "round")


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
