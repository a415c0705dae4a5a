import csv
import io

import pytest
from django.urls import reverse

from annotator.models import Role, Side
from annotator.services.curves import curve_of
from annotator.services.labels import change_label
from annotator.services.overviews import overviews_for
from annotator.services.scores import headline_of
from annotator.services.status import progress_of
from tests.factories import answer, make_project, make_user
from tests.scored_projects import Team, scored_team, topic_rows

pytestmark = pytest.mark.django_db


def page(client, project, name="dashboard", **options):
    return client.get(reverse(name, args=[project.pk]), **options)


def test_an_empty_project_asks_for_texts(client):
    project = make_project()
    client.force_login(make_user(project, Role.LEAD))

    assert "There are no texts yet" in page(client, project).text


def test_a_few_long_documents_are_told_at_once_that_they_get_no_score(client):
    texts = [
        f"The court of case {n} has heard both sides.\n\n" * 150 for n in range(12)
    ]
    project = make_project(texts, task="spans", reserve=True)
    client.force_login(make_user(project, Role.LEAD))

    assert "it can spare 3. Import more texts" in page(client, project).text


def test_too_few_reserved_answers_give_no_number(client):
    team = Team(topic_rows(500)).label(30).train()
    client.force_login(team.lead)

    shown = page(client, team.project).text

    assert "6 of the 20 needed" in shown
    assert 'id="micro-f1"' not in shown
    assert "<svg" not in shown
    scores = client.get(f"/api/projects/{team.project.pk}/scores/").json()
    assert (scores["micro_f1"], scores["curve"]) == (None, [])


def test_the_page_the_api_and_the_csv_give_the_same_numbers(client):
    team = scored_team()
    client.force_login(team.lead)
    change_label(team.project.labels.get(name="fruit"), team.lead, name="=<b>fruit")

    shown = page(client, team.project).text
    scores = client.get(f"/api/projects/{team.project.pk}/scores/").json()
    curve, labels = (
        list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
        for name in ["curve-csv", "labels-csv"]
        for content in [page(client, team.project, name).content]
    )

    macro = scores["macro_f1"]
    assert macro["low"] < macro["value"] < macro["high"]
    assert f'id="macro-f1" class="figure" data-value="{macro["value"]}"' in shown
    assert "24 random checks" in shown
    assert [row["labels"] for row in curve] == ["24", "48", "96"]
    assert float(curve[-1]["macro_f1"]) == macro["value"]
    assert sum(int(row["examples"]) for row in labels) == scores["answers"] == 24
    assert labels[0]["label"] == "'=<b>fruit"
    assert "=&lt;b&gt;fruit" in shown


def test_a_poll_gets_a_reply_only_when_something_changed(client):
    team = Team(topic_rows(50))
    client.force_login(team.lead)
    stamp = page(client, team.project).context["stamp"]
    headers = {"HX-Request": "true", "X-Shown": stamp}

    assert page(client, team.project, headers=headers).status_code == 204
    team.label(1)
    assert page(client, team.project, headers=headers).status_code == 200


def test_an_annotator_sees_the_scores_and_nobodys_answers(client):
    team = scored_team()
    project = team.project
    client.force_login(make_user(project))

    shown = page(client, project).text

    assert 'id="micro-f1"' in shown
    assert "fruit" not in shown
    assert not any(p.text in shown for p in project.passages.filter(side=Side.RESERVED))
    for name in ["examples", "labels-csv", "confusions-csv", "rest-csv", "label-rest"]:
        assert page(client, project, name).status_code == 403
    for address in ["scores/labels/", "scores/examples/", "rest/"]:
        assert client.get(f"/api/projects/{project.pk}/{address}").status_code == 403


@pytest.mark.parametrize("percent", ["", "many", "0", "100", "nan", "-5"])
def test_a_target_that_is_no_score_is_refused(client, percent):
    project = make_project()
    client.force_login(make_user(project, Role.LEAD))
    form = {"metric": "micro_f1", "percent": percent}

    reply = client.post(reverse("target", args=[project.pk]), form, follow=True)

    assert 'class="notice error" role="alert">' in reply.text
    assert client.get(f"/api/projects/{project.pk}/scores/").json()["forecast"] is None


@pytest.mark.parametrize("role", [Role.ANNOTATOR, Role.LEAD])
def test_the_list_has_each_dashboards_figures_in_two_queries(
    role, django_assert_num_queries
):
    scored = scored_team(topic_rows(200), batches=(110,)).project
    projects, user = [make_project(), make_project(["text"]), scored], make_user()
    for project in projects:
        project.memberships.create(user=user, role=role)
    for label in "ab":
        answer(projects[1].passages.get(), make_user(), label)

    with django_assert_num_queries(2):
        overviews = overviews_for(user)

    assert overviews[-1].headline
    assert overviews == [
        (each, progress_of(each, role), headline_of(each), curve_of(each))
        for each in sorted(projects, key=lambda each: -each.pk)
    ]
