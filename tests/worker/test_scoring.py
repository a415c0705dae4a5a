import pytest
from sklearn.metrics import f1_score

from annotator.models import Job, Side, Source
from annotator.services import label_searches, model_labels, targets
from annotator.services.breakdown import breakdown_of, find_outcomes
from annotator.services.curves import curve_of
from annotator.services.errors import Refused
from annotator.services.finals import labelled_passages
from annotator.services.relabelling import merge_label
from annotator.services.scores import headline_of, why_no_score
from annotator.services.versions import current_version, pin_version
from annotator.worker import held_out, scoring, versions
from annotator.worker.runs import run_here
from modeling.learners import passages_of
from modeling.types import Pool
from tests.factories import answer, import_rows, make_project, make_user
from tests.scored_projects import TOPICS, Team, place_rows, scored_team, topic_rows

pytestmark = pytest.mark.django_db


def predict(project, rows):
    pool = Pool([passages_of("classify", row["text"])[0] for row in rows])
    names = dict(project.labels.values_list("pk", "name"))
    model = versions.open_model(current_version(project))
    return [names[prediction.marks[0].label] for prediction in model.predict(pool)]


def with_random_labels(labelled, unlabelled=(), **options):
    project = make_project(labels=TOPICS, **options)
    import_rows(
        project,
        [*labelled, *(row["text"] for row in unlabelled)],
        labels_are_random=True,
    )
    run_here(project, "round")
    project.refresh_from_db()
    return project


def test_every_point_of_the_curve_is_scored_on_todays_answers(monkeypatch):
    monkeypatch.setattr(versions, "KEPT_MODELS", 1)
    team = scored_team(batches=(30, 30, 5, 55, 5))

    curve, headline = curve_of(team.project), headline_of(team.project)

    assert [(p.model, p.labels) for p in curve] == [(1, 24), (2, 48), (4, 96), (5, 100)]
    assert {point.answers for point in curve} == {headline.answers} == {25}
    assert curve[-1].scores == headline.scores
    assert curve[-1].hours == pytest.approx(125 * 9 / 3600)
    _, low, high = headline.scores["micro_f1"]
    assert low < 0.93 < high  # A tenth of the labels are drawn by chance.


def test_a_rolled_back_model_gives_the_headline():
    project = scored_team().project

    pin_version(project, 1)
    run_here(project, "round")

    assert headline_of(project).model == 1
    assert curve_of(project)[-1].model == 3


def test_merging_labels_does_not_count_against_earlier_models():
    team = scored_team()
    fruit, tools, _ = team.project.labels.all()
    before = curve_of(team.project)[1].scores["micro_recall"].value

    merge_label(fruit, tools, team.lead)

    after = curve_of(team.train().project)[1]
    assert after.model == 2
    assert after.scores["micro_recall"].value >= before - 0.02


def test_one_class_gives_no_score():
    rows = [row | {"labels": ["fruit"]} for row in topic_rows(300)]

    project = with_random_labels(rows)

    assert headline_of(project) is None
    assert "second label" in why_no_score(project)


def test_a_failure_in_scoring_keeps_the_model_and_the_queue(monkeypatch):
    team = Team(topic_rows(500)).label(100)
    with monkeypatch.context() as patch:
        patch.setattr(scoring, "draw_scores", lambda *_: 1 / 0)
        project = team.train().project

        assert current_version(project).trained_on == 80
        assert project.leases.exclude(prediction=None).count() == 100
        assert project.jobs.filter(kind="score", state=Job.State.QUEUED).exists()
        with pytest.raises(Refused, match="division by zero"):
            run_here(project, "score")

    run_here(project, "score")
    assert headline_of(project).answers == 20


def test_what_would_slow_the_round_is_left_to_a_job(monkeypatch):
    monkeypatch.setattr(held_out, "AHEAD_IF_COSTLY", 2)
    team = scored_team(
        place_rows(400), task="spans", labels=["place"], batches=(30, 110)
    )
    project = team.project
    assert headline_of(project).answers == 28
    assert curve_of(project) == []

    run_here(project, "score")

    assert [(p.model, p.answers) for p in curve_of(project)] == [(1, 28), (2, 28)]
    kinds = breakdown_of(project).kinds
    assert kinds["spurious"] == len(find_outcomes(project, kind="spurious")) > 0


