"""A tuned or pretrained encoder is named by its folder in the storage."""

from pathlib import Path
from uuid import uuid4

from annotator.models import Project
from annotator.services.encoders import is_stored
from annotator.services.files import delete_subfolders, store_folder
from annotator.services.mirrors import path_of
from annotator.services.versions import kept_versions


def local_encoder(name: str) -> str:
    """The name under which `modeling` can open an encoder."""
    return str(path_of(name)) if is_stored(name) else name


def store_encoder(project: Project, local: Path) -> str:
    store_folder(local, name := f"{project.folder}/encoders/{uuid4().hex}")
    return name


def prune_encoders(project: Project) -> None:
    delete_subfolders(f"{project.folder}/encoders", keeping=_in_use(project))


def prune_pretrained(project: Project) -> None:
    """The newest stays, since the lead may yet choose it."""
    finished = project.pretrainings.exclude(encoder="")
    newest = finished.order_by("-pk").values_list("encoder", flat=True)[:1]
    needed = _in_use(project) | set(newest)
    finished.exclude(encoder__in=needed).delete()
    delete_subfolders(f"{project.folder}/pretrained-encoders", keeping=needed)


def _in_use(project: Project) -> set[str]:
    project.refresh_from_db()
    kept = kept_versions(project).values_list("encoder", flat=True)
    return {project.encoder, project.wanted_encoder, project.tuned_encoder, *kept}
