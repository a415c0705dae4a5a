import pytest

from annotator.models import Side, Source
from annotator.services.bulk import label_in_bulk
from annotator.services.changes import undo_change
from annotator.services.errors import Refused
from tests.curation import final_labels, label_named, make_labelled, passages_of
from tests.factories import answer, make_project, make_user, numbered

pytestmark = pytest.mark.django_db


def label_all(project, user, *names, **options):
    ids = [label_named(project, name).pk for name in names]
    labels = {passage.pk: ids for passage in passages_of(project)}
    return label_in_bulk(project, user, labels, **options)


def test_a_bulk_label_is_final_whatever_the_item_had():
    project, lead = make_labelled([None, ["b"], None, ["a"]])
    answer(passages_of(project)[2], lead, "c")

    done = label_all(project, lead, "a")

    assert (done.labelled, final_labels(project)) == (3, [["a"]] * 4)
    sources = [passage.final.source for passage in passages_of(project)]
    assert sources == [Source.BULK, Source.REVIEW, Source.BULK, Source.IMPORT]


def test_undo_brings_back_what_was_there():
    project, lead = make_labelled([None, ["b"], None])
    answer(passages_of(project)[2], lead, "c")
    done = label_all(project, lead, "a")

    assert undo_change(done.change, lead) == 3
    assert undo_change(done.change, lead) == 0

    assert final_labels(project) == [None, ["b"], ["c"]]
    assert [passage.missing for passage in passages_of(project)] == [1, 0, 0]


def test_undo_leaves_an_item_that_was_answered_since():
    project, lead = make_labelled([None, None])
    done = label_all(project, lead, "a")
    answer(passages_of(project)[0], lead, "b")

    assert undo_change(done.change, lead) == 1

    assert final_labels(project) == [["b"], None]


def test_two_changes_are_undone_newest_first():
    project, lead = make_labelled([["c"]])
    first, second = label_all(project, lead, "a"), label_all(project, lead, "b")

    with pytest.raises(Refused, match="answered since"):
        undo_change(first.change, lead)
    undo_change(second.change, lead)
    undo_change(first.change, lead)

    assert final_labels(project) == [["c"]]


def test_sending_it_twice_changes_nothing():
    project, lead = make_labelled([None])
    label_all(project, lead, "a")

    assert label_all(project, lead, "a").change is None
    assert project.answers.count() == 1


def test_a_label_can_be_added_to_those_that_items_have():
    project, lead = make_labelled([["b"], None], task="multilabel")

    label_all(project, lead, "a", keep_others=True)

    assert final_labels(project) == [["a", "b"], ["a"]]


def test_the_reserved_sample_is_left_whole_for_the_queue():
    project = make_project(numbered(200), reserve=True)
    reserved = project.passages.filter(side=Side.RESERVED)

    done = label_all(project, make_user(), "a")

    assert done.reserved == reserved.count() == 200 - done.labelled > 0
    assert set(reserved.values_list("missing", "answers")) == {(1, None)}


def test_items_and_labels_of_another_project_are_refused():
    (project, lead), (other, _) = make_labelled([None]), make_labelled([None])

    for of_item, of_label in [(project, other), (other, project)]:
        labels = {of_item.passages.get().pk: [of_label.labels.first().pk]}
        with pytest.raises(Refused, match="not in this project"):
            label_in_bulk(project, lead, labels)
