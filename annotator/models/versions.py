from typing import TypeVar

from django.db import models

from annotator.models.projects import Project

Value = TypeVar("Value")


class ModelVersion(models.Model):
    """A trained model. Its files are written whole before this row exists."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    folder = models.TextField(blank=True)  # In the storage; empty once pruned.
    encoder = models.TextField(blank=True)  # Empty: word counts only.
    method = models.JSONField(default=dict)  # A `modeling.methods.Method`.
    seed = models.PositiveIntegerField()
    trained_on = models.PositiveIntegerField()  # Labelled passages.
    inputs_digest = models.CharField(max_length=64)  # The same inputs, the same model.
    scores = models.JSONField(null=True)  # See `services.scores`.
    pinned = models.BooleanField(default=False)  # In use, although newer ones exist.
    on_curve = models.BooleanField(default=False)  # Kept, to be scored again and again.
    merges = models.JSONField(default=list)  # Since its training: [old label, new].
    saw_test_texts = models.BooleanField(default=False)  # So it cannot be scored.
    hours_worked = models.FloatField(default=0)  # By everyone, up to its training.
    seconds = models.FloatField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        get_latest_by = "number"
        constraints = [
            models.UniqueConstraint(
                fields=["project", "number"], name="version_number_once"
            )
        ]

    def with_merged(self, by_label: dict[int, Value]) -> dict[int, Value]:
        """Add this model's labels that have since been merged into today's."""
        extended = dict(by_label)
        for old, new in reversed(self.merges):
            if new in extended:
                extended[old] = extended[new]
        return extended


class VectorShard(models.Model):
    """A stored file of passage ids and their vectors under one encoder."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="shards")
    encoder = models.TextField()
    path = models.TextField()
