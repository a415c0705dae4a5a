"""A test set's texts stop training at once, whatever was under way when it came."""

from annotator.services.sharing import assign, assigned_counts
from annotator.worker import working_sample
from annotator.worker.workspace import workspace_of
from tests.factories import import_as_test


def test_an_assigned_copy_is_taken_back_and_stays_out_of_a_sampled_pool(
    inbox, lead, monkeypatch
):
    monkeypatch.setattr(working_sample, "LARGEST_WHOLE_POOL", 50)
    copy = inbox.passages.filter(final=None).earliest("pk")
    assign(inbox, lead, by=lead, items=[copy.item_id])

    import_as_test(inbox, copy)

    assert copy.pk not in workspace_of(inbox).ids
    assert not assigned_counts(inbox)
