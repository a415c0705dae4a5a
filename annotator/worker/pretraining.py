"""The slow job that pretrains an encoder, a slice at a time."""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.db.models.functions import Substr
from django.utils import timezone

from annotator.models import Pretraining
from annotator.services.errors import Refused
from annotator.services.files import (
    copy_folder,
    delete_folder,
    delete_subfolders,
)
from annotator.services.pretraining import items_to_read
from annotator.worker.checksums import is_whole, store_with_checksum
from annotator.worker.encoders import prune_pretrained
from annotator.worker.experiments import hand_over, others_are_waiting, record
from annotator.worker.runs import Run
from modeling.encoders.catalog import default_encoder
from modeling.pretraining.corpus import Corpus, TooLittleText
from modeling.pretraining.training import STATE, Pretrainer

# Seconds. A slice ends in a checkpoint, which may be a gigabyte.
SHORTEST_SLICE, LONGEST_SLICE = 45, 120
MOST_ITEMS = 300_000
CHARACTERS_AN_ITEM = 500_000


def pretrain(run: Run) -> None:
    unfinished = run.project.pretrainings.filter(finished_at=None, cancelled=False)
    if not (work := unfinished.filter(pk=run.job.subject).first()):
        return
    run.step("Reading the texts")
    corpus = _read_corpus(work)
    with TemporaryDirectory(prefix="handful-") as local:
        run.step("Loading the language model")
        if work.checkpoint and _fetch(work.checkpoint, kept := Path(local, "kept")):
            trainer = Pretrainer.resume(kept, corpus)
        else:
            trainer = _begin(run, work, corpus, Path(local, "new"))
        while True:
            done = _train_a_slice(run, work, trainer)
            if trainer.is_done:
                break
            _keep(run, work, "checkpoint", trainer.save_checkpoint, **done)
            _drop_checkpoints(work)
            if others_are_waiting(run):
                hand_over(run)
                return
        done["after"] = trainer.measure(run.step("Measuring"))._asdict()
        done |= {"checkpoint": "", "finished_at": timezone.now()}
        _keep(run, work, "encoder", trainer.save_encoder, **done)
    _drop_checkpoints(work)
    prune_pretrained(run.project)


def _read_corpus(work: Pretraining) -> Corpus:
    items = items_to_read(work.project).filter(pk__lte=work.last_item)
    texts = items.order_by("draw", "pk").values_list(
        Substr("text", 1, CHARACTERS_AN_ITEM), flat=True
    )
    try:
        return Corpus.of(texts[:MOST_ITEMS].iterator(200))
    except TooLittleText as error:
        raise Refused(str(error)) from None


def _fetch(checkpoint: str, local: Path) -> bool:
    """False if it is damaged or missing."""
    try:
        copy_folder(checkpoint, local)
    except FileNotFoundError:
        return False
    return is_whole(local, checkpoint, settings=STATE)


def _begin(run: Run, work: Pretraining, corpus: Corpus, local: Path) -> Pretrainer:
    project = run.project
    sample = list(corpus.training_texts())
    original = work.original or default_encoder(project.task, sample, project.language)
    trainer = Pretrainer.begin(
        corpus,
        None if work.from_scratch else original,
        local,
        next_sentence=work.next_sentence,
        steps=work.steps,
    )
    record(
        run,
        work,
        original=original,
        steps=trainer.plan.steps,
        steps_done=0,
        seconds=0,
        has_new_head=trainer.has_new_head,
        before=trainer.measure(run.step("Measuring where it starts"))._asdict(),
    )
    return trainer


def _train_a_slice(run: Run, work: Pretraining, trainer: Pretrainer) -> dict[str, Any]:
    progress, started = run.step("Learning the texts"), time.monotonic()
    while True:
        trainer.take_step()
        progress(trainer.step, trainer.plan.steps)
        seconds = time.monotonic() - started
        is_wanted = seconds >= SHORTEST_SLICE and others_are_waiting(run)
        if trainer.is_done or is_wanted or seconds >= LONGEST_SLICE:
            return {"steps_done": trainer.step, "seconds": work.seconds + seconds}


def _keep(
    run: Run, work: Pretraining, field: str, save: Callable[[Path], None], **fields: Any
) -> None:
    """Store a folder whole, and only then name it in the row."""
    parent = f"{run.project.folder}/pretrained-{field}s"
    with TemporaryDirectory(prefix="handful-") as local:
        save(Path(local))
        folder = store_with_checksum(Path(local), parent)
    try:
        record(run, work, **{field: folder}, **fields)
    except BaseException:
        delete_folder(folder)
        raise


def _drop_checkpoints(work: Pretraining) -> None:
    """All but the current one. A killed worker may have left half of another."""
    checkpoints = f"{work.project.folder}/pretrained-checkpoints"
    delete_subfolders(checkpoints, keeping={work.checkpoint})
