"""Keeping trained models, and opening them again."""

from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from annotator.models import ModelVersion, Project
from annotator.services.files import delete_folder, local_copy, store_folder
from modeling.learners import load_model
from modeling.types import Model

KEPT_MODELS = 10


def store_model(project: Project, model: Model) -> str:
    """Write a model's files, and return the folder that a version may then publish."""
    folder = f"{project.folder}/models/{uuid4().hex}"
    with TemporaryDirectory(prefix="handful-") as local:
        model.save(Path(local))
        store_folder(Path(local), folder)
    return folder


def open_model(version: ModelVersion) -> Model:
    with local_copy(version.folder) as local:
        return load_model(local)


def prune_models(project: Project) -> None:
    """Delete all but the newest models' files. Their rows and scores stay."""
    kept = project.versions.exclude(folder="").order_by("-number")
    for pk, folder in kept.values_list("pk", "folder")[KEPT_MODELS:]:
        ModelVersion.objects.filter(pk=pk).update(folder="")
        delete_folder(folder)
