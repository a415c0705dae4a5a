"""Letting the model label the rest, as far as it can hold a chosen precision.

Its answers have `Source.MODEL`, so they never become final: they neither train nor
score, and their passages stay in the queue.
"""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet

from annotator.models import (
    Answer,
    Job,
    ModelVersion,
    Passage,
    Project,
    Scorecard,
    Source,
    User,
)
from annotator.models.answers import AnswerQuerySet
from annotator.services.errors import Refused
from annotator.services.events import record_event
from annotator.services.jobs import request_job
from annotator.services.leases import open_passages
from annotator.services.status import progress_of
from modeling.scoring.certainty import Thresholds, answers_needed

PRECISIONS = [80, 85, 90, 95, 98, 99]  # In percent.
JOB = "label-rest"


@dataclass(frozen=True)
class Offer:
    percent: int
    covers: int  # An estimate, from the share of the reserved passages that pass.
    answers_needed: int  # Reserved ones that the model is sure of, all of them right.


@dataclass(frozen=True)
class Standing:
    rest: int
    labelled: int
    reserved_answers: int
    offers: list[Offer]


def the_rest(project: Project) -> QuerySet[Passage]:
    """What no person has answered, or even skipped."""
    by_people = Answer.objects.current().exclude(source=Source.MODEL)
    return open_passages(project).exclude(
        Exists(by_people.filter(passage=OuterRef("pk")))
    )


def answers_of_the_model(project: Project) -> AnswerQuerySet:
    return Answer.objects.current().filter(project=project, source=Source.MODEL)


def standing_of(project: Project) -> Standing:
    card = _card(project)
    found = card.certainties if card else {}
    shares = {int(key): each["share"] for key, each in found.get("offers", {}).items()}
    rest = progress_of(project).total - _count_answered(project)
    return Standing(
        rest=rest,
        labelled=answers_of_the_model(project).filter(passage__final=None).count(),
        reserved_answers=found.get("answers", 0),
        offers=[
            Offer(p, round(shares.get(p, 0) * rest), answers_needed(p / 100))
            for p in PRECISIONS
        ],
    )


def _count_answered(project: Project) -> int:
    """All but `the_rest`, which can be a million where these are a few thousand."""
    by_people = project.answers.current().exclude(source=Source.MODEL)
    # An import's answers bear its time, which spares a look at each one's passage.
    hidden = project.imports.filter(published=False).values("created_at")
    shown = by_people.exclude(source=Source.IMPORT, created_at__in=hidden)
    return shown.aggregate(count=Count("passage", distinct=True))["count"]


def terms_for(project: Project, percent: int) -> tuple[ModelVersion, Thresholds]:
    """A threshold holds only for the model on which it was found."""
    if percent not in PRECISIONS:
        raise Refused(f"Choose one of these precisions: {PRECISIONS}.")
    card = _card(project)
    if not card or not (offer := card.certainties["offers"][str(percent)])["share"]:
        raise Refused(
            f"The random checks do not yet show that the model can hold {percent}%. "
            "Label more, or choose a lower precision."
        )
    return card.version, Thresholds(*offer["thresholds"])


@transaction.atomic
def label_the_rest(project: Project, percent: int, *, user: User) -> Job:
    terms_for(project, percent)
    _cancel(project)
    record_event(project, user, f"had the model label the rest at {percent}% precision")
    return request_job(project, JOB, options={"percent": percent})


@transaction.atomic
def withdraw(project: Project, *, user: User) -> None:
    _cancel(project)
    if count := answers_of_the_model(project).supersede():
        record_event(project, user, f"withdrew the model's labels ({count:,})")


def _cancel(project: Project) -> None:
    """A job whose row is gone can write nothing more."""
    project.jobs.filter(kind=JOB).delete()


def _card(project: Project) -> Scorecard | None:
    cards = Scorecard.objects.filter(project=project, project__needs_second_label=False)
    return cards.exclude(version__folder="").only("version", "certainties").first()
