from django.db import models
from django.db.models import Q

from annotator.models.accounts import User
from annotator.models.items import Passage
from annotator.models.projects import Project, Role


class Invitation(models.Model):
    """A link that lets one person in. Only its digest is kept."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    role = models.PositiveSmallIntegerField(choices=Role)
    note = models.CharField(max_length=100, blank=True)  # Whom it is for.
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class Comment(models.Model):
    """A remark on a passage. With a flag, it asks for a review."""

    LENGTH = 2000

    project = models.ForeignKey(Project, models.CASCADE, related_name="comments")
    passage = models.ForeignKey(Passage, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField(blank=True, max_length=LENGTH)
    flag = models.BooleanField(default=False)  # Any later review deals with it.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "passage"],
                condition=Q(flag=True),
                name="flag_raised",
            )
        ]


class KnownAnswer(models.Model):
    """A passage whose final label is trusted, so that it can test annotators."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="known_answers")
    passage = models.OneToOneField(Passage, models.CASCADE, related_name="known_answer")
    prediction = models.JSONField(null=True)  # By a model that never saw the passage.


class TeamReport(models.Model):
    """Agreement and each person's figures, where a page cannot wait for them."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    stamp = models.CharField(max_length=50)  # Differs once the answers have changed.
    figures = models.JSONField()
    updated_at = models.DateTimeField(auto_now=True)
