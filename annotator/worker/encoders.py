"""A fine-tuned encoder is named by its folder in the storage, wherever that is."""

from pathlib import Path
from uuid import uuid4

from django.core.files.storage import default_storage

from annotator.models import Project
from annotator.services.encoders import is_tuned
from annotator.services.files import delete_folder, store_folder
from annotator.services.versions import kept_versions


def local_encoder(name: str) -> str:
    """The name under which `modeling` can open an encoder."""
    return default_storage.path(name) if is_tuned(name) else name


def store_encoder(project: Project, local: Path) -> str:
    store_folder(local, name := f"{project.folder}/encoders/{uuid4().hex}")
    return name


def prune_encoders(project: Project) -> None:
    project.refresh_from_db()
    needed = {project.encoder, project.tuned_encoder}
    needed.update(kept_versions(project).values_list("encoder", flat=True))
    if default_storage.exists(folder := f"{project.folder}/encoders"):
        for subfolder in default_storage.listdir(folder)[0]:
            if f"{folder}/{subfolder}" not in needed:
                delete_folder(f"{folder}/{subfolder}")
