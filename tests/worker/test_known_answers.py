import pytest

from annotator.models import Source
from annotator.services.known_answers import add_known_answers, make_known
from annotator.services.leases import lease_next
from annotator.services.sharing import change_sharing
from annotator.services.suggestions import show_suggestion
from annotator.worker.runs import run_here
from tests.curation import make_journeys, passages_of
from tests.factories import (
    answer,
    import_rows,
    make_project,
    make_user,
    marks,
    numbered,
)

pytestmark = pytest.mark.django_db


def served_tests(project, user, times=20):
    """The suggestions shown with the known answers among so many items."""
    shown = []
    for _ in range(times):
        if lease := lease_next(project, user):
            suggestion = show_suggestion(lease)
            if answer(lease.passage, user, skipped=True).source == Source.TEST:
                shown.append(suggestion)
    return shown


def test_a_known_answer_waits_for_a_suggestion_from_a_model_that_never_saw_it(lead):
    rows = [
        {"text": text, "labels": [name]}
        for name, words in [("a", "late parcel"), ("b", "wrong invoice")]
        for text in numbered(15, words)
    ]
    # Only a model that has learnt the item, or a copy of it, can know of "c".
    copies = [{"id": n, "text": "late parcel zebra", "labels": ["c"]} for n in "xyz"]
    project = make_project([*copies, *rows, *numbered(60)], labels="abc", lead=lead)
    make_known(passages_of(project)[0], by=lead)
    change_sharing(project, by=lead, known_percent=50)
    run_here(project, "round")
    assert served_tests(project, make_user(project)) == []

    run_here(project, "disguise")

    [shown] = served_tests(project, make_user(project))
    assert list(shown.marks) == marks(project, "a")


def test_known_answers_that_are_all_the_labels_are_predicted_from_each_other():
    project, lead = make_journeys()
    add_known_answers(project, by=lead, origin=project.imports.get().pk)
    change_sharing(project, by=lead, known_percent=50)

    run_here(project, "disguise")

    shown = served_tests(project, make_user(project))
    right = marks(project, ("person", 0, 4), ("town", 13, 17))
    assert shown and all(list(suggestion.marks) == right for suggestion in shown)


def test_the_suggestions_are_made_again_as_the_answers_grow(inbox, lead):
    make_known(passages_of(inbox)[0], by=lead)
    run_here(inbox, "disguise")
    waiting = inbox.jobs.filter(kind="disguise", state="queued")
    run_here(inbox, "round")
    assert not waiting.exists()

    import_rows(inbox, [{"text": text, "labels": ["Other"]} for text in numbered(10)])
    run_here(inbox, "round")

    assert waiting.exists()
