"""Teaching the language model a project's own texts, and putting the result to use."""

from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet

from annotator.models import Item, Pretraining, Project, Side, User
from annotator.services import experiments
from annotator.services.encoders import encoder_title, original_of, want_encoder
from annotator.services.errors import Refused
from annotator.services.events import record_event
from annotator.services.jobs import cancel_jobs, request_job

MOST_STEPS = 1_000_000


def latest_pretraining(project: Project) -> Pretraining | None:
    return project.pretrainings.order_by("pk").last()


def items_to_read(project: Project) -> QuerySet[Item]:
    """No reserved or test text is among them."""
    items = Item.objects.published().filter(project=project)
    withheld = project.passages.exclude(side=Side.POOL)
    return items.exclude(pk__in=withheld.values("item"))


@transaction.atomic
def plan_pretraining(
    project: Project,
    *,
    from_scratch: bool = False,
    next_sentence: bool = False,
    steps: int | None = None,
) -> Pretraining:
    experiments.refuse_if_active(latest_pretraining(project))
    items = Item.objects.published().filter(project=project)
    if not (last_item := items.aggregate(last=Max("pk"))["last"]):
        raise Refused(f"“{project}” has no items. Import some first.")
    if steps is not None and not 0 < steps <= MOST_STEPS:
        raise Refused(f"Pretraining takes from 1 to {MOST_STEPS:,} steps.")
    cancel_jobs(project, Pretraining.KIND)
    project.pretrainings.filter(finished_at=None).delete()
    return project.pretrainings.create(
        from_scratch=from_scratch,
        next_sentence=next_sentence,
        steps=steps,
        original=original_of(project, project.wanted_encoder),
        last_item=last_item,
    )


@transaction.atomic
def start_pretraining(project: Project, **options: Any) -> Pretraining:
    pretraining = plan_pretraining(project, **options)
    request_job(project, Pretraining.KIND, subject=pretraining.pk)
    return pretraining


def pretrain_again(pretraining: Pretraining) -> None:
    progress = ["steps_done", "seconds", "checkpoint", "before", "after", "encoder"]
    experiments.start_again(pretraining, *progress, "saw_test_texts")


def steps_taken(pretraining: Pretraining) -> int:
    """The running job is ahead of the checkpoint."""
    job = experiments.job_of(pretraining)
    is_training = job and job.is_active and job.total == pretraining.steps
    return max(pretraining.steps_done, job.done if job and is_training else 0)


def seconds_left(pretraining: Pretraining) -> float | None:
    if not (pretraining.steps and pretraining.steps_done):
        return None
    left = pretraining.steps - steps_taken(pretraining)
    return left * pretraining.seconds / pretraining.steps_done


def other_encoder(project: Project) -> str:
    """The newest pretrained encoder or, if that is the chosen one, its original."""
    newest = project.pretrainings.exclude(encoder="").order_by("pk").last()
    if newest is None or newest.saw_test_texts:
        return ""
    is_chosen = newest.encoder == project.wanted_encoder
    return newest.original if is_chosen else newest.encoder


@transaction.atomic
def switch_encoder(project: Project, name: str, *, by: User | None) -> None:
    """A lead may choose between a pretrained encoder and its original."""
    if name == project.wanted_encoder:
        return
    finished = project.pretrainings.exclude(encoder="")
    if not any(name in pair for pair in finished.values_list("encoder", "original")):
        raise Refused("That language model is not there. Pretrain one first.")
    want_encoder(project, name)
    title = encoder_title(project, name)
    record_event(project, by, f"chose the language model “{title}”")
