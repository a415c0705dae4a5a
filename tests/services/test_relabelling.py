import pytest

from annotator.models import Answer, Role, Source
from annotator.services.answers import store_answer
from annotator.services.bulk import label_in_bulk
from annotator.services.changes import undo_change
from annotator.services.errors import Refused
from annotator.services.finals import settle
from annotator.services.labels import change_label, define_labels, read_pasted
from annotator.services.leases import lease_next
from annotator.services.relabelling import (
    Impact,
    delete_label,
    impact_of,
    merge_label,
    send_back,
)
from annotator.services.versions import current_version, pin_version
from annotator.worker.runs import run_here
from tests.curation import final_labels, label_named, make_labelled, passages_of
from tests.factories import answer, make_project, make_user, marks, numbered

pytestmark = pytest.mark.django_db


def overrule(passage, reviewer, name):
    given = marks(passage.project, name)
    store_answer(passage, given, author=reviewer, source=Source.REVIEW)
    settle(passage)


def test_a_merge_gives_the_answers_to_the_other_label_once():
    project, lead = make_labelled([["a"], ["a", "b"], ["b", "c"]], task="multilabel")

    merge_label(label_named(project, "a"), label_named(project, "b"), lead)

    assert final_labels(project) == [["b"], ["b"], ["b", "c"]]
    assert project.events.last().text == "merged “a” into “b”, changing 2 answers"


def test_a_merge_ends_a_disagreement_between_the_two_labels():
    project, lead = make_labelled([["a"]])
    answer(passages_of(project)[0], make_user(project), "b")
    assert final_labels(project) == [None]

    merge_label(label_named(project, "a"), label_named(project, "b"), lead)

    assert final_labels(project) == [["b"]]


def test_a_merge_keeps_each_span_and_the_word_lists():
    spans = [{"start": 0, "end": 4, "label": "a"}, {"start": 5, "end": 9, "label": "b"}]
    project = make_project([{"text": "Oslo Riga", "spans": spans}], task="spans")
    a, b = project.labels.all()
    a.rules.create(project=project, kind="words", text="Oslo")

    merge_label(a, b, make_user())

    final = project.passages.get().final
    assert final.as_marks() == marks(project, ("b", 0, 4), ("b", 5, 9))
    assert b.rules.get().text == "Oslo"


def test_an_accepted_suggestion_is_still_an_accepted_one_after_a_merge():
    project, lead = make_labelled([["a"]])
    a, b, _ = project.labels.all()
    shown = {"marks": [[a.pk, None, None]], "guesses": [[a.pk, None, None, 0.9]]}
    project.answers.update(suggestion=shown)

    merge_label(a, b, lead)

    assert project.answers.get().suggestion["marks"] == [[b.pk, None, None]]


def test_a_label_merges_only_into_another_of_its_project():
    project, lead = make_labelled([["a"]])
    a = label_named(project, "a")
    for into in [a, make_project().labels.first()]:
        with pytest.raises(Refused, match="another label of this project"):
            merge_label(a, into, lead)


def test_deleting_a_label_reopens_the_items_that_had_no_other():
    project, lead = make_labelled([["a"], ["a", "b"], [], ["b"]], task="multilabel")
    a = label_named(project, "a")
    assert impact_of(a) == Impact(
        answers=2, items=2, only_label=1, people=0, in_test_set=0
    )

    delete_label(a, lead, answers=2)

    assert final_labels(project) == [None, ["b"], [], ["b"]]
    assert lease_next(project, lead).passage == passages_of(project)[0]


def test_emptied_answers_say_that_nothing_applies_only_on_request():
    project, lead = make_labelled([["a"]])

    delete_label(label_named(project, "a"), lead, answers=1, keep_empty=True)

    assert final_labels(project) == [[]]


def test_no_past_answer_reads_as_nothing_applies_after_a_deletion():
    project, lead = make_labelled([None])
    [passage] = passages_of(project)
    answer(passage, lead, "a")
    answer(passage, lead, "b")

    delete_label(label_named(project, "a"), lead, answers=0)

    assert not Answer.objects.filter(marks=None).exists()
    assert final_labels(project) == [["b"]]


def test_a_deletion_touches_no_more_answers_than_were_confirmed():
    project, lead = make_labelled([["a"], ["a"]])

    with pytest.raises(Refused, match="is in 2 answers"):
        delete_label(label_named(project, "a"), lead, answers=1)

    assert final_labels(project) == [["a"], ["a"]]


