"""Work of minutes or hours, which outlives any one job. See `services.experiments`."""

from typing import ClassVar

from django.db import models

from annotator.models.projects import Project


class Experiment(models.Model):
    """Its jobs have its id as their subject, and each goes on from the one before."""

    KIND: ClassVar[str]  # Of its jobs.

    project = models.ForeignKey(Project, models.CASCADE, related_name="%(class)ss")
    cancelled = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True


class Pretraining(Experiment):
    KIND = "pretrain"

    from_scratch = models.BooleanField(default=False)
    next_sentence = models.BooleanField(default=False)
    original = models.TextField(blank=True)  # The encoder that it would replace.
    last_item = models.PositiveBigIntegerField()  # Later imports are left out.
    steps = models.PositiveIntegerField(null=True)  # Null: by the amount of text.
    steps_done = models.PositiveIntegerField(default=0)  # As of the checkpoint.
    seconds = models.FloatField(default=0)  # That those steps took.
    checkpoint = models.TextField(blank=True)  # A folder in the storage.
    has_new_head = models.BooleanField(default=False)  # So it starts from guessing.
    before = models.JSONField(null=True)  # Accuracies on held-out text.
    after = models.JSONField(null=True)
    encoder = models.TextField(blank=True)  # The result: a folder in the storage.
    saw_test_texts = models.BooleanField(default=False)  # So it cannot be used.


class Comparison(Experiment):
    KIND = "compare"

    contenders = models.JSONField()  # See `services.contenders`. The first is in use.
    sample = models.JSONField(null=True)  # The passages and answers, once drawn.
    standings = models.JSONField(default=dict)  # By metric: `modeling.comparison`.


class Fit(models.Model):
    """One contender, trained on a share of the other folds and tried on this one."""

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="fits")
    contender = models.PositiveSmallIntegerField()  # Its place in the comparison.
    fold = models.PositiveSmallIntegerField()
    share = models.FloatField()
    seconds = models.FloatField(default=0)
    predicted = models.JSONField(default=list)  # The marks of each held-out passage.
    error = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["comparison", "contender", "fold", "share"], name="fit_once"
            )
        ]
