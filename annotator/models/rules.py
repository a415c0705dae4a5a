from django.db import models

from annotator.models.projects import Label, Project


class Rule(models.Model):
    """A lead's word list or pattern. What it finds is suggested, and never stored."""

    class Kind(models.TextChoices):
        WORDS = "words", "Word list"
        PATTERN = "pattern", "Pattern"

    project = models.ForeignKey(Project, models.CASCADE, related_name="rules")
    label = models.ForeignKey(Label, models.CASCADE, related_name="rules")
    kind = models.CharField(max_length=7, choices=Kind)
    text = models.TextField()  # A phrase on each line, or one regular expression.
    problem = models.TextField(blank=True)  # Why it was switched off.
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["pk"]

    @property
    def phrase_count(self) -> int:
        return self.text.count("\n") + 1

    @property
    def first_phrases(self) -> list[str]:
        return self.text.split("\n", 5)[:5]
