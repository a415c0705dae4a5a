from django.db import models

from annotator.models.projects import Label, Project
from annotator.models.versions import ModelVersion


class Scorecard(models.Model):
    """What the dashboard shows, as the worker last worked it out.

    `annotator.worker.scorecards` writes the JSON, and `services.scores` reads it.
    """

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+")
    labels = models.JSONField(default=list)
    outcomes = models.JSONField(default=list)
    certainties = models.JSONField(default=dict)
    curve = models.JSONField(default=list)
    trends = models.JSONField(default=dict)
    updated_at = models.DateTimeField(auto_now=True)


class HeldOutPredictions(models.Model):
    """What a model said of passages that never train, kept to score it again."""

    version = models.OneToOneField(ModelVersion, models.CASCADE, related_name="+")
    by_passage = models.JSONField(default=dict)


class Target(models.Model):
    """The score at which the lead would stop."""

    class Metric(models.TextChoices):
        MACRO = "macro_f1", "Macro-F1"
        MICRO = "micro_f1", "Micro-F1"

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    metric = models.CharField(max_length=8, choices=Metric)
    f1 = models.FloatField()


class LabelSearch(models.Model):
    """The queue favours this label until it has so many training examples."""

    label = models.OneToOneField(Label, models.CASCADE, related_name="+")
    until = models.PositiveIntegerField()
