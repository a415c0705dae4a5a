import pytest

from annotator.models import Role, Source
from annotator.services import team_report
from annotator.services.answers import withdraw_answer
from annotator.services.reviews import review
from annotator.services.suggestions import to_json
from annotator.services.team_report import report_on
from annotator.worker.runs import run_here
from modeling.types import Prediction
from tests.factories import answer, make_project, make_user, marks, numbered
from tests.queueing import passages_of, publish_queue, work


def answered(*people):
    """Each string is one person's labels in turn: "-" skips, and "0" is no label."""
    project = make_project(numbered(len(people[0])))
    for number, labels in enumerate(people):
        user = make_user(project, username=f"p{number}")
        for at, (passage, label) in enumerate(
            zip(passages_of(project), labels, strict=True)
        ):
            answer(passage, user, *label.strip("-0"), skipped=label == "-", seconds=at)
    return project


def test_no_label_is_a_class_and_a_skip_is_no_answer(db):
    report = report_on(answered("aab0a", "aa00-"))

    # Observed 3/4, and by chance (2*2 + 1*2) / 16.
    assert report.pairs[0]["kappa"] == pytest.approx((3 / 4 - 6 / 16) / (1 - 6 / 16))
    assert (report.overall["items"], report.overall["same"]) == (4, 0.75)
    assert [(row["name"], row["f1"]) for row in report.labels] == [("b", 0), ("a", 1)]
    second = report.people[1]
    assert (second["answers"], second["skips"], second["seconds"]) == (4, 1, 1.5)


def test_spans_get_pairwise_f1_and_no_alpha(db):
    project = make_project(["Oslo to Riga"], task="spans")
    passage = project.passages.get()
    answer(passage, make_user(), ("a", 0, 4), ("a", 8, 12))
    answer(passage, make_user(), ("a", 0, 4))

    overall = report_on(project).overall

    assert (overall["f1"], overall["alpha"]) == (pytest.approx(2 / 3), None)


def test_only_the_one_who_differs_from_the_rest_is_marked(db):
    report = report_on(answered("ab" * 8, "ab" * 8, "ab" * 8, "ba" * 6 + "ab" * 2))

    assert [row["concerns"] for row in report.people] == [
        [],
        [],
        [],
        ["Often disagrees"],
    ]


def test_an_accepted_suggestion_is_wrong_once_a_review_overrules_it(db):
    project = make_project(numbered(3))
    hint = Prediction(tuple(marks(project, "a")), ())
    publish_queue(project, [(passage.pk, hint) for passage in passages_of(project)])
    user, reviewer = make_user(project), make_user(project, Role.REVIEWER)
    accepted, _ = work(project, user, "a", times=2)
    [changed] = work(project, user, "b")

    review(accepted, reviewer, marks(project, "b"))
    review(changed, reviewer, marks(project, "a"))

    [row] = report_on(project).people
    assert (row["accepted"], row["accepted_wrong"], row["overruled"]) == (2, 1, 2)


def test_a_suggestion_is_also_wrong_by_a_known_answer_or_a_later_correction(db):
    project = make_project([*numbered(3), {"text": "known", "labels": ["b"]}])
    hint = Prediction(tuple(marks(project, "a")), ())
    *others, known = passages_of(project)
    publish_queue(project, [(passage.pk, hint) for passage in others])
    user = make_user(project)
    corrected, _, undone = work(project, user, "a", times=3)
    answer(corrected, user, "b")
    withdraw_answer(undone.answers.get())
    answer(undone, user, "b")
    known.offers.create(user=user, source=Source.TEST, suggestion=to_json(hint))
    answer(known, user, "a")

    [row] = report_on(project).people

    assert (row["answers"], row["accepted"], row["accepted_wrong"]) == (4, 3, 2)


def test_a_big_project_is_measured_by_the_worker_with_the_same_result(db, monkeypatch):
    project = answered("aab", "abb")
    live = report_on(project)
    monkeypatch.setattr(team_report, "LIVE_UP_TO", 0)

    assert report_on(project).measured_at is None
    assert project.jobs.filter(kind="team").exists()
    run_here(project, "team")

    stored = report_on(project)
    assert stored.is_current
    assert (stored.overall, stored.people) == (live.overall, live.people)
    answer(passages_of(project)[0], make_user(project), "b")
    assert not report_on(project).is_current
