"""Keeping trained models, and opening them again."""

from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from annotator.models import ModelVersion, Project
from annotator.services.files import delete_folder, local_copy, store_folder
from annotator.services.versions import kept_versions
from annotator.worker.encoders import local_encoder
from modeling.learners import load_model
from modeling.types import Model, Pool, Prediction

KEPT_MODELS = 10


def store_model(project: Project, model: Model) -> str:
    """Write a model's files, and return the folder that a version may then publish."""
    folder = f"{project.folder}/models/{uuid4().hex}"
    with TemporaryDirectory(prefix="handful-") as local:
        model.save(Path(local))
        store_folder(Path(local), folder)
    return folder


def open_model(version: ModelVersion) -> Model:
    return _open_model(version.folder, version.encoder)


@lru_cache(maxsize=4)
def _open_model(folder: str, encoder: str) -> Model:
    with local_copy(folder) as local:
        return load_model(local, encoder=local_encoder(encoder))


def pinned_model(project: Project) -> Model | None:
    """The model that the lead has rolled back to, ready for the project's pool."""
    if not (version := project.versions.filter(pinned=True).first()):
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
