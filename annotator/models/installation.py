"""What an installation's processes, on any machine, must tell each other."""

from django.db import models
from django.utils import timezone


class BackupHold(models.Model):
    """A backup is copying the files, so none may be deleted until this time."""

    until = models.DateTimeField()

    @classmethod
    def in_force(cls) -> "models.QuerySet[BackupHold]":
        return cls.objects.filter(until__gt=timezone.now())


class Deletion(models.Model):
    """A file, or a deleted project's folder, that is yet to leave the storage."""

    path = models.TextField()
    due = models.DateTimeField(default=timezone.now)


class RequestCount(models.Model):
    """An account's or an address's requests in one minute. See `services.rates`."""

    who = models.CharField(max_length=100)
    minute = models.PositiveIntegerField()  # Since 1970.
    count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["minute", "who"], name="request_count_once")
        ]
