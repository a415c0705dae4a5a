from typing import Self, TypeVar

from django.db import models
from django.db.models import Q

from annotator.models.accounts import User
from annotator.models.jobs import Job
from annotator.models.projects import Project

Row = TypeVar("Row", bound=models.Model)


class Import(models.Model):
    """Files brought in together. Their rows stay hidden until it is published."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    files = models.JSONField(default=list)  # [{"name": the user's, "path": stored}]
    options = models.JSONField(default=dict)
    published = models.BooleanField(default=False)
    labels_are_random = models.BooleanField(default=False)  # Then they may score.
    is_test_set = models.BooleanField(default=False)
    item_count = models.PositiveIntegerField(default=0)
    passage_count = models.PositiveIntegerField(default=0)
    # Its passages that have a final answer. Kept by `services.finals`.
    labelled_count = models.IntegerField(default=0, db_default=0)
    report = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def job(self) -> Job | None:
        return self.project.jobs.filter(kind="import", subject=self.pk).last()


class ImportedQuerySet(models.QuerySet[Row]):
    def published(self) -> Self:
        # Not a join: the database would start from the import and lose our indexes.
        hidden = Import.objects.filter(published=False)
        return self.exclude(origin__in=hidden)


class Item(models.Model):
    """A text, exactly as it was imported."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="items")
    origin = models.ForeignKey(Import, models.CASCADE, related_name="items")
    external_id = models.TextField(blank=True)  # The user's own id.
    text = models.TextField()
    meta = models.JSONField(default=dict)
    draw = models.BigIntegerField()  # A salted hash of the normalised text.

    objects = ImportedQuerySet.as_manager()


class Side(models.IntegerChoices):
    POOL = 0  # Trains the model.
    RESERVED = 1  # Scores it, and never trains it.
    TEST = 2  # Of an imported test set: it scores in place of the reserved sample.


PARTLY_ANSWERED = Q(missing__gt=0, missing__lt=models.F("wanted"))
DISPUTED = Q(final=None, missing__lt=models.F("wanted"))  # Answered, yet no label.


class Passage(models.Model):
    """What gets one answer: a whole item or, for spans, a stretch of a long one."""

    # Copied from the item, so that the queue and the counts need no join to it.
    project = models.ForeignKey(
        Project, models.CASCADE, related_name="passages", db_index=False
    )
    origin = models.ForeignKey(Import, models.CASCADE, related_name="passages")
    item = models.ForeignKey(Item, models.CASCADE, related_name="passages")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    side = models.PositiveSmallIntegerField(choices=Side)
    draw = models.BigIntegerField()  # Its place in the project's random order.
    wanted = models.PositiveSmallIntegerField(default=1)  # How many people answer it.
    # The queue reached this reserved passage, or it was read with its whole document.
    served = models.BooleanField(default=False)
    assignee = models.ForeignKey(  # It is kept for them until they answer or skip it.
        User, models.SET_NULL, null=True, related_name="+", db_index=False
    )

    sent_back = models.ForeignKey(  # Its final answer, until a label was split.
        "Answer", models.SET_NULL, null=True, related_name="+", db_index=False
    )

    # Derived from its answers by `services.finals.settle`, and by nothing else.
    missing = models.PositiveSmallIntegerField(default=1)
    final = models.ForeignKey(
        "Answer", models.SET_NULL, null=True, related_name="+", db_index=False
    )

    objects = ImportedQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(start__lt=models.F("end")), name="passage_not_empty"
            )
        ]
        indexes = [
            models.Index(
                fields=["project", "side", "draw"],
                condition=Q(missing__gt=0),
                name="passage_open",
            ),
            models.Index(
                fields=["sent_back"],
                condition=Q(sent_back__isnull=False),
                name="passage_sent_back",
            ),
            models.Index(
                fields=["project", "draw"],
                condition=Q(side=Side.RESERVED),
                name="passage_reserved",
            ),
            models.Index(
                fields=["project", "origin", "side"],
                condition=Q(final__isnull=False),
                name="passage_labelled",
            ),
            models.Index(
                fields=["final"], condition=Q(final__isnull=False), name="passage_final"
            ),
            models.Index(
                fields=["project", "assignee", "draw"],
                condition=Q(assignee__isnull=False),
                name="passage_assigned",
            ),
            models.Index(
                fields=["project", "side", "draw"],
                condition=PARTLY_ANSWERED,
                name="passage_partly_answered",
            ),
            models.Index(
                fields=["project", "id"], condition=DISPUTED, name="passage_disputed"
            ),
        ]

    @property
    def labelled(self) -> bool:
        return self.final_id is not None

    @property
    def text(self) -> str:
        return self.item.text[self.start : self.end]
