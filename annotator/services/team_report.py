"""A team's figures as people read them: with names, and who stands out."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from math import sqrt

from django.db.models import Max
from django.utils import timezone

from annotator.models import Project, TeamReport, User
from annotator.services.jobs import is_under_way, request_job
from annotator.services.labels import label_names
from annotator.services.team_figures import Figures, measure

LIVE_UP_TO = 1000  # Answers. Beyond that, the worker measures and a page reads.
FRESH_FOR = timedelta(minutes=1)
FEWEST_TO_JUDGE = 10
COUNTS = [
    *["answers", "skips", "overruled", "compared", "agreed"],
    *["known", "known_right", "accepted", "accepted_wrong"],
]
NOT_MEASURED: Figures = {
    "overall": None,
    "random": None,
    "labels": [],
    "pairs": [],
    "people": [],
}


@dataclass(frozen=True)
class Report:
    overall: Figures | None
    random: Figures | None  # On the reserved sample, where the model is scored.
    labels: list[Figures]  # The least agreed on first.
    pairs: list[Figures]
    people: list[Figures]
    measured_at: datetime | None  # None: the worker has yet to.
    is_current: bool


def report_on(project: Project) -> Report:
    figures, measured_at, is_current = _figures(project)
    names = label_names(project)
    users = User.objects.filter(pk__in=[row["user"] for row in figures["people"]])
    usernames = dict(users.values_list("pk", "username"))
    labels = [
        row | {"name": names[row["label"]]}
        for row in figures["labels"]
        if row["label"] in names
    ]
    people = [
        dict.fromkeys(COUNTS, 0) | row | {"name": usernames.get(row["user"], "")}
        for row in figures["people"]
    ]
    return Report(
        overall=figures["overall"],
        random=figures["random"],
        labels=sorted(labels, key=lambda row: (row["f1"], row["name"])),
        pairs=[
            row | {"names": [usernames.get(pk, "") for pk in row["people"]]}
            for row in figures["pairs"]
        ],
        people=[
            row | {"concerns": _concerns(row, people)}
            for row in sorted(people, key=lambda row: row["name"].casefold())
        ],
        measured_at=measured_at,
        is_current=is_current,
    )


def store_report(project: Project) -> None:
    stamp = _stamp(project)
    TeamReport.objects.update_or_create(
        project=project, defaults={"stamp": stamp, "figures": measure(project)}
    )


def _figures(project: Project) -> tuple[Figures, datetime | None, bool]:
    now = timezone.now()
    if project.answers_given <= LIVE_UP_TO:
        return measure(project), now, True
    stored = TeamReport.objects.filter(project=project).first()
    if stored and stored.stamp == _stamp(project):
        return stored.figures, stored.updated_at, True
    is_due = stored is None or now - stored.updated_at > FRESH_FOR
    if is_due and not is_under_way(project, "team"):
        request_job(project, "team")
    if stored is None:
        return NOT_MEASURED, None, False
    return stored.figures, stored.updated_at, False


def _stamp(project: Project) -> str:
    """Bulk changes and merges are no answers, but each leaves an event."""
    last_event = project.events.aggregate(last=Max("pk"))["last"]
    return f"{project.answers_given} {last_event}"


def _concerns(person: Figures, team: list[Figures]) -> list[str]:
    """Where they do worse than the rest of the team, by more than luck explains."""
    others = [row for row in team if row is not person]
    measures = {
        "Misses known answers": lambda p: (p["known_right"], p["known"]),
        "Often disagrees": lambda p: (p["agreed"], p["compared"]),
        "Accepts wrong suggestions": lambda p: (
            p["accepted"] - p["accepted_wrong"],
            p["accepted"],
        ),
    }
    concerns = []
    for concern, counts in measures.items():
        right, total = counts(person)
        their_right = sum(counts(row)[0] for row in others)
        their_total = sum(counts(row)[1] for row in others)
        if min(total, their_total) >= FEWEST_TO_JUDGE and _is_lower(
            right, total, their_right, their_total
        ):
            concerns.append(concern)
    return concerns


def _is_lower(right: int, total: int, other_right: int, other_total: int) -> bool:
    """A one-sided test of two proportions, at 1%."""
    pooled = (right + other_right) / (total + other_total)
    error = sqrt(pooled * (1 - pooled) * (1 / total + 1 / other_total))
    return other_right / other_total - right / total > 2.326 * error
