"""The jobs behind the table of items: predictions, likeness and near-duplicates."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotator.formats.export import batched
from annotator.models import Passage, Project
from annotator.services import pool_files
from annotator.services.catalogue import Catalogue, Ids, catalogue_of
from annotator.services.errors import Refused
from annotator.services.versions import find_version
from annotator.worker.encoders import local_encoder
from annotator.worker.passages import load_passages
from annotator.worker.runs import Run
from annotator.worker.vectors import load_vectors
from annotator.worker.versions import open_model
from annotator.worker.workspace import contents_of, workspace_of
from modeling.classifiers.lexicon import Lexicon, count_terms
from modeling.duplicates import duplicate_groups
from modeling.encoders.sentences import load_encoder
from modeling.scoring.certainty import certainty_of
from modeling.types import Pool, Vectors

PASSAGES_AT_ONCE = 4096
MOST_SIMILAR = 500


def predict_pool(run: Run) -> None:
    """The workspace holds no reserved passage, so none of those gets a prediction."""
    project = run.project
    version = find_version(project)
    if pool_files.is_current(project, "preview", basis := str(version.pk)):
        return
    progress = run.step("Predicting")
    model, workspace = open_model(version), workspace_of(project)
    same_vectors = version.encoder == workspace.encoder
    pool = workspace.pool if same_vectors else Pool(workspace.pool.passages)
    table = []
    for rows in batched(range(len(workspace.ids)), PASSAGES_AT_ONCE):
        progress(rows[0], len(workspace.ids))
        for row, prediction in zip(rows, model.predict(pool.take(rows)), strict=True):
            labels = [mark.label for mark in prediction.marks] or [pool_files.NO_LABEL]
            sure = certainty_of(prediction)
            table += [(workspace.ids[row], label, sure) for label in labels]
    pool_files.store_table(
        project, "preview", basis, np.array(table, dtype=pool_files.PREDICTIONS)
    )


def find_duplicates(run: Run) -> None:
    project = run.project
    basis = pool_files.duplicates_basis(project)
    if pool_files.is_current(project, "duplicates", basis):
        return
    ids, texts = _texts(project)
    groups = duplicate_groups(texts, run.step("Comparing"))
    rows = np.argsort(groups, kind="stable")[np.count_nonzero(groups < 0) :]
    table = np.empty(len(rows), dtype=pool_files.DUPLICATES)
    table["passage"], table["group"] = ids[rows], ids[groups[rows]]
    pool_files.store_table(project, "duplicates", basis, table)


def find_similar(run: Run) -> dict[str, Any]:
    """The passages most like a text or a passage: by meaning, once they are encoded."""
    project, options = run.project, run.job.options
    text = options["text"]
    if options["passage"]:
        if not (passage := project.passages.filter(pk=options["passage"]).first()):
            raise Refused("That item is not in this project.")
        text = passage.text
    catalogue = catalogue_of(project)
    ids, vectors = _vectors(project, catalogue, contents_of(project))
    by_words = not len(ids)
    if by_words:
        ids, lexicon, words = _words(project, catalogue)
        likeness = (words @ lexicon.weigh(count_terms([text])).T).toarray().ravel()
    elif options["passage"] in ids:
        likeness = vectors @ vectors[ids.searchsorted(options["passage"])]
    else:
        encoder = load_encoder(local_encoder(project.encoder))
        likeness = vectors @ encoder.encode([text])[0]
    return {"passages": _best(ids, likeness), "by_words": by_words}


def _best(ids: Ids, likeness: NDArray[np.floating]) -> list[int]:
    best = np.argsort(-likeness, kind="stable")[:MOST_SIMILAR]
    return ids[best[likeness[best] > 0]].tolist()


def _texts(project: Project) -> tuple[Ids, list[str]]:
    passages = load_passages(Passage.objects.published().filter(project=project))
    return np.fromiter(passages, np.int64), [p.text for p in passages.values()]


# The arguments after the project only tell the cache when its texts have changed.
@lru_cache(maxsize=1)
def _vectors(project: Project, *_: object) -> tuple[Ids, Vectors]:
    ids, vectors = load_vectors(project, project.encoder)
    return ids, vectors.astype(np.float32)


@lru_cache(maxsize=1)
def _words(project: Project, _: Catalogue) -> tuple[Ids, Lexicon, Any]:
    ids, texts = _texts(project)
    counts = count_terms(texts)
    lexicon = Lexicon.fit(counts)
    return ids, lexicon, lexicon.weigh(counts)
