"""The job that predicts the pool, for the table of items."""

import numpy as np
from django.db.models import F

from annotator.formats.export import batched
from annotator.models import ModelVersion, Passage, Side
from annotator.services import pool_files
from annotator.services.leases import open_passages
from annotator.services.versions import find_version
from annotator.worker.held_out import pool_for
from annotator.worker.passages import load_passages
from annotator.worker.runs import Run
from annotator.worker.versions import open_model
from annotator.worker.workspace import workspace_of
from modeling.scoring.certainty import certainty_of
from modeling.types import Mark, Pool

PASSAGES_AT_ONCE, TAGGED_AT_ONCE = 4096, 64
# A tagger is far slower, so it reads only this much at a time: about a minute's work.
CHARACTERS_TAGGED = 100_000


def predict_pool(run: Run) -> None:
    predict = _tag_some if run.project.task == "spans" else _classify_all
    predict(run, find_version(run.project))


def _classify_all(run: Run, version: ModelVersion) -> None:
    """But for reserved passages, which get no prediction."""
    project = run.project
    if pool_files.is_current(project, "preview", basis := str(version.pk)):
        return
    progress = run.step("Predicting")
    model, workspace = open_model(version), workspace_of(project)
    ids, parts = workspace.whole_pool(), [np.empty(0, pool_files.PREDICTIONS)]
    for done, some in enumerate(batched(ids, PASSAGES_AT_ONCE)):
        progress(done * PASSAGES_AT_ONCE, len(ids))
        predictions = model.predict(pool_for(version, workspace, some))
        rows = []
        for pk, prediction in zip(some, predictions, strict=True):
            labels = [mark.label for mark in prediction.marks] or [pool_files.NO_LABEL]
            sure = certainty_of(prediction)
            rows += [(pk, label, sure) for label in labels]
        parts.append(np.array(rows, dtype=pool_files.PREDICTIONS))
    pool_files.store_table(project, "preview", basis, np.concatenate(parts))


def _tag_some(run: Run, version: ModelVersion) -> None:
    """Read the passages that were asked for, else the first that are unlabelled.

    What an earlier model said of the others stays until they are read again.
    """
    project, model = run.project, open_model(version)
    passages = load_passages(Passage.objects.filter(pk__in=_to_tag(run)))
    progress, table = run.step("Suggesting spans"), []
    for done, ids in enumerate(batched(passages, TAGGED_AT_ONCE)):
        progress(done * TAGGED_AT_ONCE, len(passages))
        predictions = model.predict(Pool([passages[pk] for pk in ids]))
        for pk, prediction in zip(ids, predictions, strict=True):
            marks = prediction.marks or [Mark(pool_files.NO_LABEL, 0, 0)]
            sure = certainty_of(prediction)
            table += [(pk, label, sure, *at, version.pk) for label, *at in marks]
    rows = np.array(table, dtype=pool_files.SPAN_PREDICTIONS)
    if (old := pool_files.latest_table(project, "preview")) is not None:
        rows = np.concatenate([old[~np.isin(old["passage"], list(passages))], rows])
    rows = rows[np.argsort(rows["passage"], kind="stable")]
    pool_files.store_table(project, "preview", str(version.pk), rows)


def _to_tag(run: Run) -> list[int]:
    unlabelled = open_passages(run.project).filter(side=Side.POOL, final=None)
    if asked := run.job.options.get("passages"):
        unlabelled = unlabelled.filter(pk__in=asked)
    rows = unlabelled.order_by("pk").values_list("pk", F("end") - F("start"))
    lengths = dict(rows[: pool_files.MOST_TAGGED])
    ids = [pk for pk in asked or lengths if pk in lengths]
    read = np.cumsum([lengths[pk] for pk in ids])
    return ids[: read.searchsorted(CHARACTERS_TAGGED) + 1]
