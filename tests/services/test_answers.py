import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.models import Source
from annotator.services.answers import answers_by, submit_answer, withdraw_answer
from annotator.services.errors import Refused
from annotator.services.status import progress_of
from modeling.types import Prediction
from tests.factories import answer, make_project, make_user, marks, numbered
from tests.queueing import (
    at_once,
    final_names,
    let_leases_expire,
    next_passage,
    passages_of,
    publish_queue,
    want,
    work,
)


@pytest.fixture
def project(db):
    return make_project(numbered(3))


def test_a_repeat_stores_nothing_and_can_still_be_corrected(project):
    user = make_user(project)
    passage = next_passage(project, user)
    first = answer(passage, user, "a")
    next_passage(project, user)

    assert answer(passage, user, "a") == first
    assert (project.answers.count(), progress_of(project).labelled) == (1, 1)

    answer(passage, user, "b")
    assert final_names(passage) == ["b"]
    first.refresh_from_db()
    assert first.superseded_at and first.as_marks() == marks(project, "a")


def test_the_same_answer_sent_at_the_same_instant_is_stored_once(transactional_db):
    project = make_project(["only"])
    user = make_user(project)

    def send(project):
        return answer(project.passages.get(), user, "a").pk

    assert len(set(at_once(project, *[send] * 4))) == 1
    assert project.answers.count() == 1


def test_two_who_disagree_at_the_same_instant_leave_no_label(transactional_db):
    project = make_project(numbered(8))
    a, b = make_user(project), make_user(project)

    at_once(
        project,
        lambda project: [answer(p, a, "a") for p in passages_of(project)],
        lambda project: [answer(p, b, "b") for p in passages_of(project)],
    )

    assert (project.answers.count(), progress_of(project).labelled) == (16, 0)


def test_a_late_answer_is_kept_beside_the_other_with_what_was_suggested(db):
    project = make_project(["only"])
    a, b = make_user(project), make_user(project)
    [passage] = passages_of(project)
    publish_queue(project, [(passage.pk, Prediction(tuple(marks(project, "b")), ()))])
    next_passage(project, a)
    let_leases_expire()
    work(project, b, "a")

    late = answer(passage, a, "b")

    assert {row.author for row in project.answers.current()} == {a, b}
    assert late.suggestion["marks"] == [list(mark) for mark in marks(project, "b")]
    assert final_names(passage) is None


def test_a_refused_correction_leaves_the_earlier_answer(project):
    user, elsewhere = make_user(project), make_project()
    passage = passages_of(project)[0]
    answer(passage, user, "a")

    with pytest.raises(Refused, match="not in this project"):
        submit_answer(passage, user, marks(elsewhere, "b"))
    with pytest.raises(Refused, match="not both"):
        answer(passage, user, "b", skipped=True)
    with pytest.raises(Refused, match="seconds"):
        answer(passage, user, "b", seconds=float("nan"))

    assert final_names(passage) == ["a"]


def test_undo_walks_back_through_the_answers(project):
    user = make_user(project)
    first, second = work(project, user, "a", times=2)
    next_passage(project, user)

    for expected in (second, first):
        withdraw_answer(answers_by(user, project).first())
        assert next_passage(project, user) == expected

    assert progress_of(project).labelled == 0
    assert work(project, user, "b")[:2] == [first, second]


def test_undo_sent_twice_does_not_take_back_the_next_answer(project):
    user = make_user(project)
    passage = next_passage(project, user)
    undone = answer(passage, user, "a")
    withdraw_answer(undone)
    answer(passage, user, "b")

    withdraw_answer(undone)

    assert final_names(passage) == ["b"]


def test_a_round_is_asked_for_after_each_batch(db):
    project = make_project(numbered(30))
    user = make_user(project)
    project.jobs.all().delete()

    work(project, user, "a", times=project.batch_size - 1)
    assert not project.jobs.exists()
    work(project, user, "a", times=1)
    assert project.jobs.get().kind == "round"


ACTIONS = ["a", "b", "skip", "ask", "undo", "correct", "expire", "rank"]


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    wanted=st.integers(1, 3),
    steps=st.lists(
        st.tuples(st.integers(0, 2), st.sampled_from(ACTIONS)), min_size=15, max_size=30
    ),
)
def test_whatever_people_do_labels_follow_the_rule_and_the_work_can_be_finished(
    project, wanted, steps
):
    with transaction.atomic():
        want(project, wanted)
        team = [make_user(project) for _ in range(3)]
        on_screen, said = {}, {}
        for number, action in steps:
            act(project, team[number], action, on_screen, said)
            for passage in passages_of(project):
                given_ = [v for (p, _), v in said.items() if p == passage and v]
                agreed = given_[:1] if len(set(given_)) == 1 else None
                assert final_names(passage) == agreed
                assert passage.missing == max(0, wanted - len(given_))

        let_leases_expire()
        needed = sum(passage.missing for passage in passages_of(project))
        fresh = [make_user(project) for _ in range(3)]
        assert sum(len(work(project, user, "a")) for user in fresh) == needed
        assert not project.answers.exclude(source=Source.PERSON).exists()
        transaction.set_rollback(True)


def act(project, user, action, on_screen, said):
    last = answers_by(user, project).first()
    if action == "expire":
        let_leases_expire()
    elif action == "rank":
        publish_queue(project, [(p.pk, None) for p in passages_of(project)])
    elif action == "correct" and last:
        answer(last.passage, user, "b")
        said[last.passage, user] = "b"
    elif action in ("a", "b", "skip") and (passage := on_screen.get(user)):
        labels = [] if action == "skip" else [action]
        answer(passage, user, *labels, skipped=not labels)
        said[passage, user] = "".join(labels)
    elif action == "undo" and last:
        withdraw_answer(last)
        del said[last.passage, user]
        assert next_passage(project, user) == last.passage
    if action not in ("expire", "rank"):
        on_screen[user] = next_passage(project, user)
        assert (on_screen[user], user) not in said
