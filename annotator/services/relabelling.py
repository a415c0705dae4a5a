"""Changes to a label that reach its answers: merge, delete, and send back to split."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotator.formats.export import batched
from annotator.models import (
    Answer,
    AnswerMark,
    BulkChange,
    Label,
    Passage,
    Side,
    Source,
    User,
)
from annotator.models.answers import AnswerQuerySet
from annotator.services.batches import take_turn
from annotator.services.changes import finish_change
from annotator.services.curves import follow_merge
from annotator.services.errors import Refused
from annotator.services.events import counted, record_event
from annotator.services.finals import CHUNK, counting_answers, settle_all
from annotator.services.labels import define_labels, retrain
from annotator.services.mistakes import request_search


@dataclass(frozen=True)
class Impact:
    """What a change to a label would touch."""

    answers: int  # Those that stand and give it.
    items: int  # Passages whose final label has it.
    only_label: int  # Those of the answers that give nothing else.
    people: int
    in_test_set: int  # Of the items. The queue never serves these.

    @property
    def with_others(self) -> int:
        return self.answers - self.only_label


def impact_of(label: Label) -> Impact:
    answers = counting_answers() & _giving(label)
    finals = _finals_among(_giving(label))
    return Impact(
        answers=answers.count(),
        items=finals.count(),
        only_label=(counting_answers() & _giving_only(label)).count(),
        in_test_set=finals.filter(side=Side.TEST).count(),
        people=answers.exclude(author=None).values("author").distinct().count(),
    )


@transaction.atomic
def merge_label(label: Label, into: Label, user: User) -> None:
    """Every answer, past or present, that gave `label` now gives `into`."""
    project = label.project
    if into.pk == label.pk or into.project_id != project.pk:
        raise Refused("Choose another label of this project to merge it into.")
    _lock(label, into)
    impact, disputed = impact_of(label), _disputed(label)
    _merge_suggestions(label, into)
    follow_merge(label, into)
    project.versions.update(pinned=False)  # It would say neither label for these.
    twins = AnswerMark.objects.filter(answer=OuterRef("answer"), label=into)
    same_span = twins.filter(start=OuterRef("start"), end=OuterRef("end"))
    label.marks.filter(Exists(twins.filter(start=None)) | Exists(same_span)).delete()
    label.rules.update(label=into)
    label.marks.update(label=into)
    record_event(
        project,
        user,
        f"merged “{label}” into “{into}”, changing {counted(impact.answers, 'answer')}",
    )
    _remove(label, unsettled=disputed)


@transaction.atomic
def delete_label(
    label: Label, user: User, *, answers: int, keep_empty: bool = False
) -> None:
    """`answers` is how many the user was shown: more than that are never touched.

    An answer with no other label goes too, and its item returns to the queue. Only
    with `keep_empty` does it stay, and then it says that nothing applies.
    """
    _lock(label)
    impact = impact_of(label)
    if impact.answers > answers:
        raise Refused(
            f"“{label}” is in {counted(impact.answers, 'answer')}. "
            "Confirm that number to delete it."
        )
    unsettled = _disputed(label)
    if not keep_empty:
        emptied = _giving_only(label)
        unsettled += _ids(emptied.current(), "passage")
        _withdraw_overruled(emptied)
        for ids in batched(_ids(emptied), CHUNK):
            Answer.objects.filter(pk__in=ids).delete()
    label.marks.all().delete()
    text = f"deleted “{label}”, which was in {counted(impact.answers, 'answer')}"
    record_event(label.project, user, text)
    _remove(label, unsettled=unsettled)


@transaction.atomic
def send_back(label: Label, user: User, new_names: Sequence[str] = ()) -> BulkChange:
    """Ask again about a label's items, so that finer labels can take its place."""
    project = label.project
    _lock(label)
    define_labels(project, user, [{"name": name} for name in new_names])
    answers = counting_answers() & _giving(label)
    passages = _ids(answers, "passage")
    if not passages:
        raise Refused(f"No answer gives “{label}”, so there is nothing to send back.")
    _finals_among(_giving(label)).update(sent_back=F("final"))
    replaced = _ids(_giving(label).current().exclude(source=Source.MODEL))
    replaced += _withdraw_overruled(_giving(label))
    _giving(label).supersede()
    summary = f"sent back {counted(len(passages), 'item')} of “{label}” to be split"
    return finish_change(project, user, summary, passages=passages, replaced=replaced)


def _giving(label: Label) -> AnswerQuerySet:
    return Answer.objects.filter(pk__in=label.marks.values("answer"))


def _giving_only(label: Label) -> AnswerQuerySet:
    others = AnswerMark.objects.filter(answer=OuterRef("pk")).exclude(label=label)
    return _giving(label).filter(~Exists(others))


def _finals_among(answers: QuerySet[Answer]) -> QuerySet[Passage]:
    return Passage.objects.filter(final__in=answers)


def _withdraw_overruled(leaving: QuerySet[Answer]) -> list[int]:
    """What a reviewer rejected must not become final when the review goes."""
    beside = counting_answers().filter(passage__in=_finals_among(leaving))
    overruled = _ids(beside.exclude(pk__in=leaving))
    for ids in batched(overruled, CHUNK):
        Answer.objects.filter(pk__in=ids).supersede()
    return overruled


def _disputed(label: Label) -> list[int]:
    """Passages on which people may agree, or agree with a review, once it changes."""
    overruled = Answer.objects.filter(passage=OuterRef("passage"), overruled=True)
    differing = Q(passage__final=None) | Exists(overruled)
    return _ids(_giving(label).current().filter(differing), "passage")


def _merge_suggestions(label: Label, into: Label) -> None:
    """Or someone who accepted the old label would seem to have corrected the model."""
    answers = list(_giving(label).exclude(suggestion=None).only("suggestion"))
    for shown in filter(None, (answer.suggestion for answer in answers)):
        for mark in shown["marks"] + shown["guesses"]:
            mark[0] = into.pk if mark[0] == label.pk else mark[0]
        shown["marks"] = list(dict.fromkeys(map(tuple, shown["marks"])))
    Answer.objects.bulk_update(answers, ["suggestion"], batch_size=200)


def _lock(*labels: Label) -> None:
    take_turn(labels[0].project)
    rows = Label.objects.filter(pk__in=[label.pk for label in labels])
    if rows.count() < len(labels):
        raise Refused("That label has just been deleted or merged. Reload the page.")


def _remove(label: Label, *, unsettled: list[int]) -> None:
    project = label.project
    label.delete()
    settle_all(sorted(set(unsettled)))
    project.suspects.all().delete()  # They were judged against the old labels.
    request_search(project)
    retrain(project)


def _ids(answers: QuerySet[Answer], field: str = "pk") -> list[int]:
    return list(answers.values_list(field, flat=True).distinct())
