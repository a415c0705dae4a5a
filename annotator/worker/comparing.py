"""The slow job that compares methods, a fit at a time."""

import time
from collections import defaultdict
from dataclasses import asdict
from itertools import product
from statistics import mean

from django.db import transaction
from django.utils import timezone

from annotator.models import Comparison, Fit
from annotator.services.comparisons import failures_in, outlook_of
from annotator.services.contenders import contenders_in
from annotator.services.outages import explain_outage
from annotator.worker.experiments import hand_over, others_are_waiting, record
from annotator.worker.runs import Run, Superseded, explain_failure
from annotator.worker.trials import Trials, draw_sample, forget_trials, trials_of
from modeling.comparison.folds import FOLDS, SHARES
from modeling.comparison.standings import judge
from modeling.types import Mark


def compare(run: Run) -> None:
    unfinished = run.project.comparisons.filter(finished_at=None, cancelled=False)
    if not (comparison := unfinished.filter(pk=run.job.subject).first()):
        return
    run.step("Preparing")
    if comparison.sample is None:
        record(run, comparison, sample=draw_sample(run.project))
    trials = trials_of(comparison)
    while fit := _next_fit(comparison):
        _try(run, trials, fit)
        with transaction.atomic():
            run.fence()
            fit.save()
        if fit.error or fit.share == SHARES[-1]:
            record(run, comparison, standings=_standings(comparison, trials))
        if others_are_waiting(run):
            hand_over(run)
            return
    standings = _standings(comparison, trials)
    record(run, comparison, standings=standings, finished_at=timezone.now())
    forget_trials(run.project)


def _next_fit(comparison: Comparison) -> Fit | None:
    """A fold at a time, so that every contender soon has a first curve."""
    done = set(comparison.fits.values_list("fold", "contender", "share"))
    places = sorted(
        set(range(len(comparison.contenders))) - set(failures_in(comparison))
    )
    for fold, place, share in product(range(FOLDS), places, SHARES):
        if (fold, place, share) not in done:
            return Fit(comparison=comparison, fold=fold, contender=place, share=share)
    return None


def _try(run: Run, trials: Trials, fit: Fit) -> None:
    contender = contenders_in(fit.comparison)[fit.contender]
    outlook = outlook_of(fit.comparison)
    report = run.step(f"{contender.title:.150}")

    def progress(done: int, total: int) -> None:
        report(
            100 * outlook.fits_done + 100 * done // max(1, total), 100 * outlook.fits
        )

    try:
        progress(0, 1)
        trials.encode(contender.encoder, lambda *_: progress(0, 1))
        started = time.monotonic()
        fit.predicted = trials.predict(contender, fit.fold, fit.share, progress)
        fit.seconds = time.monotonic() - started
    except Exception as error:  # One that cannot run must not stop the others.
        if isinstance(error, Superseded) or explain_outage(error):
            raise
        fit.error = explain_failure(error)


def _standings(comparison: Comparison, trials: Trials) -> dict[str, object]:
    """On the folds that every contender has finished."""
    failed = failures_in(comparison)
    fits: dict[int, list[Fit]] = defaultdict(list)
    for fit in comparison.fits.exclude(contender__in=failed).order_by("fold"):
        fits[fit.fold].append(fit)
    whole = (len(comparison.contenders) - len(failed)) * len(SHARES)
    finished = [fold for fold in fits if len(fits[fold]) == whole]
    if not finished:
        return {}
    shares = sorted(SHARES)
    predicted: dict[int, list[list[list[Mark]]]] = {}
    for fit in (fit for fold in finished for fit in fits[fold]):
        points = predicted.setdefault(fit.contender, [[] for _ in shares])
        points[shares.index(fit.share)] += [
            [Mark(*mark) for mark in marks] for marks in fit.predicted
        ]
    folds = [trials.folds[fold] for fold in finished]
    standings = judge(
        [trials.answers[row] for fold in folds for row in fold.held_out],
        [group for fold in folds for group in fold.groups.tolist()],
        [round(mean(fold.count_at(share) for fold in folds)) for share in shares],
        dict(sorted(predicted.items())),
    )
    return {metric: asdict(each) for metric, each in standings.items()}
