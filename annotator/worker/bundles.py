"""A model to take away: its files, its encoder and its card, in one folder."""

from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from uuid import uuid4
from zipfile import ZipFile

from django.core.files import File
from django.core.files.storage import default_storage

from annotator.models import ModelVersion
from annotator.services.labels import offered_names
from annotator.services.model_cards import model_card
from annotator.services.versions import find_version
from annotator.worker.encoders import local_encoder
from annotator.worker.runs import Run
from annotator.worker.versions import checked_files
from modeling.portable import bundle


def write_bundle(version: ModelVersion, target: Path) -> None:
    with checked_files(version) as stored:
        bundle(
            stored,
            target,
            encoder=local_encoder(version.encoder),
            label_names=version.with_merged(offered_names(version.project)),
        )
    (target / "README.md").write_text(model_card(version), encoding="utf-8")


def pack(run: Run) -> str:
    """Return where in the storage the zip lies."""
    version = find_version(run.project, run.job.options["number"])
    with TemporaryDirectory(prefix="handful-") as local, TemporaryFile() as packed:
        write_bundle(version, Path(local, f"model-{version.number}"))
        with ZipFile(packed, "w") as archive:  # Weights do not compress.
            for path in sorted(Path(local).rglob("*")):
                archive.write(path, path.relative_to(local))
        name = f"{run.project.folder}/downloads/{uuid4().hex}.zip"
        return default_storage.save(name, File(packed))
