"""Existing labels that are probably wrong."""

from django.db.models import F, QuerySet

from annotator.models import Project, Source, Suspect


def likely_mistakes(project: Project) -> QuerySet[Suspect]:
    """The likeliest first, without those that were reviewed or changed since."""
    standing = project.suspects.filter(passage__final=F("answer"))
    return standing.exclude(answer__source=Source.REVIEW).order_by("-score", "pk")
