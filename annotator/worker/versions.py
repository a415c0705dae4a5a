"""Keeping trained models, and opening them again."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import transaction
from django.db.models import Max

from annotator.models import ModelVersion, Project
from annotator.services.curves import place_on_curve
from annotator.services.errors import Refused
from annotator.services.files import delete_folder, local_copy
from annotator.services.jobs import request_job
from annotator.services.methods import predicts_slowly
from annotator.services.outages import Passing
from annotator.services.versions import kept_versions
from annotator.worker.checksums import is_whole, store_with_checksum
from annotator.worker.encoders import local_encoder
from modeling.learners import load_model
from modeling.model_files import MANIFEST
from modeling.types import Model, Pool, Prediction

logger = logging.getLogger(__name__)

KEPT_MODELS = 10


class DamagedModel(Refused, Passing):
    """It is out of use by the time that this is raised."""


def store_model(project: Project, model: Model) -> str:
    """Write a model's files, and return the folder that a version may then publish."""
    with TemporaryDirectory(prefix="handful-") as local:
        model.save(Path(local))
        return store_with_checksum(Path(local), f"{project.folder}/models")


def add_version(version: ModelVersion) -> None:
    """Call in a transaction. The project's row orders a round and a slow job."""
    project = Project.objects.select_for_update(no_key=True).get(pk=version.project_id)
    last = project.versions.aggregate(last=Max("number", default=0))["last"]
    version.number = last + 1
    place_on_curve(version)
    version.save()


def open_model(version: ModelVersion) -> Model:
    return _open_model(version, version.folder)


@lru_cache(maxsize=4)
def _open_model(version: ModelVersion, _: str) -> Model:
    with checked_files(version) as local:
        return load_model(local, encoder=local_encoder(version.encoder))


@contextmanager
def checked_files(version: ModelVersion) -> Iterator[Path]:
    with ExitStack() as stack:
        try:
            local = stack.enter_context(local_copy(version.folder))
        except FileNotFoundError:
            raise _set_aside(version) from None
        if not is_whole(local, version.folder, settings=MANIFEST):
            raise _set_aside(version)
        yield local


@transaction.atomic
def _set_aside(version: ModelVersion) -> DamagedModel:
    """The model before it serves, until a round has trained this one's successor."""
    project = version.project
    what = f"The files of model {version.number} are damaged or missing"
    row = project.versions.filter(pk=version.pk, folder=version.folder)
    if row.update(folder="", pinned=False, inputs_digest=""):
        logger.warning("%s: %s", what, version.folder)
        request_job(project, "round")
    return DamagedModel(f"{what}, so it is set aside. Try again shortly.")


def pinned_model(project: Project) -> Model | None:
    """The model that the lead has rolled back to, ready for the project's pool."""
    version = project.versions.filter(pinned=True).first()
    if not version or predicts_slowly(version):  # It would hold up the round.
        return None
    model = open_model(version)
    return model if version.encoder == project.encoder else _EncodingForItself(model)


class _EncodingForItself:
    """The pool's vectors come from another encoder than this model's."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def save(self, folder: Path) -> None:
        self._model.save(folder)

    def predict(self, pool: Pool) -> list[Prediction]:
        return self._model.predict(Pool(pool.passages))


def prune_models(project: Project) -> None:
    """Delete all but the newest models' files. Their rows and scores stay."""
    kept = kept_versions(project).filter(pinned=False, on_curve=False)
    for pk, folder in kept.values_list("pk", "folder")[KEPT_MODELS:]:
        ModelVersion.objects.filter(pk=pk).update(folder="")
        delete_folder(folder)
