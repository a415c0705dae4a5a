from typing import Self

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from annotator.models.accounts import User
from annotator.models.items import Passage
from annotator.models.projects import Label, Project
from modeling.types import Mark


class Source(models.TextChoices):
    PERSON = "person"
    BULK = "bulk"
    REVIEW = "review"
    IMPORT = "import"
    MODEL = "model"
    TEST = "test"  # To a known-answer item: it scores its author, and labels nothing.


class AnswerQuerySet(models.QuerySet["Answer"]):
    def current(self) -> Self:
        return self.filter(superseded_at=None)

    def supersede(self) -> int:
        return self.current().update(superseded_at=timezone.now())


class Answer(models.Model):
    """One decision on one passage. A correction is a new row.

    With no marks it says "nothing applies", which is not the same as a skip.
    """

    project = models.ForeignKey(
        Project, models.CASCADE, related_name="answers", db_index=False
    )
    passage = models.ForeignKey(Passage, models.CASCADE, related_name="answers")
    author = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="answers", db_index=False
    )
    source = models.CharField(max_length=6, choices=Source, default=Source.PERSON)
    skipped = models.BooleanField(default=False)
    suggestion = models.JSONField(null=True)  # The prediction that was on show.
    links = models.JSONField(null=True)  # See `services.chains`.
    seconds = models.FloatField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    superseded_at = models.DateTimeField(null=True)
    # A review says otherwise. Derived by `services.finals.settle`.
    overruled = models.BooleanField(default=False, db_default=False)

    objects = AnswerQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["passage", "author", "source"],
                condition=Q(superseded_at=None, author__isnull=False),
                name="answer_one_current_per_author",
            )
        ]
        indexes = [
            models.Index(fields=["project", "author", "id"], name="answer_history"),
            models.Index(
                fields=["project", "id"],
                condition=Q(source=Source.REVIEW, superseded_at=None),
                name="answer_review",
            ),
            models.Index(
                fields=["project", "author", "id"],
                condition=Q(overruled=True),
                name="answer_overruled",
            ),
        ]

    def as_marks(self) -> list[Mark]:
        return sorted(Mark(m.label_id, m.start, m.end) for m in self.marks.all())


class AnswerMark(models.Model):
    """A label on the whole passage or, with offsets into the item, on a span."""

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="marks")
    label = models.ForeignKey(Label, models.RESTRICT, related_name="marks")
    start = models.PositiveIntegerField(null=True)
    end = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(start=None, end=None)
                | Q(start__isnull=False, end__isnull=False, start__lt=F("end")),
                name="mark_is_whole_or_span",
            )
        ]


class Lease(models.Model):
    """The top of the queue: a row for each answer that a passage still wants."""

    project = models.ForeignKey(
        Project, models.CASCADE, related_name="leases", db_index=False
    )
    passage = models.ForeignKey(
        Passage, models.CASCADE, related_name="leases", db_index=False
    )
    # None: one more than the passage wants, for its holder alone.
    seat = models.PositiveSmallIntegerField(null=True, default=0)
    rank = models.IntegerField(null=True)  # None: drawn at random, not ranked.
    prediction = models.JSONField(null=True)  # See `services.suggestions`.
    holder = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    expires_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["passage", "seat"], name="lease_seat_once"),
            models.UniqueConstraint(
                fields=["passage", "holder"], name="lease_one_seat_each"
            ),
        ]
        indexes = [models.Index(fields=["project", "rank"], name="lease_queue")]


class Offer(models.Model):
    """A passage that the queue has shown to someone who is yet to answer it.

    It outlives the lease, so that a late answer can be told from an uninvited one.
    """

    passage = models.ForeignKey(
        Passage, models.CASCADE, related_name="offers", db_index=False
    )
    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    source = models.CharField(max_length=6, choices=Source, default=Source.PERSON)
    suggestion = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["passage", "user"], name="offer_once")
        ]
