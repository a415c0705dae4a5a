"""Finding the passages that are most like a text: by meaning, or else by words."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotator.models import Passage, Project
from annotator.services.catalogue import Catalogue, Ids, catalogue_of
from annotator.services.errors import Refused
from annotator.services.jobs import request_job
from annotator.worker.encoders import local_encoder
from annotator.worker.exploring import load_texts
from annotator.worker.passages import load_passages
from annotator.worker.runs import Run
from annotator.worker.vectors import StoredVectors, save_shard
from modeling.classifiers.lexicon import Lexicon, count_terms
from modeling.encoders.catalog import sentence_encoder_beside
from modeling.encoders.sentences import load_encoder
from modeling.learners import needs_vectors
from modeling.types import Vectors

MOST_SIMILAR = 500
ENCODED_A_TURN = 4096


def find_similar(run: Run) -> dict[str, Any]:
    project, options = run.project, run.job.options
    text = options["text"]
    if options["passage"]:
        if not (passage := project.passages.filter(pk=options["passage"]).first()):
            raise Refused("That item is not in this project.")
        text = passage.text
    catalogue, name = catalogue_of(project), _encoder_of(project)
    shards = project.shards.filter(encoder=name).values_list("path", flat=True)
    ids, vectors = _vectors(project, name, frozenset(shards))
    by_words = not len(ids)
    if name and not needs_vectors(project.task) and len(_unread(catalogue, ids)):
        request_job(project, "meanings")
        by_words = True
    if by_words:
        ids, lexicon, words = _words(project, catalogue)
        likeness = (words @ lexicon.weigh(count_terms([text])).T).toarray().ravel()
    elif options["passage"] in ids:
        likeness = vectors @ vectors[ids.searchsorted(options["passage"])]
    else:
        likeness = vectors @ load_encoder(local_encoder(name)).encode([text])[0]
    return {"passages": _best(ids, likeness), "by_words": by_words}


def encode_meanings(run: Run) -> None:
    """A tagger needs no vector for a passage, so they are made once someone searches.

    Each job does a turn's worth and asks for the next, so that others get in between.
    """
    project, name = run.project, _encoder_of(run.project)
    unread = _unread(catalogue_of(project), StoredVectors(project, name).ids)
    ids = unread[:ENCODED_A_TURN].tolist()
    if name and (passages := load_passages(Passage.objects.filter(pk__in=ids))):
        progress = run.step(f"Encoding, with {len(unread):,} passages to go")
        texts = [passage.text for passage in passages.values()]
        vectors = load_encoder(name).encode(texts, progress)
        save_shard(project, name, list(passages), vectors)
        if len(unread) > ENCODED_A_TURN:
            request_job(project, "meanings")


def _encoder_of(project: Project) -> str:
    if needs_vectors(project.task) or not project.encoder:
        return project.encoder
    return sentence_encoder_beside(project.wanted_encoder, project.language)


def _unread(catalogue: Catalogue, encoded: Ids) -> Ids:
    return np.setdiff1d(catalogue.ids, encoded, assume_unique=True)


def _best(ids: Ids, likeness: NDArray[np.floating]) -> list[int]:
    best = np.argsort(-likeness, kind="stable")[:MOST_SIMILAR]
    return ids[best[likeness[best] > 0]].tolist()


# The last argument of each only tells the cache when the texts have changed.
@lru_cache(maxsize=1)
def _vectors(project: Project, encoder: str, _: object) -> tuple[Ids, Vectors]:
    stored = StoredVectors(project, encoder)
    if (vectors := stored.of(stored.ids)) is None:
        raise Refused("The texts are being read again. Try again shortly.")
    return stored.ids, vectors


@lru_cache(maxsize=1)
def _words(project: Project, _: Catalogue) -> tuple[Ids, Lexicon, Any]:
    ids, texts = load_texts(project)
    counts = count_terms(texts)
    lexicon = Lexicon.fit(counts)
    return ids, lexicon, lexicon.weigh(counts)
