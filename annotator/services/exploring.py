"""Finding passages. Each condition gives an array of ids, and a result is in all."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from django.db.models import Exists, OuterRef
from numpy.typing import NDArray

from annotator.models import Answer, AnswerMark, Job, Passage, Project, Source
from annotator.models.items import DISPUTED
from annotator.services.caching import Latest, Same
from annotator.services.catalogue import Catalogue, Ids, catalogue_of, ids_of
from annotator.services.errors import Refused
from annotator.services.finals import counting_answers, labelled_passages
from annotator.services.jobs import ask_worker, request_job
from annotator.services.pool_files import (
    MOST_TAGGED,
    Table,
    stored_duplicates,
    stored_predictions,
)
from annotator.services.versions import find_version
from modeling.search import terms_in


@dataclass(frozen=True)
class Query:
    text: str = ""
    by: str = ""  # "meaning", or else by its words.
    like: int | None = None  # A passage.
    state: str = ""  # A key of STATES.
    label: int | None = None
    person: int | None = None
    column: tuple[str, str] | None = None  # A name and its value.
    predicted: int | None = None
    min_confidence: float | None = None
    max_confidence: float | None = None
    order: str = ""  # "surest", "least_sure", or else as imported.
    duplicates: bool = False

    @property
    def terms(self) -> list[str]:
        """The words that a text must hold. A search by meaning asks for none."""
        by_words = self.like or self.by != "meaning"
        return list(terms_in(self.text)) if by_words else []

    @property
    def is_narrowed(self) -> bool:
        return self != Query(by=self.by)

    @property
    def needs_predictions(self) -> bool:
        bounds = self.min_confidence, self.max_confidence
        return bool(self.order or self.predicted) or bounds != (None, None)


@dataclass(frozen=True)
class Found:
    ids: Ids  # Passages, in the order to show.
    predictions: Table | None
    duplicates: Table | None
    predicting: bool  # Newer predictions are on their way.
    waiting: bool  # For the worker, without which this query finds nothing.
    by_words: bool  # Likeness was asked for, and there are no vectors to give it.


def _labelled(project: Project) -> Ids:
    return ids_of(labelled_passages(project))


def _unlabelled(project: Project) -> Ids:
    return catalogue_of(project).without(_labelled(project))


def _disputed(project: Project) -> Ids:
    return ids_of(project.passages.filter(DISPUTED))


def _skipped(project: Project) -> Ids:
    return ids_of(project.answers.current().filter(skipped=True), "passage")


def _empty(project: Project) -> Ids:
    marks = AnswerMark.objects.filter(answer=OuterRef("final"))
    return ids_of(labelled_passages(project).filter(~Exists(marks)))


def _by_model(project: Project) -> Ids:
    answers = project.answers.current().filter(source=Source.MODEL)
    return _among(ids_of(answers, "passage"), _labelled(project), invert=True)


def _reserved(project: Project) -> Ids:
    return catalogue_of(project).kept_for_scoring


STATES: dict[str, tuple[str, Callable[[Project], Ids]]] = {
    "unlabelled": ("Unlabelled", _unlabelled),
    "labelled": ("Labelled", _labelled),
    "empty": ("Nothing applies", _empty),
    "disputed": ("Disputed", _disputed),
    "skipped": ("Skipped", _skipped),
    "model": ("Labelled by the model", _by_model),
    "reserved": ("Kept for scoring", _reserved),
}


def find_passages(project: Project, query: Query) -> Found:
    catalogue = catalogue_of(project)
    ids, duplicates, waiting, by_words = catalogue.ids, None, False, False
    predictions, predicting = stored_predictions(project)
    if len(ids) and (query.like or (query.by == "meaning" and query.text)):
        reply = ask_worker(project, "similar", text=query.text, passage=query.like)
        ids = _among(np.array(reply["passages"], dtype=np.int64), ids)
        by_words = reply["by_words"]
    if query.needs_predictions:
        waiting = predictions is None and predicting
        chosen = (
            ids[:0] if predictions is None else _chosen(catalogue, predictions, query)
        )
        if ids is catalogue.ids:
            ids = chosen
        else:
            ids = _among(chosen, ids) if query.order else _among(ids, chosen)
    if query.duplicates:
        duplicates, grouping = stored_duplicates(project)
        waiting |= duplicates is None and grouping
        ids = ids[:0] if duplicates is None else _among(duplicates["passage"], ids)
    for allowed in _conditions(project, catalogue, query):
        ids = allowed if ids is catalogue.ids else _among(ids, allowed)
    return Found(ids, predictions, duplicates, predicting, waiting, by_words)


def suggest_more(project: Project, query: Query, *, offset: int = 0) -> Job:
    """Have the tagger read more of what is found, from a place in it and then round."""
    if project.task != "spans":
        raise Refused("In this project the model predicts every item by itself.")
    version = find_version(project)
    unpredicted = replace(
        query, predicted=None, min_confidence=None, max_confidence=None, order=""
    )
    found = find_passages(project, unpredicted)
    ids = np.roll(found.ids, 0 if query.needs_predictions else -offset)
    passed_over = [_labelled(project), _disputed(project), _reserved(project)]
    if (table := found.predictions) is not None:
        passed_over.append(table["passage"][table["version"] == version.pk])
    ids = _among(ids, np.concatenate(passed_over), invert=True)[:MOST_TAGGED]
    if not len(ids):
        raise Refused("The model has read every one of these that is unlabelled.")
    subject = f"{version.pk} from {ids[0]}"
    options = {"passages": ids.tolist()}
    return request_job(project, "preview", subject=subject, options=options)


def _conditions(project: Project, catalogue: Catalogue, query: Query) -> Iterator[Ids]:
    """Each is a part of the catalogue, in its order."""
    yield from map(catalogue.containing, query.terms)
    if query.column:
        yield catalogue.with_value(*query.column)
    if query.state:
        ids = STATES[query.state][1](project)
        is_part = query.state in ("unlabelled", "reserved")
        yield ids if is_part else catalogue.only(ids)
    if query.label:
        labelled = Passage.objects.filter(final__marks__label=query.label)
        yield catalogue.only(ids_of(labelled))
    if query.person:
        # Their skips are of interest only to one who asks for skips.
        skips = query.state == "skipped"
        answers = (
            Answer.objects.current().filter(skipped=True)
            if skips
            else counting_answers()
        )
        theirs = answers.filter(project=project, author=query.person)
        yield catalogue.only(ids_of(theirs, "passage"))


_last_chosen: Latest[Ids] = Latest(owners=1)


def _chosen(catalogue: Catalogue, predictions: Table, query: Query) -> Ids:
    """Kept for the next page, since it may take a sort of the whole pool."""
    terms = query.predicted, query.min_confidence, query.max_confidence, query.order
    return _last_chosen.get(
        None,
        (terms, Same(catalogue), Same(predictions)),
        lambda: _among(_predicted(predictions, query), catalogue.ids),
    )


def _predicted(predictions: Table, query: Query) -> Ids:
    passages, confidence = predictions["passage"], predictions["confidence"]
    if query.predicted:
        wanted = predictions["label"] == query.predicted
    else:
        wanted = _firsts(passages)
    if query.min_confidence is not None:
        wanted &= confidence >= query.min_confidence
    if query.max_confidence is not None:
        wanted &= confidence <= query.max_confidence
    # A passage may have several spans of the label.
    wanted[wanted] = _firsts(passages[wanted])
    if not query.order:
        return passages[wanted]
    # Sorting the pairs as numbers takes a third of the memory of `argsort`.
    pairs = np.empty(wanted.sum(), dtype=[("passage", "<u4"), ("key", "<f4")])
    pairs["passage"], pairs["key"] = passages[wanted], confidence[wanted]
    if query.order == "surest":  # A positive float's bits are in its own order.
        np.invert(bits := pairs["key"].view("<u4"), out=bits)
    pairs.view("<u8").sort()
    return pairs["passage"]


def _firsts(ids: Ids) -> NDArray[np.bool_]:
    """Where each run of one id begins."""
    return np.append(True, ids[1:] != ids[:-1])[: len(ids)]


def _among(ids: Ids, allowed: Ids, *, invert: bool = False) -> Ids:
    """Keeps the order of `ids`. `np.isin` would make several copies of each array."""
    listed = np.zeros(1 + max(ids.max(initial=0), allowed.max(initial=0)), dtype=bool)
    listed[allowed] = True
    return ids[listed[ids] != invert]
