"""The job that groups near-duplicates, for the table of items."""

import numpy as np

from annotator.services import pool_files
from annotator.services.catalogue import catalogue_of
from annotator.worker.passages import passages_with
from annotator.worker.runs import Run
from modeling.duplicates import HASHES, groups_of, signatures_of

PASSAGES_AT_ONCE = 4096


def find_duplicates(run: Run) -> None:
    project = run.project
    basis = pool_files.duplicates_basis(project)
    if pool_files.is_current(project, "duplicates", basis):
        return
    ids, progress = catalogue_of(project).ids, run.step("Comparing")
    signatures = np.empty((len(ids), HASHES), dtype=np.uint32)
    for at in range(0, len(ids), PASSAGES_AT_ONCE):
        progress(at, len(ids))
        some = slice(at, at + PASSAGES_AT_ONCE)
        texts = [each.text for each in passages_with(ids[some].tolist()).values()]
        if len(texts) < len(ids[some]):
            return  # An import is being undone. Whoever looks next asks again.
        signatures[some] = signatures_of(texts)
    groups = groups_of(signatures)
    rows = np.argsort(groups, kind="stable")[np.count_nonzero(groups < 0) :]
    table = np.empty(len(rows), dtype=pool_files.DUPLICATES)
    table["passage"], table["group"] = ids[rows], ids[groups[rows]]
    pool_files.store_table(project, "duplicates", basis, table)
