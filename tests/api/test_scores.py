import pytest

from annotator.worker.runs import run_here
from tests.scored_projects import scored_team, topic_rows

pytestmark = pytest.mark.django_db


def test_a_lead_can_do_all_that_the_dashboard_does(client):
    team = scored_team(topic_rows(500, noise=0.2))
    client.force_login(team.lead)

    def call(method, address, body=None):
        url = f"/api/projects/{team.project.pk}/{address}"
        return getattr(client, method)(url, body, content_type="application/json")

    assert call("put", "target/", {"metric": "micro_f1", "f1": 85}).status_code == 400
    call("put", "target/", {"metric": "micro_f1", "f1": 0.1})
    assert call("get", "scores/").json()["forecast"]["outlook"] == "met"
    call("delete", "target/")
    assert call("get", "scores/").json()["forecast"] is None

    pair = call("get", "scores/labels/").json()["confusions"][0]
    query = "wanted={wanted}&found={found}".format(**pair)
    examples = call("get", f"scores/examples/?{query}").json()["results"]
    assert len(examples) == pair["times"]
    wanted = team.project.labels.get(pk=pair["wanted"])
    assert team.truth[examples[0]["text"]]["labels"] == [wanted.name]
    assert call("get", "scores/examples/?kind=odd").status_code == 400

    call("put", f"labels/{wanted.pk}/find-more/")
    labels = call("get", "scores/labels/").json()["labels"]
    assert [row["id"] for row in labels if row["sought"]] == [wanted.pk]

    assert "can hold 95%" in call("post", "rest/", {"percent": 95}).text
    assert call("get", "rest/").json()["offers"][-1] == {"percent": 99, "covers": 0}


def test_a_withdrawal_also_stops_a_job_that_has_not_run(client):
    team = scored_team(topic_rows(500, noise=0), batches=[120])
    client.force_login(team.lead)
    url = f"/api/projects/{team.project.pk}/rest/"

    assert client.post(url, {"percent": 80}).status_code == 202
    run_here(team.project, "label-rest")
    assert client.get(url).json()["labelled"] > 100
    client.post(url, {"percent": 80})
    client.delete(url)

    assert client.get(url).json()["labelled"] == 0
    assert not team.project.jobs.filter(kind="label-rest").exists()
