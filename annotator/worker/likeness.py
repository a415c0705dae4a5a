"""Finding the passages that are most like a text: by meaning, or else by words."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array

from annotator.models import Project
from annotator.services.caching import Latest, Same
from annotator.services.catalogue import Catalogue, Ids, catalogue_of
from annotator.services.errors import Refused
from annotator.services.jobs import request_job
from annotator.worker.encoders import local_encoder
from annotator.worker.passages import passages_with
from annotator.worker.runs import Run
from annotator.worker.vectors import StoredVectors, save_shard
from annotator.worker.working_sample import LARGEST_WHOLE_POOL
from modeling.classifiers.lexicon import Lexicon, count_terms, terms_of
from modeling.encoders.catalog import sentence_encoder_beside
from modeling.encoders.sentences import load_encoder
from modeling.learners import needs_vectors
from modeling.search import fold
from modeling.types import Vectors

MOST_SIMILAR = 500
ENCODED_A_TURN = 4096
# A search by words compares only so many of a very large pool.
SHORTLIST, TERMS_LOOKED_UP = 20_000, 16

Weighed = tuple[Ids, Lexicon, csr_array]

_vectors: Latest[StoredVectors] = Latest(owners=1)
_words: Latest[Weighed] = Latest(owners=1)


def find_similar(run: Run) -> dict[str, Any]:
    project, options = run.project, run.job.options
    text = options["text"]
    if options["passage"]:
        if not (passage := project.passages.filter(pk=options["passage"]).first()):
            raise Refused("That item is not in this project.")
        text = passage.text
    catalogue, name = catalogue_of(project), _encoder_of(project)
    stored = _stored_vectors(project, name)
    by_words = not len(stored.ids)
    if name and not needs_vectors(project.task) and len(_unread(catalogue, stored.ids)):
        request_job(project, "meanings")
        by_words = True
    if by_words:
        best = _best_by_words(catalogue, text)
    else:
        vectors = stored.of([options["passage"]]) if options["passage"] else None
        if vectors is None:
            vectors = load_encoder(local_encoder(name)).encode([text])
        best = _best_by_meaning(stored, vectors[0])
    return {"passages": best, "by_words": by_words}


def encode_meanings(run: Run) -> None:
    """A tagger needs no vector for a passage, so they are made once someone searches.

    Each job does a turn's worth and asks for the next, so that others get in between.
    """
    project, name = run.project, _encoder_of(run.project)
    unread = _unread(catalogue_of(project), StoredVectors(project, name).ids)
    ids = unread[:ENCODED_A_TURN].tolist()
    if name and (passages := passages_with(ids)):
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


def _stored_vectors(project: Project, encoder: str) -> StoredVectors:
    paths = set(project.shards.filter(encoder=encoder).values_list("path", flat=True))
    return _vectors.get(None, paths, lambda: StoredVectors(project, encoder))


def _best_by_meaning(stored: StoredVectors, vector: Vectors) -> list[int]:
    # torch widens 16-bit numbers several times as fast as numpy does.
    likeness = stored.measure(
        lambda some: torch.from_numpy(some).float().numpy() @ vector
    )
    if likeness is None:
        raise Refused("The texts are being read again. Try again shortly.")
    return _best(stored.ids, likeness)


def _best_by_words(catalogue: Catalogue, text: str) -> list[int]:
    if len(catalogue.ids) > LARGEST_WHOLE_POOL:
        ids, lexicon, words = _weigh(_sharing_rare_words(catalogue, text))
    else:
        ids, lexicon, words = _words.get(
            None, Same(catalogue), lambda: _weigh(catalogue.ids)
        )
    return _best(ids, (words @ lexicon.weigh(count_terms([text])).T).toarray().ravel())


def _sharing_rare_words(catalogue: Catalogue, text: str) -> Ids:
    terms = dict.fromkeys(term.rstrip("-") for term in terms_of(text))
    longest = sorted(filter(fold, terms), key=len, reverse=True)[:TERMS_LOOKED_UP]
    found = sorted(
        (catalogue.containing(t)[:SHORTLIST].copy() for t in longest), key=len
    )
    return np.unique(np.concatenate([catalogue.ids[:0], *found])[:SHORTLIST])


def _weigh(ids: Ids) -> Weighed:
    passages = passages_with(ids.tolist())
    counts = count_terms([passage.text for passage in passages.values()])
    lexicon = Lexicon.fit(counts)
    return np.fromiter(passages, np.int64), lexicon, lexicon.weigh(counts)
