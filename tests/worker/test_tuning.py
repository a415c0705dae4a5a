"""When the encoder is fine-tuned, and how the result takes over."""

from pathlib import Path

from django.core.files.storage import default_storage

from annotator.services.encoders import FIRST_TUNING_AT, is_tuned, tune_if_due
from annotator.services.jobs import is_under_way
from annotator.services.status import status_of
from annotator.services.versions import current_version
from annotator.worker import tuning
from annotator.worker.predictions import predict_with
from annotator.worker.runs import run_here
from modeling.encoders.files import copy_encoder, encoder_folder
from modeling.types import Verdict
from tests.factories import import_as_test


def run(project, *kinds):
    results = [run_here(project, kind) for kind in kinds]
    project.refresh_from_db()
    return results


def tuning_that_is(better):
    """Whether real tuning helps is up to the data; its own tests are in modeling."""

    def fine_tune(*arguments, encoder, folder, **options):
        if better:
            copy_encoder(encoder_folder(encoder), folder)
        return Verdict(better, 0.5, 0.6 if better else 0.4)

    return fine_tune


def test_tuning_is_tried_each_time_the_labels_have_doubled(inbox):
    inbox.encoder = "some/model"
    tried = []
    for labelled in range(0, 5 * FIRST_TUNING_AT, 10):
        tune_if_due(inbox, labelled)
        tried += [labelled] * inbox.jobs.filter(kind="tune").delete()[0]
    assert tried == [FIRST_TUNING_AT * times for times in (1, 2, 4)]


def test_a_better_encoder_takes_over_and_moves_with_the_data_folder(
    inbox, monkeypatch, settings, tmp_path
):
    run(inbox, "encode", "round")
    original = inbox.encoder
    monkeypatch.setattr(tuning, "fine_tune", tuning_that_is(better=True))
    run(inbox, "tune")
    assert inbox.encoder == original

    run(inbox, "encode", "round")

    assert "all-MiniLM-L6-v2, fine-tuned" in status_of(inbox).model_note
    assert {shard.encoder for shard in inbox.shards.all()} == {inbox.tuned_encoder}
    settings.MEDIA_ROOT = Path(default_storage.location).rename(tmp_path / "moved")
    [row] = predict_with(current_version(inbox), ["Where is my parcel?"])
    assert row["labels"] == ["Delivery"]

    monkeypatch.setattr(tuning, "fine_tune", tuning_that_is(better=False))
    run(inbox, "tune", "encode", "round")
    assert current_version(inbox).encoder == original


def test_a_tuning_that_a_test_set_overtakes_is_not_adopted(inbox, monkeypatch):
    run(inbox, "encode")

    def overtaken(*arguments, **options):
        import_as_test(inbox, inbox.passages.exclude(final=None).earliest("pk"))
        return tuning_that_is(better=True)(*arguments, **options)

    monkeypatch.setattr(tuning, "fine_tune", overtaken)
    [result] = run(inbox, "tune")

    assert (result["adopted"], inbox.tuned_encoder) == (False, "")
    assert is_under_way(inbox, "tune")


def test_a_test_set_retires_a_tuned_encoder_that_is_on_its_way_out(inbox, monkeypatch):
    monkeypatch.setattr(tuning, "fine_tune", tuning_that_is(better=True))
    run(inbox, "encode", "tune", "encode")
    monkeypatch.setattr(tuning, "fine_tune", tuning_that_is(better=False))
    run(inbox, "tune")
    assert is_tuned(inbox.encoder)

    import_as_test(inbox, inbox.passages.exclude(final=None).earliest("pk"))
    run(inbox, "round")

    assert not is_tuned(current_version(inbox).encoder)
