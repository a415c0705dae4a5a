"""Comparing methods on a project's training labels, and adopting one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from django.db import transaction
from django.db.models import Avg

from annotator.models import Comparison, Project, User
from annotator.services import experiments
from annotator.services.contenders import (
    OTHER_ENCODER,
    Contender,
    challenger,
    contender_in_use,
    contenders_in,
    seconds_a_fit,
)
from annotator.services.errors import Refused
from annotator.services.finals import training_passages
from annotator.services.jobs import cancel_jobs, request_job
from annotator.services.methods import change_method
from annotator.services.pretraining import switch_encoder
from modeling.comparison.folds import FEWEST_ANSWERS, FITS_EACH, SHARES
from modeling.comparison.standings import Standings

MOST_CONTENDERS = 12


@dataclass(frozen=True)
class Outlook:
    fits_done: int
    fits: int
    seconds_left: float


def latest_comparison(project: Project) -> Comparison | None:
    return project.comparisons.defer("sample").order_by("pk").last()


def why_not_yet(project: Project) -> str:
    if (count := training_passages(project)[:FEWEST_ANSWERS].count()) < FEWEST_ANSWERS:
        return (
            f"A comparison needs {FEWEST_ANSWERS} training labels, and there are "
            f"{count}. Label a few more batches."
        )
    return ""


def line_up(project: Project, keys: Sequence[str]) -> list[Contender]:
    """The method in use, and then the others."""
    others = (challenger(project, key) for key in keys)
    contenders = list(dict.fromkeys([contender_in_use(project), *others]))
    if not 1 < len(contenders) <= MOST_CONTENDERS:
        raise Refused(
            f"Choose from 1 to {MOST_CONTENDERS - 1} methods besides the one in use."
        )
    return contenders


def estimate_seconds(project: Project, contenders: list[Contender]) -> float:
    return FITS_EACH * sum(seconds_a_fit(project, contenders))


@transaction.atomic
def start_comparison(project: Project, keys: Sequence[str]) -> Comparison:
    experiments.refuse_if_active(latest_comparison(project))
    if cause := why_not_yet(project):
        raise Refused(cause)
    contenders = [asdict(each) for each in line_up(project, keys)]
    cancel_jobs(project, Comparison.KIND)
    # Of earlier ones, only the times are of further use.
    project.comparisons.update(sample=None, cancelled=True)
    comparison = project.comparisons.create(contenders=contenders)
    request_job(project, Comparison.KIND, subject=comparison.pk)
    return comparison


def outlook_of(comparison: Comparison) -> Outlook:
    contenders = contenders_in(comparison)
    done = Counter(comparison.fits.values_list("contender", flat=True))
    failed = failures_in(comparison)
    left = [
        0 if place in failed else FITS_EACH - done[place]
        for place in range(len(contenders))
    ]
    seconds = seconds_a_fit(comparison.project, contenders)
    fits = FITS_EACH * len(contenders)
    return Outlook(
        fits - sum(left), fits, sum(n * s for n, s in zip(left, seconds, strict=True))
    )


def failures_in(comparison: Comparison) -> dict[int, str]:
    """The cause, by contender."""
    return dict(comparison.fits.exclude(error="").values_list("contender", "error"))


def costs_in(comparison: Comparison) -> dict[int, float]:
    """By contender: the seconds to train at the largest size, and to predict."""
    whole = comparison.fits.filter(share=max(SHARES), error="")
    return dict(whole.values_list("contender").annotate(Avg("seconds")))


def standings_of(comparison: Comparison, metric: str) -> Standings | None:
    stored = comparison.standings.get(metric)
    return Standings.from_json(stored) if stored else None


@transaction.atomic
def adopt(comparison: Comparison, key: str, *, by: User) -> Contender:
    found = {each.key: each for each in contenders_in(comparison)}
    if key not in found:
        raise Refused(f"Choose one of those compared: {', '.join(found)}.")
    if (
        OTHER_ENCODER in found and found[key].encoder
    ):  # Each was measured on one of the two.
        switch_encoder(comparison.project, found[key].encoder, by=by)
    change_method(comparison.project, found[key].method, by=by)
    return found[key]
