import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.models import Side
from annotator.services import reserve
from annotator.services.answers import submit_answer
from annotator.services.changes import undo_change
from annotator.services.errors import Refused
from annotator.services.leases import lease_next
from annotator.services.relabelling import send_back
from annotator.services.reviews import review
from annotator.services.testsets import passages_of_test_set
from annotator.services.undoing import undo
from annotator.worker.runs import run_here
from annotator.worker.workspace import Workspace
from modeling.scoring.intervals import Estimate
from tests.factories import answer, import_rows, make_project, make_user, numbered

pytestmark = pytest.mark.django_db


def labelled(texts, label="a"):
    return [{"text": text, "labels": [label]} for text in texts]


def texts_of(passages):
    return {passage.text for passage in passages.select_related("item")}


def reserved_in_order(project):
    return list(reserve.reserved_passages(project))


def serve_reserved(project, user, how_many, **options):
    project.reserved_every = 1
    for _ in range(how_many):
        passage = lease_next(project, user).passage
        answer(passage, user, *([] if options else ["a"]), **options)


def training_texts(project):
    workspace = Workspace(project)
    return {workspace.pool.passages[row].text for row in workspace.training_answers()}


@given(st.text("abcé fi", min_size=1))
def test_case_and_spacing_do_not_part_duplicates(text):
    variant = f" {text.upper().replace(' ', '  ')}\n"

    assert reserve.draw_for_text("salt", text) == reserve.draw_for_text("salt", variant)


def test_a_tenth_is_reserved_and_its_text_is_kept_from_the_learner():
    project = make_project(numbered(1000), reserve=True)

    reserved = texts_of(reserve.reserved_passages(project))

    assert 70 < len(reserved) < 130
    assert not reserved & {passage.text for passage in Workspace(project).pool.passages}


def test_a_small_project_reserves_enough_for_a_score_and_duplicates_follow():
    project = make_project(numbered(100), reserve=True)
    reserved = texts_of(reserve.reserved_passages(project))

    again = import_rows(project, numbered(100, "TEXT"))

    assert len(reserved) == 25
    assert texts_of(again.passages.filter(side=Side.RESERVED)) == set(
        map(str.upper, reserved)
    )


@pytest.mark.parametrize("begun", [False, True])
def test_an_undo_refills_the_sample_from_an_import_that_nobody_has_begun(begun):
    project = make_project()
    wrong = import_rows(project, numbered(500, "wrong"))
    right = import_rows(project, numbered(120))
    own = right.passages.filter(side=Side.RESERVED).count()
    if begun:
        answer(right.passages.filter(side=Side.POOL).first(), make_user(project), "a")

    undo(wrong)

    assert own < 20
    assert reserve.count_reserved_texts(project) == (own if begun else 30)


def test_a_small_late_import_does_not_fill_the_sample():
    project = make_project(numbered(70), reserve=True)

    late = import_rows(project, numbered(20, "late"))

    assert late.passages.filter(side=Side.RESERVED).count() <= 8


def test_the_extra_share_of_a_first_small_import_stops_scoring_in_a_large_pool():
    project = make_project(numbered(160), reserve=True)
    import_rows(project, numbered(800, "more"))

    upcoming = reserve.upcoming_passages(project)

    assert reserve.reserved_passages(project).count() > upcoming.count()
    assert not upcoming.filter(item__draw__gte=reserve.RESERVED_BELOW).exists()


def test_only_what_the_run_has_reached_scores():
    project = make_project(numbered(200), reserve=True)
    user = make_user(project)
    order = reserved_in_order(project)
    answer(order[1], user, "a")
    answer(order[30], user, "a")

    serve_reserved(project, user, 2)
    serve_reserved(project, user, 1, skipped=True)
    serve_reserved(project, user, 1)

    assert list(reserve.scoring_passages(project)) == [*order[:3], order[4]]
    assert reserve.count_left_out(project) == 1


def test_answers_wait_to_score_until_a_new_import_has_its_share():
    project = make_project(numbered(500), reserve=True)
    user = make_user(project)
    serve_reserved(project, user, 20)

    late = import_rows(project, numbered(500, "late"))
    assert reserve.scoring_passages(project).count() < 10
    serve_reserved(project, user, 20)

    scoring = reserve.scoring_passages(project)
    assert scoring.filter(origin=late).count() > 10
    assert scoring.count() > 30


