"""How good the model is, as the worker last measured it on held-out answers."""

from dataclasses import dataclass
from typing import Any

from annotator.models import ModelVersion, Project, Scorecard
from annotator.services import reserve
from annotator.services.testsets import passages_of_test_set
from modeling.scoring.intervals import (
    MIN_DOCUMENTS,
    MIN_MARKS,
    MIN_PASSAGES,
    Estimate,
)

Scores = dict[str, Estimate]
"""By name, such as "macro_f1". A score that the sample cannot support is absent."""


@dataclass(frozen=True)
class Headline:
    model: int
    answers: int
    documents: int  # Different texts among the answers.
    left_out: int  # Reserved passages that were skipped, or are in dispute.
    from_test_set: bool
    scores: Scores

    @property
    def basis(self) -> str:
        source = "test-set answers" if self.from_test_set else "random checks"
        return f"{self.answers:,} {source}"


def headline(version: ModelVersion) -> Headline | None:
    """A model's scores as they were last measured; None if there were too few answers.

    Only models with the same `answers` can be compared.
    """
    if not version.scores or not version.scores["scores"]:
        return None
    scores = scores_from(version.scores["scores"])
    return Headline(version.number, **version.scores | {"scores": scores})


def scores_from(stored: dict[str, Any]) -> Scores:
    return {name: Estimate(*values) for name, values in stored.items()}


def headline_of(project: Project) -> Headline | None:
    scored = Scorecard.objects.filter(project=project).values("version")
    version = ModelVersion.objects.filter(pk__in=scored).first()
    return headline(version) if version and not project.needs_second_label else None


def why_no_score(project: Project) -> str:
    """For a project without a headline."""
    if project.needs_second_label:
        return "No score yet: the model needs examples of a second label."
    if passages_of_test_set(project).exists():
        return (
            "No score yet. It appears once a model is trained and the test set holds "
            f"{MIN_MARKS} labels or more, in {MIN_PASSAGES} passages or more."
        )
    if not project.imports.filter(published=True).exists():
        return "No score yet. Import some texts, and label a few batches."
    if (texts := reserve.count_reserved_texts(project)) < MIN_DOCUMENTS:
        return (
            "This project is too small for a score. That takes random checks from "
            f"{MIN_DOCUMENTS} different texts, and it can spare {texts}. Import more "
            "texts, as only about one in four can be set aside, or a test set."
        )
    answered = reserve.scoring_passages(project)[:MIN_PASSAGES].count()
    if answered == MIN_PASSAGES:
        return (
            "No score yet. It appears after the next training, if the random checks "
            f"then hold {MIN_MARKS} labels or more, from {MIN_DOCUMENTS} texts or more."
        )
    count = f"{answered} of the {MIN_PASSAGES} needed"
    too_few = f"Too few random checks for a score: {count}."
    to_come = reserve.upcoming_passages(project)[:MIN_PASSAGES].count()
    if answered + to_come < MIN_PASSAGES:
        return f"{too_few} This project is too small: import more texts, or a test set."
    return (
        f"{too_few} Keep labelling: one item in {project.reserved_every} is set aside "
        "at random to test the model."
    )
