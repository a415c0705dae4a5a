"""An entity that was labelled once is suggested wherever it recurs, with no training.

Each process remembers which marks spelt which phrase, and only ever adds to that.
Whether a mark still stands, and its label, are asked of the database at each use, so
an undo, a review or a merge of labels needs no message to any process.
"""

import threading
from collections import Counter, defaultdict, deque
from collections.abc import Container, Iterable
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotator.formats.export import batched
from annotator.models import Answer, AnswerMark, Import, Item, Project, Side
from annotator.services.prepared import Prepared, Slot
from modeling.matching import PhraseMatcher
from modeling.phrase_index import PhraseIndex

MARKS_READ_AT_ONCE = 20_000  # The newest, after a start or a large import.
MARKS_KEPT_PER_PHRASE = 20
PHRASE_LENGTHS = range(2, 201)
# PostgreSQL may commit ids out of order, so the newest are looked through again.
UNSETTLED_IDS = 500
CHUNK = 5000
TEXTS_AT_ONCE = 100


@Prepared
def _final_marks(ids: Slot) -> QuerySet[AnswerMark, Any]:
    marks = AnswerMark.objects.filter(
        ~Q(answer__passage__origin__in=Import.objects.filter(published=False)),
        pk__in=ids,
        answer__passage__final=F("answer"),
        answer__passage__side=Side.POOL,
    )
    return marks.order_by("-pk").values_list(
        "pk", "label", "answer__passage", "answer__passage__missing", "answer__author"
    )


@Prepared
def _newest_mark() -> QuerySet[AnswerMark, int]:
    return AnswerMark.objects.order_by("-pk").values_list("pk", flat=True)[:1]


@Prepared
def _marks_after(project: Slot, pk: Slot) -> QuerySet[AnswerMark, Any]:
    # Not a join, which the database would start from all the project's answers.
    ours = Answer.objects.current().filter(pk=OuterRef("answer"), project=project)
    marks = AnswerMark.objects.filter(Exists(ours), pk__gt=pk).order_by("-pk")
    columns = ["pk", "answer__passage__item", "start", "end"]
    return marks.values_list(*columns)[:MARKS_READ_AT_ONCE]


@Prepared
def _texts(ids: Slot) -> QuerySet[Item, tuple[int, str]]:
    return Item.objects.filter(pk__in=ids).values_list("pk", "text")


class _Memory:
    def __init__(self, project_id: int) -> None:
        self._project_id = project_id
        self._lock = threading.Lock()
        self._index = PhraseIndex()
        self._marks: dict[str, deque[int]] = {}
        self._seen = 0

    def marks_for(self, text: str) -> dict[int, str]:
        """The phrases that the text may hold, by the ids of marks that spelt them."""
        with self._lock:
            self._catch_up()
            phrases = self._index.candidates(text)
            return {pk: phrase for phrase in phrases for pk in self._marks[phrase]}

    def _catch_up(self) -> None:
        newest = _newest_mark.first() or 0
        if newest <= self._seen:
            return
        new = _marks_after(self._project_id, self._seen)
        for pk, phrase in sorted(_phrases_of(new)):
            self._seen = pk
            if len(phrase) not in PHRASE_LENGTHS:
                continue
            if phrase not in self._marks:
                self._marks[phrase] = deque(maxlen=MARKS_KEPT_PER_PHRASE)
                self._index.add(phrase)
            self._marks[phrase].append(pk)
        self._seen = max(self._seen, newest - UNSETTLED_IDS)


def _phrases_of(
    rows: Iterable[tuple[int, int, int | None, int | None]],
) -> Iterable[tuple[int, str]]:
    by_item = defaultdict(list)
    for pk, item, start, end in rows:
        by_item[item].append((pk, start, end))
    for ids in batched(by_item, TEXTS_AT_ONCE):
        for item, text in _texts(list(ids)):
            yield from ((pk, text[start:end]) for pk, start, end in by_item[item])


@lru_cache(maxsize=16)
def _memory_of(project_id: int, created_at: datetime) -> _Memory:
    return _Memory(project_id)


def recurring_matcher(
    project: Project, user_id: int | None, text: str, *, apart_from: Container[int]
) -> PhraseMatcher | None:
    """Finds the entities in `text` that are known from other passages.

    They come from final labels in the pool: reserved answers feed no suggestion, nor
    does another person's answer while its passage waits for a second opinion.
    """
    phrase_of = _memory_of(project.pk, project.created_at).marks_for(text)
    votes: dict[str, Counter[int]] = defaultdict(Counter)
    for ids in batched(sorted(phrase_of, reverse=True), CHUNK):
        for pk, label, passage, missing, author in _final_marks(list(ids)):
            if passage not in apart_from and (not missing or author == user_id):
                votes[phrase_of[pk]][label] += 1
    # Of labels that tie, `most_common` gives the first counted: the newest.
    labels = {phrase: tally.most_common(1)[0][0] for phrase, tally in votes.items()}
    return PhraseMatcher(labels) if labels else None
