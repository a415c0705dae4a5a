"""Taking an import out again: one that came in, or the rows of one that did not."""

from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotator.formats.export import batched
from annotator.models import Answer, Import, Item, Source, User
from annotator.services.batches import take_turn
from annotator.services.database import let_others_write
from annotator.services.errors import Refused
from annotator.services.events import record_event
from annotator.services.files import delete_folder
from annotator.services.finals import recount, settle_all
from annotator.services.imports import answers_of, file_names, folder_of, state_of
from annotator.services.jobs import request_job
from annotator.services.reserve import top_up_after_undo
from annotator.services.search_indexes import drop_indexes
from annotator.services.undone_texts import remember_texts
from modeling.types import Progress, ignore_progress

DELETED_AT_ONCE = 500  # In one transaction.


def discard_rows(origin: Import) -> None:
    """Remove what an unfinished import wrote, and the labels that only it used."""
    _delete_in_batches(Item.objects.filter(origin=origin))
    _delete_in_batches(answers_of(origin))
    origin.labels.filter(marks=None).delete()
    origin.item_count = origin.passage_count = 0


def _delete_in_batches(
    rows: QuerySet[Any], progress: Progress = ignore_progress
) -> None:
    ids = list(rows.values_list("pk", flat=True))
    for done in range(0, len(ids), DELETED_AT_ONCE):
        progress(done, len(ids))
        if done:
            let_others_write()
        # The filter is applied again, since someone may just have answered.
        with transaction.atomic():
            rows.filter(pk__in=ids[done : done + DELETED_AT_ONCE]).only("pk").delete()


def take_back(origin: Import, *, by: User | None = None) -> None:
    """Undo an import in the worker; drop at once one that never came in."""
    state = state_of(origin)
    if state == "imported":
        record_event(origin.project, by, f"undid the import of {file_names(origin)}")
        request_job(origin.project, "undo-import", subject=origin.pk)
    elif state in ("draft", "failed"):
        discard_rows(origin)
        with transaction.atomic():
            origin.project.jobs.filter(kind="import", subject=origin.pk).delete()
            transaction.on_commit(partial(delete_folder, folder_of(origin)))
            origin.delete()
    elif state == "importing":
        raise Refused("This import is still running. Undo it once it has finished.")


def undo(origin: Import, progress: Progress = ignore_progress) -> None:
    """Remove an import's items and labels, but no item that has been answered since."""
    remember_texts(origin)
    since = (
        Answer.objects.filter(passage__item=OuterRef("pk"), skipped=False)
        .exclude(source=Source.MODEL)
        .exclude(source=Source.IMPORT, created_at=origin.created_at)
    )
    _delete_in_batches(
        Item.objects.filter(origin=origin).exclude(Exists(since)), progress
    )
    on_other_items = answers_of(origin).exclude(passage__origin=origin)
    for ids in batched(
        list(on_other_items.values_list("pk", flat=True)), DELETED_AT_ONCE
    ):
        with transaction.atomic():
            take_turn(origin.project)
            answers = Answer.objects.filter(pk__in=ids)
            passages = list(answers.values_list("passage", flat=True))
            answers.delete()
            settle_all(passages)
        let_others_write()
    with transaction.atomic():
        take_turn(origin.project)
        # A label that the lead has since written about is theirs.
        unused = origin.labels.filter(marks=None, rules=None)
        unused.filter(description="", examples="").delete()
        kept = origin.items.count()
        origin.report["undone"] = {"removed": origin.item_count - kept, "kept": kept}
        origin.item_count, origin.passage_count = kept, origin.passages.count()
        origin.save()
        recount(Import.objects.filter(pk=origin.pk))
        top_up_after_undo(origin.project)
        request_job(origin.project, "round")
    drop_indexes(origin)
    if not kept and origin.files:
        delete_folder(folder_of(origin))
