"""Exports that need the model, or that have notes to show before the download."""

from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import Any
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage

from annotator.models import Job, Project
from annotator.services import export_records as records
from annotator.services.database import snapshot
from annotator.services.export_anonymising import Anonymiser
from annotator.services.export_options import Anonymising, ExportOptions
from annotator.services.export_predictions import Passages, Predict, with_predictions
from annotator.services.exports import Download
from annotator.services.versions import current_version
from annotator.worker.runs import Run
from modeling.types import Pool, Prediction, Progress

KEPT_FILES = 10


def download_of(
    project: Project, options: ExportOptions, progress: Progress
) -> Download:
    seeks_names = options.anonymising and project.task == "spans"
    predict = predictor(project) if options.predictions or seeks_names else None
    return Download(project, options, predict=predict, progress=progress)


def predictor(project: Project) -> Predict | None:
    """The model in use, reading stored vectors wherever there are some."""
    if not (version := current_version(project)):
        return None
    # Most exports need no model, and so need not wait for torch to load.
    from annotator.worker.vectors import StoredVectors
    from annotator.worker.versions import open_model

    model = open_model(version)
    vectors = StoredVectors(project, version.encoder)

    def predict(passages: Passages) -> dict[int, Prediction]:
        stored = vectors.of(list(passages))
        found = model.predict(Pool(list(passages.values()), stored))
        return dict(zip(passages, found, strict=True))

    return predict


def export_file(run: Run) -> dict[str, Any]:
    project = run.project
    options = ExportOptions.from_json(run.job.options)
    download = download_of(project, options, run.step("Writing"))
    with TemporaryFile() as file:
        file.writelines(download.chunks())
        size = file.tell()
        path = default_storage.save(
            f"{project.folder}/exports/{uuid4().hex}", File(file)
        )
    earlier = project.jobs.filter(kind="export", state=Job.State.DONE).order_by("-pk")
    for old in earlier.values_list("result__path", flat=True)[KEPT_FILES - 1 :]:
        default_storage.delete(old)
    return {
        "path": path,
        "name": download.name,
        "size": size,
        "count": download.count,
        "notes": download.notes,
    }


def review_hiding(run: Run) -> dict[str, Any]:
    project = run.project
    options = ExportOptions.from_json(run.job.options)
    run.step("Measuring recall")
    predict = predictor(project) if project.task == "spans" else None
    with snapshot():
        anonymiser = Anonymiser(project, options.anonymising or Anonymising())
        items = records.selected_items(project, options)
        anonymiser.require_model(items, predict)
        recall = anonymiser.measure(predict)
        unread = items.filter(pk__in=project.passages.filter(final=None).values("item"))
        total, doubts = unread.count(), []
        if predict and anonymiser.labels:
            progress = run.step("Reading what nobody has read")
            entries = records.final_entries(project, unread)
            guessed = with_predictions(project, entries, predict, fill=False)
            doubts = anonymiser.doubts(_counted(guessed, total, progress))
        return {
            "claim": anonymiser.claim(recall),
            "recall": recall and recall._asdict(),
            "total": items.count(),
            "unread_items": total,
            "doubts": doubts,
        }


def _counted(
    entries: Iterable[records.Entry], total: int, progress: Progress
) -> Iterator[records.Entry]:
    for done, entry in enumerate(entries):
        progress(done, total)
        yield entry
