"""Agreement and each person's figures, worked out from all of a project's answers.

The result is plain JSON that holds ids, so it can be stored and outlasts a rename.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter, itemgetter
from statistics import median
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from annotator.models import Answer, Passage, Project, Side, Source
from annotator.services.database import snapshot
from annotator.services.finals import final_marks
from modeling import agreement
from modeling.agreement import Opinion, Pair, Tally, Unit
from modeling.types import Mark

Figures = dict[str, Any]
STANDS = Q(superseded_at__isnull=True)
NO_LABEL = Mark(0)  # With one label per item, "none applies" is a class like the rest.


class Given(NamedTuple):
    author: int
    passage: int
    side: int
    source: str
    skipped: bool
    overruled: bool
    stands: bool
    seconds: float | None
    suggested: list[list[int]] | None
    marks: Opinion


def measure(project: Project) -> Figures:
    with snapshot():
        answers = _answers(project)
        # Of an answer that counts, `overruled` says already whether it is wrong.
        uncounted = _given(project).filter(Q(source=Source.TEST) | ~STANDS)
        finals = final_marks(Passage.objects.filter(pk__in=uncounted.values("passage")))
    units: dict[int, dict[int, Opinion]] = defaultdict(dict)
    none = frozenset([NO_LABEL] if project.task == "classify" else [])
    for answer in answers:
        if answer.source == Source.PERSON and answer.stands and not answer.skipped:
            units[answer.passage][answer.author] = answer.marks or none
    reserved = {answer.passage for answer in answers if answer.side == Side.RESERVED}
    pairs = agreement.pairs(units.values())
    return {
        **_agreement(project, list(units.values()), pairs),
        "random": _overall(project, agreement.tally(units[pk] for pk in reserved)),
        "people": _people(answers, finals, pairs),
    }


def _given(project: Project) -> QuerySet[Answer]:
    """The answers that stand, and those given to a suggestion and changed since.

    Bulk answers and reviews are left out: they are given in sight of others. So is
    what was set aside to split a label, which was no mistake.
    """
    return Answer.objects.filter(
        STANDS | Q(suggestion__isnull=False, passage__sent_back=None),
        project=project,
        author__isnull=False,
        source__in=[Source.PERSON, Source.TEST],
    )


def _answers(project: Project) -> list[Given]:
    given = _given(project).annotate(stands=STANDS).order_by("pk")
    rows = given.values_list(
        *["pk", "author", "passage", "passage__side", "source", "skipped", "overruled"],
        *["stands", "seconds", "suggestion__marks"],
        *["marks__label", "marks__start", "marks__end"],
    )
    answers = []
    for _, group in groupby(rows.iterator(), key=itemgetter(0)):
        same = list(group)
        marks = frozenset(Mark(*row[-3:]) for row in same if row[-3] is not None)
        answers.append(Given._make([*same[0][1:-3], marks]))
    return answers


def _agreement(
    project: Project, units: list[Unit], pairs: dict[tuple[int, int], Pair]
) -> Figures:
    counts = agreement.tally(units)
    return {
        "overall": _overall(project, counts),
        "labels": [
            {"label": label, "given": given} | _scores(project, counts, [label])
            for label, given in counts.given.items()
            if label != NO_LABEL.label
        ],
        "pairs": [
            {
                "people": list(people),
                "items": pair.units,
                "same": pair.same / pair.units,
                "kappa": None if project.task == "spans" else pair.kappa(),
                "f1": pair.f1(),
            }
            for people, pair in sorted(pairs.items())
        ],
    }


def _overall(project: Project, counts: Tally) -> Figures | None:
    if not counts.units:
        return None
    same = {"items": counts.units, "same": counts.unanimous / counts.units}
    return same | _scores(project, counts, list(counts.given))


def _scores(project: Project, counts: Tally, labels: list[int]) -> Figures:
    # Nobody can count the spans that were not marked, so chance is not defined.
    alpha = None if project.task == "spans" else counts.alpha(labels)
    return {"alpha": alpha, "f1": counts.f1(labels)}


def _people(
    answers: Sequence[Given],
    finals: dict[int, list[Mark]],
    pairs: dict[tuple[int, int], Pair],
) -> list[Figures]:
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    seconds: dict[int, list[float]] = defaultdict(list)
    for answer in filter(attrgetter("stands"), answers):
        mine = counts[answer.author]
        mine["skips" if answer.skipped else "answers"] += 1
        if answer.skipped:
            continue
        if answer.seconds is not None:
            seconds[answer.author].append(answer.seconds)
        mine["overruled"] += answer.overruled
        if answer.source == Source.TEST and answer.passage in finals:
            mine["known"] += 1
            mine["known_right"] += answer.marks == set(finals[answer.passage])
    # After an undo the suggestion shows again, and only the last answer to it counts.
    hinted = {(a.author, a.passage): a for a in answers if a.suggested is not None}
    for answer in filter(_accepted, hinted.values()):
        final = finals.get(answer.passage)
        if answer.stands or final is not None:
            wrong = answer.overruled if final is None else answer.marks != set(final)
            counts[answer.author].update(accepted=1, accepted_wrong=int(wrong))
    for people, pair in pairs.items():
        for person in people:
            counts[person].update(compared=pair.units, agreed=pair.same)
    return [
        {"user": user, "seconds": median(seconds[user]) if seconds[user] else None}
        | dict(mine)
        for user, mine in counts.items()
    ]


def _accepted(answer: Given) -> bool:
    suggested = {Mark(*mark) for mark in answer.suggested or ()}
    return not answer.skipped and answer.marks == suggested
