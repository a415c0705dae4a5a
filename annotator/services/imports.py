"""Bringing files into a project, all or nothing."""

import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import PurePath
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, BinaryIO, cast
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery

from annotator.formats import limits
from annotator.formats.options import ReadOptions
from annotator.models import Answer, Import, Passage, Project, Source, User
from annotator.services import reserve
from annotator.services.batches import take_turn
from annotator.services.errors import Refused
from annotator.services.events import counted, listed, record_event
from annotator.services.finals import counting_answers, recount
from annotator.services.jobs import request_job
from annotator.services.leases import work_remains
from annotator.services.search_indexes import index_if_large
from annotator.services.seats import all_seats
from annotator.services.sharing import share_import


def receive_files(
    project: Project,
    files: Sequence["File[bytes]"],
    *,
    author: User | None,
    options: ReadOptions | None = None,
    labels_are_random: bool = False,
    is_test_set: bool = False,
) -> Import:
    """Keep the files for an "import" job, whose subject is the returned row's id."""
    for file in files:
        if file.size > limits.MAX_FILE_BYTES:
            limit = limits.in_words(limits.MAX_FILE_BYTES)
            raise Refused(f"{file.name} is larger than {limit}. Import it in parts.")
    names = [PurePath(file.name or "upload").name for file in files]
    if any(name.lower().endswith(".ann") for name in names):  # They need their texts.
        with bundled("brat files", list(zip(names, files, strict=True))) as bundle:
            stored = _store(project, [bundle], [str(bundle.name)])
    else:
        stored = _store(project, files, names)
    return project.imports.create(
        author=author,
        files=stored,
        options=asdict(options or ReadOptions()),
        labels_are_random=labels_are_random,
        is_test_set=is_test_set,
    )


def _store(
    project: Project, files: Sequence["File[bytes]"], names: list[str]
) -> list[dict[str, str]]:
    folder = f"{project.folder}/imports/{uuid4().hex}"
    return [
        {
            "name": name.encode(errors="replace").decode(),
            "path": default_storage.save(f"{folder}/{number}", file),
        }
        for number, (name, file) in enumerate(zip(names, files, strict=True))
    ]


@contextmanager
def bundled(
    name: str, members: Iterable[tuple[str, "IO[bytes] | File[bytes]"]]
) -> Iterator["File[bytes]"]:
    """A folder's files as one zip, each under its path within the folder."""
    with TemporaryFile() as bundle:
        with zipfile.ZipFile(bundle, "w") as archive:
            for path, file in members:
                safe_path = path.encode(errors="replace").decode()
                with archive.open(safe_path, "w", force_zip64=True) as member:
                    copyfileobj(file, member)
                if bundle.tell() > limits.MAX_FILE_BYTES:
                    limit = limits.in_words(limits.MAX_FILE_BYTES)
                    raise Refused(f"{name} holds over {limit}. Import it in parts.")
        yield File(bundle, name=name)


@contextmanager
def opened(stored: dict[str, str]) -> Iterator[BinaryIO]:
    with default_storage.open(stored["path"]) as file:
        yield cast(BinaryIO, file.file)


def folder_of(origin: Import) -> str:
    return origin.files[0]["path"].rpartition("/")[0]


def left_out_path(origin: Import) -> str:
    """The CSV file of every row that was left out."""
    return f"{folder_of(origin)}/left-out.csv"


def left_out_file(origin: Import) -> "File[bytes]":
    if not default_storage.exists(left_out_path(origin)):
        raise Refused("This import has no list of rows that were left out.")
    return default_storage.open(left_out_path(origin))


def state_of(origin: Import) -> str:
    jobs = origin.project.jobs.filter(subject=origin.pk, finished_at=None)
    if jobs.filter(kind="undo-import").exists():
        return "undoing"
    if "undone" in origin.report:
        return "undone"
    if origin.published:
        return "imported"
    if jobs.filter(kind="import").exists():
        return "importing"
    return "failed" if origin.job else "draft"


def start_import(
    origin: Import,
    options: ReadOptions | None = None,
    *,
    labels_are_random: bool | None = None,
    is_test_set: bool | None = None,
) -> None:
    if state_of(origin) not in ("draft", "failed"):
        return  # A second click.
    if options is not None:
        origin.options = asdict(options)
    if labels_are_random is not None:
        origin.labels_are_random = labels_are_random
    if is_test_set is not None:
        origin.is_test_set = is_test_set
    with transaction.atomic():
        origin.save(update_fields=["options", "labels_are_random", "is_test_set"])
        request_job(origin.project, "import", subject=origin.pk)


@transaction.atomic
def publish(origin: Import) -> None:
    """Show all of an import's rows at once, and let them join the loop."""
    project = origin.project
    take_turn(project)
    origin.published = True
    if origin.report.get("already_here"):
        origin.report["newly_labelled"] = _accept_added_answers(origin)
    origin.save()
    if not project.imports.filter(published=True).exclude(pk=origin.pk).exists():
        # A pool that comes wholly labelled has nothing that its labels could miss.
        origin.labels_are_random |= not work_remains(project)
        origin.save()
    recount(project.imports.filter(published=True))
    reserve.settle_sides(origin)
    share_import(origin)
    items = counted(origin.item_count, "item")
    record_event(project, origin.author, f"imported {items} from {file_names(origin)}")
    request_job(project, "round")
    request_job(project, "encode")
    index_if_large(origin)


def file_names(origin: Import) -> str:
    return listed([stored["name"] for stored in origin.files])


def answers_of(origin: Import) -> QuerySet[Answer]:
    return Answer.objects.filter(
        project=origin.project_id,
        author=None,
        source=Source.IMPORT,
        created_at=origin.created_at,
    )


def _accept_added_answers(origin: Import) -> int:
    """Let its labels for items already here count, unless someone was first."""
    additions = answers_of(origin).filter(superseded_at=origin.created_at)
    given = counting_answers().filter(passage=OuterRef("passage"))
    additions.filter(Exists(given)).delete()
    passages = Passage.objects.filter(pk__in=additions.values("passage"))
    count = passages.values("item").distinct().count()
    all_seats().filter(passage__in=passages).delete()
    addition = Answer.objects.filter(
        passage=OuterRef("pk"), superseded_at=origin.created_at
    )
    passages.update(final=Subquery(addition.values("pk")[:1]), missing=0)
    additions.update(superseded_at=None)
    return count
