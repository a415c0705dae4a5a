"""A project's own encoder, or a checkpoint of one, whose files have changed."""

import shutil
from pathlib import Path

import pytest
from django.core.files.storage import default_storage

from annotator.models import Project
from annotator.services.errors import Refused
from annotator.services.mirrors import path_of
from annotator.services.outages import Passing
from annotator.services.pretraining import (
    other_encoder,
    start_pretraining,
    switch_encoder,
)
from annotator.services.versions import current_version
from annotator.worker import pretraining
from annotator.worker.encoders import local_encoder, store_encoder
from annotator.worker.runs import run_here
from modeling.encoders.catalog import ENGLISH
from modeling.pretraining import small
from tests.experiments import kill_the_worker, topic_project, topic_rows, work_once

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("tiny")]


def stored(project, folder):
    small.start_small(topic_rows(0, 20), folder, seed=0)
    return store_encoder(project, folder)


def flip_a_bit(folder):
    """The file can still be read."""
    weights = next(folder.rglob("model.safetensors"))
    content = bytearray(weights.read_bytes())
    content[-1] ^= 1
    weights.unlink()
    weights.write_bytes(content)


def cut_short(folder):
    (folder / "model.safetensors").write_bytes(b"short")


@pytest.mark.parametrize(
    ("damage", "has_checksum"),
    [(flip_a_bit, True), (shutil.rmtree, True), (cut_short, False)],
)
def test_a_tuned_one_is_set_aside_with_its_models_and_is_due_to_be_tuned_again(
    damage, has_checksum, tmp_path
):
    project = topic_project()
    name = stored(project, tmp_path)
    if not has_checksum:
        path_of(name).rename(path_of(name := name.partition("-")[0]))
    Project.objects.update(wanted_encoder=ENGLISH, tuned_encoder=name, tuned_on=200)
    run_here(project, "encode")
    run_here(project, "round")
    assert current_version(project).encoder == name

    damage(path_of(name))
    with pytest.raises(Refused, match="damaged or missing"):
        run_here(project, "similar", options={"text": "a ship", "passage": None})

    project.refresh_from_db()
    assert (project.encoder, project.tuned_encoder, project.tuned_on) == ("", "", 0)
    assert current_version(project) is None
    waiting = project.jobs.filter(finished_at=None).values_list("kind", flat=True)
    assert {"encode", "round"} <= set(waiting)


def test_a_pretrained_one_gives_way_to_its_original_and_is_pretrained_again():
    project = topic_project()
    work = start_pretraining(project, from_scratch=True, steps=1)
    work_once()
    switch_encoder(project, damaged := other_encoder(project), by=None)
    flip_a_bit(path_of(damaged))

    with pytest.raises(Refused, match="damaged or missing"):
        run_here(project, "encode")
    run_here(project, "pretrain", subject=work.pk)

    project.refresh_from_db()
    assert project.wanted_encoder == ENGLISH
    assert other_encoder(project) != damaged
    assert Path(local_encoder(other_encoder(project)), "config.json").exists()


def test_a_pretraining_with_a_damaged_checkpoint_begins_again(monkeypatch):
    monkeypatch.setattr(pretraining, "LONGEST_SLICE", 0)
    work, steps = start_pretraining(topic_project(), from_scratch=True, steps=3), []
    kill_the_worker(lambda step, done, _: step.startswith("Learning") and done == 2)
    work.refresh_from_db()
    flip_a_bit(Path(default_storage.path(work.checkpoint)))

    work_once(lambda step, done, _: step.startswith("Learning") and steps.append(done))

    assert [step for step in steps if step] == [1, 2, 3]


def test_a_damaged_copy_of_a_bucket_s_encoder_is_fetched_again(
    bucket, settings, tmp_path
):
    settings.DATA_DIR, original = tmp_path, tmp_path / "original"
    name = stored(topic_project(), original)
    flip_a_bit(path_of(name))

    weights = Path(local_encoder(name), "model.safetensors")

    assert weights.read_bytes() == (original / "model.safetensors").read_bytes()


def test_nothing_is_set_aside_while_all_the_files_are_out_of_reach(tmp_path):
    project = topic_project()
    name = stored(project, tmp_path / "encoder")
    Project.objects.update(wanted_encoder=ENGLISH, tuned_encoder=name)
    folder = Path(default_storage.path(project.folder))
    shutil.move(folder, tmp_path / "unmounted")

    with pytest.raises(Passing, match="cannot find any"):
        local_encoder(name)

    shutil.move(tmp_path / "unmounted", folder)
    assert Project.objects.get().tuned_encoder == name
    assert local_encoder(name) == str(path_of(name))