@pytest.mark.parametrize("items_came_first", [False, True])
def test_old_labels_all_train_and_never_score(items_came_first):
    old, rest = numbered(100, "old"), numbered(400)
    project = make_project(old + rest if items_came_first else (), reserve=True)

    import_rows(project, labelled(old) + rest)

    assert training_texts(project) == set(old)
    assert not reserve.scoring_passages(project).exists()


@pytest.mark.parametrize("items_came_first", [False, True])
def test_labels_that_the_lead_calls_random_score_at_once(items_came_first):
    old, rest = numbered(300, "old"), numbered(400)
    project = make_project(old + rest if items_came_first else (), reserve=True)

    import_rows(project, labelled(old) + rest, labels_are_random=True)

    scoring = texts_of(reserve.scoring_passages(project))
    assert len(scoring) > 10
    assert scoring == set(old) - training_texts(project)


@pytest.mark.parametrize("give", [submit_answer, review])
def test_a_hand_picked_answer_stays_in_the_sample_and_waits_for_its_turn(give):
    project = make_project()
    import_rows(
        project, labelled(numbered(100, "old")) + numbered(400), labels_are_random=True
    )
    first, second = reserve.upcoming_passages(project)[:2]

    give(second, make_user(project), [])
    assert second not in reserve.scoring_passages(project)

    give(first, make_user(project), [])
    assert {first, second} <= set(reserve.scoring_passages(project))


def test_undoing_a_test_set_puts_the_copies_of_its_texts_back_as_they_were():
    project = make_project(labelled(numbered(200, "old")) + numbered(500), reserve=True)
    before = dict(project.passages.values_list("pk", "side"))
    copies = [text.upper() for text in numbered(50, "old") + numbered(50)]
    test_set = import_rows(project, labelled(copies), is_test_set=True)
    assert (
        dict(project.passages.filter(pk__in=before).values_list("pk", "side")) != before
    )

    run_here(project, "undo-import", subject=test_set.pk)

    assert dict(project.passages.values_list("pk", "side")) == before


def test_a_wholly_labelled_pool_scores_until_other_texts_arrive():
    project = make_project(labelled(numbered(500)), reserve=True)
    assert reserve.scoring_passages(project).count() >= 40

    import_rows(project, numbered(500, "new"))

    assert reserve.scoring_passages(project).count() < 10


def test_a_test_set_and_its_duplicates_never_train():
    project = make_project(labelled(["Before", "other"]))

    origin = import_rows(project, labelled(["before", "after"], "b"), is_test_set=True)
    import_rows(project, labelled(["AFTER", "another"]))

    assert set(origin.passages.values_list("side", flat=True)) == {Side.TEST}
    assert training_texts(project) == {"other", "another"}


def test_a_test_set_with_an_unlabelled_text_is_refused_whole():
    project = make_project()

    with pytest.raises(Refused, match="“unread” has none"):
        import_rows(project, [*labelled(["read"]), "unread"], is_test_set=True)

    assert not project.items.exists()


@pytest.mark.parametrize(("width", "every"), [(0.3, 5), (0.1, 10), (0.04, 20)])
def test_fewer_answers_are_reserved_as_the_interval_narrows(width, every):
    project = make_project()

    reserve.pace(project, Estimate(0.6, 0.6, 0.6 + width), has_test_set=False)

    project.refresh_from_db()
    assert project.reserved_every == every


def test_the_sample_stops_short_of_a_passage_whose_label_was_sent_back():
    project = make_project(numbered(200), reserve=True)
    user, order = make_user(project), reserved_in_order(project)
    serve_reserved(project, user, 4)
    answer(order[1], user, "b")

    change = send_back(project.labels.get(name="b"), user)
    assert list(reserve.scoring_passages(project)) == order[:1]

    undo_change(change, user)
    assert list(reserve.scoring_passages(project)) == order[:4]


def test_an_undone_test_set_stops_scoring_although_a_reviewed_text_stays():
    project = make_project(numbered(10))
    origin = import_rows(project, labelled(numbered(5, "test")), is_test_set=True)
    review(origin.passages.first(), make_user(project), [])

    undo(origin)

    assert origin.items.count() == 1
    assert not passages_of_test_set(project)
