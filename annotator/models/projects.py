import secrets
from typing import cast

from django.db import models
from django.db.models import Q
from django.urls import reverse

from annotator.models.accounts import User
from modeling.types import Task


def new_salt() -> str:
    return secrets.token_hex(16)


class Project(models.Model):
    class Kind(models.TextChoices):
        CLASSIFY = "classify", "One label per item"
        MULTILABEL = "multilabel", "Several labels per item"
        SPANS = "spans", "Entity spans"

    class Language(models.TextChoices):
        DETECT = "", "Detect it from the texts"
        ENGLISH = "en", "English"
        OTHER = "mul", "Another language, or several"

    name = models.CharField(max_length=100, unique=True)
    kind = models.CharField(max_length=10, choices=Kind)
    language = models.CharField(max_length=10, choices=Language, blank=True)
    batch_size = models.PositiveSmallIntegerField(default=10)
    answers_wanted = models.PositiveSmallIntegerField(default=1)  # People for an item,
    overlap_percent = models.PositiveSmallIntegerField(default=100)  # on this share.
    known_percent = models.PositiveSmallIntegerField(default=0)  # Of what is served.
    allows_overlap = models.BooleanField(default=False)  # Of spans, and nesting too.
    links_mentions = models.BooleanField(default=False)
    method = models.JSONField(default=dict, blank=True)  # See `services.methods`.
    method_options = models.JSONField(default=dict, blank=True)  # Files, model names.
    is_sample = models.BooleanField(default=False)
    salt = models.CharField(max_length=32, default=new_salt, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    # The state of the loop. Write these with UPDATE: requests and jobs share the row.
    answers_given = models.PositiveIntegerField(default=0)
    answers_at_last_round = models.PositiveIntegerField(default=0)
    reserved_every = models.PositiveSmallIntegerField(default=5)
    needs_second_label = models.BooleanField(default=False)
    encoder = models.TextField(blank=True)  # In use; empty while TF-IDF serves.
    wanted_encoder = models.TextField(blank=True)  # Empty: by language.
    tuned_encoder = models.TextField(blank=True)  # The wanted one, fine-tuned.
    tuned_on = models.PositiveIntegerField(default=0)  # Answers at the last try.

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(batch_size__gte=1), name="project_batch_not_empty"
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("dashboard", args=[self.pk])

    @property
    def task(self) -> Task:
        return cast(Task, self.kind)

    @property
    def folder(self) -> str:
        """Where its files lie in the storage."""
        return f"projects/{self.pk}"


class Role(models.IntegerChoices):
    """Each role may do all that the ones below it may."""

    ANNOTATOR = 1
    REVIEWER = 2
    LEAD = 3


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.ANNOTATOR)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="one_role_each")
        ]


class Label(models.Model):
    """Answers and models refer to it by id, so a new name shows everywhere at once."""

    NAME_LENGTH = 200
    DESCRIPTION_LENGTH = 2000
    GROUP_LENGTH = 100
    HUES = 12  # The `.hue-N` classes of the style sheet.

    project = models.ForeignKey(Project, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=NAME_LENGTH)
    description = models.TextField(blank=True, max_length=DESCRIPTION_LENGTH)
    examples = models.TextField(blank=True, max_length=DESCRIPTION_LENGTH)
    group = models.CharField(max_length=GROUP_LENGTH, blank=True)
    hue = models.PositiveSmallIntegerField(default=0)
    key = models.CharField(max_length=1, blank=True)  # A capital: Shift and the letter.
    retired = models.BooleanField(default=False)  # Its answers stay; it is not offered.
    origin = models.ForeignKey(  # The import that brought it, and may take it back.
        "Import", models.SET_NULL, null=True, blank=True, related_name="labels"
    )

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="label_name_once"),
            models.UniqueConstraint(
                fields=["project", "key"], condition=~Q(key=""), name="label_key_once"
            ),
        ]

    def __str__(self) -> str:
        return self.name
