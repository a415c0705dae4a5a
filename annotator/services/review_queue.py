"""What waits for a reviewer, and the choices that each case offers."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from annotator.models import Answer, Passage, Project, Source, User
from annotator.services.comments import open_flags
from annotator.services.finals import COUNTING, disputed_passages
from annotator.services.mistakes import likely_mistakes
from annotator.services.people import has_company
from modeling.types import Mark

REASONS = {
    "disagreements": "Disagreements",
    "flags": "Flagged",
    "mistakes": "Likely mistakes",
}


@dataclass
class Option:
    """One way to settle a passage, and all who answered so."""

    marks: list[Mark]
    answers: list[Answer] = field(default_factory=list)
    is_final: bool = False
    is_suggested: bool = False


@dataclass(frozen=True)
class Case:
    passage: Passage
    options: list[Option]
    history: list[Answer]  # Every answer that it ever had, oldest first.

    @property
    def seen(self) -> int:
        return max((answer.pk for answer in self.history), default=0)


def waiting(project: Project) -> dict[str, QuerySet[Any, int]]:
    """Passage ids in order, for each of the `REASONS`."""
    disputed = disputed_passages(project)
    flagged = open_flags(project).order_by("passage").distinct()
    return {
        "disagreements": disputed.order_by("pk").values_list("pk", flat=True),
        "flags": flagged.values_list("passage", flat=True),
        "mistakes": likely_mistakes(project).values_list("passage", flat=True),
    }


def calls_for_review(project: Project, user: User) -> bool:
    """Someone who works alone need not know of reviews until there is one to give."""
    return has_company(project, user) or any(
        ids.exists() for ids in waiting(project).values()
    )


def case_of(passage: Passage) -> Case:
    answers = passage.answers.exclude(source=Source.MODEL).order_by("pk")
    history = list(answers.select_related("author").prefetch_related("marks__label"))
    options: dict[tuple[Mark, ...], Option] = {}
    for answer in history:
        if answer.source in COUNTING and not (answer.superseded_at or answer.skipped):
            marks = answer.as_marks()
            option = options.setdefault(tuple(marks), Option(marks))
            option.answers.append(answer)
            option.is_final |= answer.pk == passage.final_id
    ordered = sorted(options.values(), key=lambda o: (not o.is_final, -len(o.answers)))
    if suspect := likely_mistakes(passage.project).filter(passage=passage).first():
        labels = set(passage.project.labels.values_list("pk", flat=True))
        marks = sorted(suspect.suggested)
        if tuple(marks) not in options and all(m.label in labels for m in marks):
            ordered.append(Option(marks, is_suggested=True))
    return Case(passage, ordered, history)
