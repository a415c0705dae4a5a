"""A whole document of a span project: what one person may see of it, and answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from types import EllipsisType

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Left
from django.http import Http404
from django.shortcuts import get_object_or_404

from annotator.models import (
    Answer,
    AnswerMark,
    Item,
    Offer,
    Passage,
    Project,
    Role,
    Side,
    User,
)
from annotator.models.items import DISPUTED
from annotator.services.answers import OWN, submit_answer
from annotator.services.batches import take_turn
from annotator.services.chains import (
    Links,
    Range,
    as_chains,
    as_links,
    keep_links,
    links_of,
    require_linking,
)
from annotator.services.errors import Refused
from annotator.services.reviews import review
from annotator.services.suggestions import to_json
from modeling.types import Mark, Prediction

OPENING_CHARACTERS = 160


@dataclass
class Part:
    """A passage, as one person has it."""

    passage: Passage
    answer_id: int | None = None  # The answer on show. None: it counts as unread.
    is_review: bool = False  # That answer is the final label, and not their own.
    is_offered: bool = False  # The queue has given it to them.
    is_closed: bool = False  # Others have it in hand, and their answers stay hidden.
    marks: list[Mark] = field(default_factory=list)
    links: Links = field(default_factory=dict)
    suggested: list[Mark] = field(default_factory=list)


def documents_of(user: User, role: Role, project: Project) -> QuerySet[Item]:
    """An annotator has only those of which they were given a passage."""
    if project.task != "spans":
        raise Http404("Only a project that marks spans has documents.")
    items = project.items.published()
    if role >= Role.REVIEWER:
        return items
    offered = Offer.objects.filter(user=user).values("passage__item")
    answered = project.answers.filter(author=user).values("passage__item")
    assigned = project.passages.filter(assignee=user).values("item")
    return items.filter(Q(pk__in=offered) | Q(pk__in=answered) | Q(pk__in=assigned))


def open_document(user: User, role: Role, project: Project, item_id: int) -> Item:
    item = get_object_or_404(documents_of(user, role, project), pk=item_id)
    item.project = project
    return item


def with_progress(documents: QuerySet[Item], role: Role) -> QuerySet[Item]:
    """Without their texts, but with an `opening` and their passages counted."""
    passages = Passage.objects.filter(item=OuterRef("pk")).values("item")
    labelled = Q(final__isnull=False)
    # As in `progress_of`: a drop in an annotator's count would betray an answer.
    done = Count("pk", filter=labelled | DISPUTED if role < Role.REVIEWER else labelled)
    return documents.defer("text").annotate(
        opening=Left("text", OPENING_CHARACTERS),
        passage_count=Subquery(passages.annotate(n=Count("pk")).values("n")),
        labelled_count=Subquery(passages.annotate(n=done).values("n")),
    )


def parts_of(
    user: User, role: Role, item: Item, *, only: Sequence[int] | None = None
) -> list[Part]:
    """The passages in order, or `only` those with these ids."""
    passages = (
        item.passages.all() if only is None else item.passages.filter(pk__in=only)
    )
    mine = Answer.objects.current().filter(
        passage=OuterRef("pk"), author=user, source__in=OWN, skipped=False
    )
    offers = Offer.objects.filter(passage=OuterRef("pk"), user=user)
    rows = passages.annotate(
        mine=Subquery(mine.values("pk")[:1]), offered=Exists(offers)
    )
    parts = [
        _part(passage, user, role, mine=passage.mine, offered=passage.offered)
        for passage in rows.order_by("start")
    ]
    _fill_in(parts, passages)
    return parts


def _part(
    passage: Passage, user: User, role: Role, *, mine: int | None, offered: bool
) -> Part:
    is_reviewer = role >= Role.REVIEWER
    # While a passage still wants answers, a reviewer too labels it unseen.
    if is_reviewer and not passage.missing and passage.final_id not in (None, mine):
        return Part(passage, passage.final_id, is_review=True)
    is_theirs = is_reviewer or passage.assignee_id in (None, user.pk)
    is_open = mine or offered or (passage.missing and is_theirs)
    return Part(passage, mine, is_offered=offered, is_closed=not is_open)


def _fill_in(parts: list[Part], passages: QuerySet[Passage]) -> None:
    shown = {part.answer_id: part for part in parts if part.answer_id}
    answers = Answer.objects.current().filter(passage__in=passages)
    marks = AnswerMark.objects.filter(answer__in=answers).order_by("start", "end")
    for answer, label, start, end in marks.values_list(
        "answer", "label", "start", "end"
    ):
        if answer in shown:
            shown[answer].marks.append(Mark(label, start, end))
    for answer, links in links_of(answers).items():
        if answer in shown:
            shown[answer].links = links


@transaction.atomic
def answer_part(
    user: User,
    role: Role,
    item: Item,
    passage_id: int,
    marks: Sequence[Mark],
    *,
    links: Links | None = None,
    shown: Sequence[Mark] = (),
    seconds: float | None = None,
    seen: int | EllipsisType | None = ...,
) -> Answer:
    """Declare a passage read, with these spans. `shown` were suggested for it.

    `seen` is the id of the answer that a page had on show. A page that is out of date
    must not overwrite a newer answer, nor overrule one that it never showed.
    """
    take_turn(item.project)
    parts = parts_of(user, role, item, only=[passage_id])
    if not parts:
        raise Refused(f"This document has no passage {passage_id}.")
    [part] = parts
    if part.is_closed:
        raise Refused("That passage is with others, or in dispute. Reload the page.")
    is_repeat = sorted(marks) == sorted(part.marks)
    if seen not in (..., part.answer_id) and part.answer_id and not is_repeat:
        raise Refused("That passage has been answered anew. Reload the page.")
    if part.is_review:
        answer = review(part.passage, user, marks)
    else:
        answer = submit_answer(part.passage, user, marks, seconds=seconds)
        if shown and not part.answer_id and part.passage.side == Side.POOL:
            answer.suggestion = to_json(Prediction(tuple(shown), ()))
            answer.save(update_fields=["suggestion"])
    if links is not None:
        keep_links(answer, links)
    return answer


@transaction.atomic
def link_mentions(
    user: User, role: Role, item: Item, chains: Sequence[Sequence[Range]]
) -> None:
    """Replace the chains among the spans that the user has before them."""
    require_linking(item.project)
    take_turn(item.project)
    parts = parts_of(user, role, item)
    links = as_links(chains, spans_of(parts))
    for part in parts:
        wanted = {
            bounds: links[bounds] for bounds in spans_of([part]) if bounds in links
        }
        if wanted != part.links:
            answer_part(user, role, item, part.passage.pk, part.marks, links=wanted)


def chains_of(parts: Sequence[Part]) -> list[list[Range]]:
    links = {bounds: chain for part in parts for bounds, chain in part.links.items()}
    return as_chains(links, spans_of(parts))


def spans_of(parts: Sequence[Part]) -> set[Range]:
    return {(m.start or 0, m.end or 0) for part in parts for m in part.marks}