def test_a_test_set_gets_the_score_that_any_tool_gives():
    project = with_random_labels(topic_rows(200))
    test = topic_rows(150, seed=1, noise=0.3)

    import_rows(project, test, is_test_set=True)
    run_here(project, "round")

    headline = headline_of(project)
    truth = [row["labels"][0] for row in test]
    assert (headline.from_test_set, headline.answers) == (True, 150)
    for average in ["macro", "micro"]:
        expected = f1_score(truth, predict(project, test), average=average)
        assert headline.scores[f"{average}_f1"].value == pytest.approx(
            expected, abs=1e-4
        )
    project.refresh_from_db()
    assert project.reserved_every == 20


def test_models_that_learnt_a_test_text_leave_the_curve():
    team = scored_team()
    learnt = labelled_passages(team.project).filter(side=Side.POOL).first()
    test = [*topic_rows(30, seed=1), team.truth[learnt.text]]

    import_rows(team.project, test, is_test_set=True)

    assert headline_of(team.project) is None
    assert [(p.model, p.labels) for p in curve_of(team.train().project)] == [(4, 95)]


def test_the_outlook_tells_a_met_target_from_a_likely_and_a_far_one():
    project = scored_team().project
    headline, curve = headline_of(project), curve_of(project)
    value, low, _ = headline.scores["micro_f1"]

    def outlook(f1, unlabelled=10**9):
        targets.set_target(project, "micro_f1", f1)
        return targets.outlook_of(project, headline, curve, unlabelled=unlabelled)

    assert outlook(low).state == "met"
    assert outlook(value).state == "probably_met"
    far = outlook((1 + value) / 2)
    assert far.state == "under_way"
    assert far.answers[0] < far.answers[1]
    assert far.hours[1] == pytest.approx(far.answers[1] * 9 / 3600, rel=0.15)
    assert outlook(0.9999, unlabelled=10).state == "out_of_reach"


def test_finding_more_of_a_label_fills_the_queue_until_it_has_enough():
    birds = [
        row for row in topic_rows(150, seed=1, noise=0) if row["labels"] == ["birds"]
    ]
    others = [row for row in topic_rows(900, noise=0.2) if row["labels"] != ["birds"]]
    others = [
        row for row in others if not set(row["text"].split()) & set(TOPICS["birds"])
    ]
    team = Team(others + birds).label(60).train()
    project, label = team.project, team.project.labels.get(name="birds")

    label_searches.start_search(label)

    first = team.train().project.leases.exclude(rank=None).order_by("rank")[:20:2]
    assert all(team.truth[lease.passage.text] in birds for lease in first)
    assert [row.label for row in breakdown_of(project).rows if row.sought] == [label]
    team.label(30).train()
    assert not label_searches.searches_in(project).exists()


def test_the_models_labels_hold_their_precision_never_train_and_can_be_withdrawn():
    rest = topic_rows(400, seed=1, noise=0.03)
    project = with_random_labels(topic_rows(900, noise=0.03), rest)
    lead, before = make_user(project), headline_of(project)
    offers = {o.percent: o.covers for o in model_labels.standing_of(project).offers}
    with pytest.raises(Refused, match="can hold 99%"):
        model_labels.label_the_rest(project, 99, user=lead)

    model_labels.label_the_rest(project, 85, user=lead)
    run_here(project, "label-rest")
    run_here(project, "round")

    truth = {row["text"]: row["labels"] for row in rest}
    given = list(model_labels.answers_of_the_model(project))
    right = [
        truth[a.passage.text] == [m.label.name for m in a.marks.all()] for a in given
    ]
    assert len(given) == pytest.approx(offers[85], rel=0.1)
    assert sum(right) / len(right) >= 0.85
    assert labelled_passages(project).count() == 900
    assert headline_of(project) == before

    answer(given[0].passage, lead, "fruit")
    assert model_labels.standing_of(project).labelled == len(given) - 1
    model_labels.withdraw(project, user=lead)
    assert not project.answers.current().filter(source=Source.MODEL).exists()
    assert labelled_passages(project).count() == 901
