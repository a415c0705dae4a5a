import pytest

from annotator.models import Role, Side, Source
from annotator.services.answers import answers_by, withdraw_answer
from annotator.services.errors import Refused
from annotator.services.jobs import INTERACTIVE
from annotator.services.known_answers import add_known_answers
from annotator.services.leases import lease_next
from annotator.services.people import member_with, remove_member
from annotator.services.sharing import assign, assigned_counts, change_sharing, unassign
from annotator.services.suggestions import suggestion_for
from annotator.services.team_report import report_on
from annotator.worker.runs import run_here, work_through
from tests.factories import answer, import_rows, make_project, make_user, numbered
from tests.queueing import final_names, next_passage, passages_of, work


@pytest.fixture
def lead(db):
    return make_user()


def shared(project):
    return set(project.passages.filter(wanted=2, missing=2))


def test_the_chosen_share_gets_second_opinions_in_later_imports_too(lead):
    project = make_project(numbered(400), lead=lead)
    change_sharing(project, by=lead, answers_wanted=2, overlap_percent=25)
    fewer = shared(project)

    later = import_rows(project, numbered(400, "later"))

    assert len(fewer) == pytest.approx(100, abs=25)
    assert later.passages.filter(wanted=2, missing=2).count() == pytest.approx(
        100, abs=25
    )
    change_sharing(project, by=lead, overlap_percent=50)
    assert fewer < shared(project)


def test_a_large_project_is_shared_out_by_a_job(lead, monkeypatch):
    monkeypatch.setattr("annotator.services.sharing.CHUNK", 4)
    project = make_project(numbered(10), lead=lead)

    change_sharing(project, by=lead, answers_wanted=2)
    assert not shared(project)
    project.jobs.all().delete()  # As an archive would leave them behind.
    change_sharing(project, by=lead, answers_wanted=2)
    work_through(INTERACTIVE)

    assert len(shared(project)) == 10


def test_overlap_reopens_what_one_person_answered_but_not_what_was_imported(lead):
    project = make_project(["open", {"text": "old", "labels": ["a"]}], lead=lead)
    [answered] = work(project, lead, "a")
    other = make_user(project)

    change_sharing(project, by=lead, answers_wanted=2)
    assert next_passage(project, other) == answered
    assert final_names(answered) == ["a"]

    change_sharing(project, by=lead, answers_wanted=1)
    assert next_passage(project, other) is None


def test_assigned_items_come_first_and_go_to_nobody_else(lead):
    rows = [{"text": f"text {n}", "floor": n % 2} for n in range(6)]
    project = make_project(rows, lead=lead)
    other = make_user(project)
    upstairs = set(passages_of(project)[1::2])

    assert assign(project, other, by=lead, meta={"floor": "1"}) == 3

    assert set(work(project, other, "a", times=2)) < upstairs
    assert not upstairs & set(work(project, lead, "a"))
    assert assigned_counts(project) == {other.pk: 1}


@pytest.mark.parametrize("ending", ["skip", "take back", "remove"])
def test_an_assignment_that_ends_frees_the_item(lead, ending):
    project = make_project(["only"], lead=lead)
    other = make_user(project)
    assign(project, other, by=lead)

    if ending == "skip":
        answer(next_passage(project, other), other, skipped=True)
    elif ending == "take back":
        unassign(project, other.pk, by=lead)
    else:
        next_passage(project, other)
        remove_member(member_with(project, other.pk), by=lead)

    assert next_passage(project, lead)


def test_reserved_items_are_never_assigned_and_strangers_get_none(lead):
    project = make_project(numbered(100), lead=lead, reserve=True)

    with pytest.raises(Refused, match="not in this project"):
        assign(project, make_user(), by=lead)
    assert assign(project, lead, by=lead) < 100
    assert not project.passages.filter(side=Side.RESERVED, assignee=lead).exists()


def test_assigned_items_get_suggestions_and_do_not_crowd_out_the_ranking(
    transactional_db, lead
):
    known = [
        {"text": f"{w} {n}", "labels": [w[0]]}
        for w in ("apple", "boat")
        for n in range(4)
    ]
    project = make_project(known + numbered(150, "apple pie"), lead=lead)
    other = make_user(project)
    assign(project, other, by=lead, count=148)

    run_here(project, "round")

    assert suggestion_for(lease_next(project, other))
    assert suggestion_for(lease_next(project, lead))


@pytest.fixture
def tested(lead):
    """A project in which half of what annotators get has a known answer: "a"."""
    project = make_project(numbered(20), lead=lead)
    trusted = [{"text": text, "labels": ["a"]} for text in numbered(30, "known")]
    add_known_answers(project, by=lead, origin=import_rows(project, trusted).pk)
    change_sharing(project, by=lead, known_percent=50)
    return project


def test_known_answers_score_the_annotator_and_never_change_the_label(tested):
    user = make_user(tested, username="careless")
    known = {row.passage for row in tested.known_answers.all()}

    served = work(tested, user, "b")

    tests = [passage for passage in served if passage in known]
    assert 8 < len(tests) == len(set(tests))
    assert all(final_names(passage) == ["a"] for passage in tests)
    [person] = report_on(tested).people
    assert (person["known"], person["known_right"]) == (len(tests), 0)


def test_a_known_answer_stays_one_through_undo_and_correction(tested):
    user = make_user(tested)
    while not tested.answers.filter(source=Source.TEST).exists():
        [passage] = work(tested, user, "a", times=1)

    withdraw_answer(answers_by(user, tested).first())
    assert work(tested, user, "b", times=1) == [passage]
    answer(passage, user)

    assert final_names(passage) == ["a"]


def test_reviewers_are_not_tested(tested):
    work(tested, make_user(tested, Role.REVIEWER), "b", times=12)

    assert not tested.answers.filter(source=Source.TEST).exists()
