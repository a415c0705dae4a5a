from django.db import models

from annotator.models.accounts import User
from annotator.models.answers import Answer
from annotator.models.items import Passage
from annotator.models.projects import Project
from modeling.types import Mark


class Event(models.Model):
    """A line in the history of who changed what."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="events")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    text = models.TextField()
    change = models.ForeignKey(  # What undoing this line would undo.
        "BulkChange", models.SET_NULL, null=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)


class Guidelines(models.Model):
    """Apart from the project's row, which every request reads."""

    LENGTH = 100_000

    project = models.OneToOneField(Project, models.CASCADE, related_name="guidelines")
    markdown = models.TextField(max_length=LENGTH)


class Suspect(models.Model):
    """A final answer that a model trained without it takes for a mistake."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="suspects")
    passage = models.OneToOneField(Passage, models.CASCADE, related_name="suspect")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="+")
    score = models.FloatField()  # From 0 to 1: how probably it is wrong.
    marks = models.JSONField()  # What that model would answer.

    @property
    def suggested(self) -> list[Mark]:
        return [Mark(*mark) for mark in self.marks]


class BulkChange(models.Model):
    """Answers given or taken back in one go, kept so that it can be undone."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="bulk_changes")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    summary = models.TextField()  # It follows the author's name, as an event does.
    passages = models.JSONField()  # Ids, like the next two.
    given = models.JSONField(default=list)
    replaced = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)
    undone = models.BooleanField(default=False)


class PoolFile(models.Model):
    """An array with a row for each passage, too long to be rows of a table."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pool_files")
    kind = models.CharField(max_length=20)  # The kind of the job that writes it.
    basis = models.CharField(max_length=64)  # What it was computed from.
    path = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "kind"], name="pool_file_once")
        ]