@pytest.mark.parametrize(
    "remove", [send_back, lambda label, user: delete_label(label, user, answers=1)]
)
def test_an_overruled_answer_does_not_win_when_the_review_goes(remove):
    project, lead = make_labelled([["b"]])
    overrule(passages_of(project)[0], lead, "a")

    remove(label_named(project, "a"), lead)

    assert final_labels(project) == [None]
    assert passages_of(project)[0].missing == 1


def test_a_split_labels_items_come_first_and_can_be_put_back():
    project, lead = make_labelled([["a"], ["b"], ["a"], *[None] * 30])
    first, _, third, *_ = passages_of(project)

    change = send_back(label_named(project, "a"), lead, ["a1", "a2"])
    run_here(project, "round")

    served = lease_next(project, lead).passage
    assert served in (first, third)
    answer(served, lead, "a1")
    assert undo_change(change, lead) == 1
    assert sorted(final_labels(project)[:3]) == [["a"], ["a1"], ["b"]]


def test_the_editor_starts_from_the_answer_that_was_sent_back(client):
    project, lead = make_labelled([["a", "b"]], task="multilabel")
    send_back(label_named(project, "a"), lead)
    client.force_login(make_user(project, Role.ANNOTATOR))

    state = client.get(f"/projects/{project.pk}/label/").context["state"]

    assert state["marks"] == marks(project, "a", "b")


def test_an_annotator_never_starts_from_the_answer_of_another(client):
    project, lead = make_labelled([None], task="multilabel")
    author, other = make_user(project), make_user(project)
    answer(passages_of(project)[0], author, "a", "b")
    send_back(label_named(project, "a"), lead)

    def start_of(user):
        project.leases.all().delete()
        client.force_login(user)
        return client.get(f"/projects/{project.pk}/label/").context["state"]["marks"]

    assert start_of(other) is None
    assert start_of(author) == start_of(lead) == marks(project, "a", "b")


def test_a_rename_to_a_name_in_use_points_to_merging():
    project, lead = make_labelled([["a"]])

    with pytest.raises(Refused, match="merge them"):
        change_label(label_named(project, "a"), lead, name=" B ")


def test_a_key_is_one_letter_that_no_other_label_has():
    project, lead = make_labelled([["a"]])
    a, b, _ = project.labels.all()
    change_label(a, lead, key="r")

    for key, cause in [("R", "belongs to “a”"), ("1", "A to Z"), ("ß", "A to Z")]:
        with pytest.raises(Refused, match=cause):
            change_label(b, lead, key=key)


def test_a_pasted_list_of_250_is_added_whole_or_not_at_all():
    project, lead = make_project(labels=[]), make_user()
    names = numbered(250)

    with pytest.raises(Refused, match="1 to 200 characters"):
        define_labels(project, lead, read_pasted("\n".join([*names, "x" * 201])))
    assert not project.labels.exists()

    define_labels(project, lead, read_pasted("\r\n".join([*names, "", "TEXT 0"])))
    assert [label.name for label in project.labels.all()] == names
    assert project.events.get().text.endswith("“text 4” and 245 more")


def test_columns_from_a_spreadsheet_are_name_description_and_group():
    pasted = 'refund\t"Money back,\nin full"\tBilling\r\nlate\t\tDelivery\r\n'

    assert read_pasted(pasted) == [
        {"name": "refund", "description": "Money back,\nin full", "group": "Billing"},
        {"name": "late", "group": "Delivery"},
    ]
    assert read_pasted('"odd" one, or two') == [{"name": '"odd" one, or two'}]


def test_an_answer_that_a_merge_makes_right_is_no_longer_overruled():
    project, lead = make_labelled([None])
    [passage] = passages_of(project)
    given = answer(passage, make_user(project), "a")
    overrule(passage, lead, "b")

    merge_label(label_named(project, "b"), label_named(project, "a"), lead)

    given.refresh_from_db()
    assert not given.overruled


def test_a_merge_ends_the_use_of_a_model_that_would_drop_the_label():
    project, lead = make_labelled([["a"], ["b"], ["c"]])
    run_here(project, "round")
    pin_version(project, 1)

    merge_label(label_named(project, "a"), label_named(project, "b"), lead)
    run_here(project, "round")

    assert current_version(project).number == 2


def test_a_bulk_label_that_was_split_since_waits_for_the_split_to_be_undone():
    project, lead = make_labelled([None])
    [passage], (a, b, _) = passages_of(project), project.labels.all()
    label_in_bulk(project, lead, {passage.pk: [a.pk]})
    second = label_in_bulk(project, lead, {passage.pk: [b.pk]}).change
    split = send_back(b, lead)

    with pytest.raises(Refused):
        undo_change(second, lead)
    undo_change(split, lead)
    undo_change(second, lead)

    assert final_labels(project) == [["a"]]
