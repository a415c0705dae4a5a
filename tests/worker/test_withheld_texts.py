"""A test set's texts stop training at once, whatever was under way when it came."""

import pytest

from annotator.services.errors import Refused
from annotator.services.jobs import is_under_way
from annotator.services.sharing import assign, assigned_counts
from annotator.worker import working_sample
from annotator.worker.runs import run_here
from annotator.worker.workspace import workspace_of
from tests.factories import import_as_test, import_rows, numbered


def test_an_assigned_copy_is_taken_back_and_stays_out_of_a_sampled_pool(
    inbox, lead, monkeypatch
):
    monkeypatch.setattr(working_sample, "LARGEST_WHOLE_POOL", 50)
    copy = inbox.passages.filter(final=None).earliest("pk")
    assign(inbox, lead, by=lead, items=[copy.item_id])

    import_as_test(inbox, copy)

    assert copy.pk not in workspace_of(inbox).ids
    assert not assigned_counts(inbox)


def test_a_round_under_way_publishes_no_model_that_learnt_a_test_text(inbox):
    learnt, arrived = inbox.passages.exclude(final=None).earliest("pk"), []

    def arrive(step, done, total):
        if step == "Ranking the queue" and not arrived:
            arrived.append(import_as_test(inbox, learnt))

    with pytest.raises(Refused, match="test set changed"):
        run_here(inbox, "round", watcher=arrive)

    assert not inbox.versions.exists()
    assert is_under_way(inbox, "round")


def test_a_model_that_read_a_test_text_unlabelled_is_never_scored_on_it(inbox):
    run_here(inbox, "round")

    import_as_test(inbox, inbox.passages.filter(final=None).earliest("pk"))
    run_here(inbox, "score")

    assert inbox.versions.get().saw_test_texts
    assert inbox.versions.get().scores is None


@pytest.mark.parametrize("comes_back", [False, True])
def test_a_model_that_learnt_an_undone_import_is_not_scored_on_its_texts(
    inbox, comes_back
):
    label = inbox.labels.earliest("pk").name
    rows = [{"text": text, "labels": [label]} for text in numbered(10)]
    mistake = import_rows(inbox, rows)
    run_here(inbox, "round")
    run_here(inbox, "undo-import", subject=mistake.pk)

    others = [{"text": "another", "labels": [label]}]
    import_rows(inbox, rows if comes_back else others, is_test_set=True)

    assert inbox.versions.get().saw_test_texts == comes_back
