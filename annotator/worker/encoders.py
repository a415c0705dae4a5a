"""A tuned or pretrained encoder is named by its folder in the storage."""

import logging
from pathlib import Path, PurePosixPath

from django.db import transaction

from annotator.models import Project
from annotator.services.encoders import give_up_encoder, is_stored, pretraining_behind
from annotator.services.files import delete_subfolders, listing
from annotator.services.mirrors import forget_mirror, path_of
from annotator.services.outages import Passing
from annotator.services.pretraining import latest_pretraining, pretrain_again
from annotator.services.versions import kept_versions
from annotator.worker.checksums import is_whole, store_with_checksum
from modeling.errors import EncoderUnavailable

logger = logging.getLogger(__name__)

_found_whole: dict[str, frozenset[tuple[Path, int]]] = {}


def local_encoder(name: str) -> str:
    """The name under which `modeling` can open an encoder."""
    if not is_stored(name):
        return name
    if folder := _whole_folder(name):
        return str(folder)
    forget_mirror(name)  # It may be only this machine's copy that is damaged.
    if folder := _whole_folder(name):
        return str(folder)
    project_folder = str(PurePosixPath(name).parents[1])
    if not any(listing(project_folder)):  # Say, an unmounted share.
        raise Passing("The worker cannot find any of this project's files.")
    _set_aside(name)
    raise EncoderUnavailable(
        "The files of this project's own language model are damaged or missing, so "
        "it is set aside. Try again shortly."
    )


def _whole_folder(name: str) -> Path | None:
    """It may be a gigabyte, so it is read again only once its files have changed."""
    try:
        folder = path_of(name)
        files = frozenset((p, p.stat().st_mtime_ns) for p in folder.rglob("*"))
    except FileNotFoundError:
        return None
    if _found_whole.get(name) != files:
        if not is_whole(folder, name, settings="config.json"):
            return None
        _found_whole[name] = files
    return folder


@transaction.atomic
def _set_aside(name: str) -> None:
    """With its models. Tuning and pretraining then begin again by themselves."""
    logger.warning("The files of an encoder are damaged or missing: %s", name)
    for project in Project.objects.filter(pk=name.split("/")[1]):
        give_up_encoder(project, name, "is damaged")
        project.versions.filter(encoder=name).update(
            folder="", pinned=False, inputs_digest=""
        )
        if pretraining := pretraining_behind(project, name):
            if pretraining == latest_pretraining(project):
                pretrain_again(pretraining)
            else:
                pretraining.delete()


def store_encoder(project: Project, local: Path) -> str:
    return store_with_checksum(local, f"{project.folder}/encoders")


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
