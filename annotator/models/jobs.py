from django.db import models
from django.db.models import Q

from annotator.models.projects import Project


class Job(models.Model):
    """Background work. This row is the truth; the broker only wakes a worker."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=20)  # A key of `services.jobs.KINDS`.
    subject = models.CharField(max_length=100, blank=True)  # Say, an import's id.
    options = models.JSONField(default=dict)
    state = models.CharField(max_length=7, choices=State, default=State.QUEUED)
    attempt = models.PositiveSmallIntegerField(default=0)  # Fences off a lost worker.
    step = models.CharField(max_length=200, blank=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    retry_at = models.DateTimeField(null=True)  # It failed in an outage.

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "kind", "subject"],
                condition=Q(state="queued"),
                name="job_repeats_fold_into_one",
            ),
            models.UniqueConstraint(
                fields=["project", "kind"],
                condition=Q(state="running") & ~Q(kind="encode-shard"),
                name="job_one_of_a_kind_at_a_time",
            ),
        ]
        indexes = [
            models.Index(fields=["project", "kind", "id"], name="job_latest"),
            models.Index(fields=["state"], name="job_state"),
            models.Index(fields=["project", "started_at"], name="job_turns"),
        ]

    @property
    def is_active(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)


class Worker(models.Model):
    """When a worker last listened to this queue."""

    queue = models.CharField(max_length=20, primary_key=True)
    seen_at = models.DateTimeField()
