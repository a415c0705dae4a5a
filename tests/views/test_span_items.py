import pytest

from annotator.models import Side
from annotator.services.finals import final_marks
from annotator.worker.runs import run_here
from tests.curation import label_named, make_journeys, passages_of
from tests.factories import make_project, make_user, marks

pytestmark = pytest.mark.django_db


def span(label, start, end):
    return {"label": label, "start": start, "end": end}


def test_the_tagger_reads_a_stretch_and_then_what_it_is_asked_for(client, monkeypatch):
    monkeypatch.setattr("annotator.worker.pool_predictions.CHARACTERS_TAGGED", 70)
    project, lead = make_journeys()
    first, *unlabelled = (passage.pk for passage in passages_of(project)[30:])
    project.passages.filter(pk=first).update(side=Side.RESERVED)
    client.force_login(lead)
    search = f"/api/projects/{project.pk}/search/"
    towns = {"predicted": label_named(project, "town").pk, "min_confidence": 10}

    def found():
        return {r["passage"]: r for r in client.get(search, towns).json()["results"]}

    run_here(project, "preview")
    assert list(found()) == unlabelled[:3]

    assert client.post(f"{search}suggest/?text=41").status_code == 202
    assert client.get(search).json()["predicting"]
    run_here(project, "preview", subject=project.jobs.last().subject)

    assert list(found()) == [*unlabelled[:3], unlabelled[-1]]
    assert found()[unlabelled[-1]]["predicted"] == {
        "spans": [span("person", 0, 4), span("town", 13, 17)]
    }
    assert "has read every one" in client.post(f"{search}suggest/?text=41").text


@pytest.fixture
def give(client):
    project = make_project(["Oslo Riga", "Nothing"], task="spans", lead=make_user())
    client.force_login(project.memberships.get().user)

    def send(*each):
        pairs = zip(passages_of(project), each, strict=False)
        body = {"answers": [{"passage": p.pk} | given for p, given in pairs]}
        address = f"/api/projects/{project.pk}/bulk-answers/"
        return client.post(address, body, "application/json")

    return project, send


def test_the_api_gives_each_passage_its_own_spans(give):
    project, send = give

    done = send({"spans": [span("a", 0, 4), span("b", 5, 9)]}, {"spans": []}).json()

    assert done["change"]["summary"] == "confirmed 2 spans in 2 passages"
    assert list(final_marks(project.passages.order_by("pk")).values()) == [
        marks(project, ("a", 0, 4), ("b", 5, 9)),
        [],
    ]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"spans": [span("a", 0, 4), span("b", 2, 6)]}, "overlap"),
        ({"spans": [span("a", 5, 10)]}, "runs past"),
        ({"labels": ["a"]}, "a start and an end"),
        ({"span": []}, "`labels` or `spans`"),
    ],
)
def test_one_bad_answer_refuses_them_all(give, given, cause):
    project, send = give

    assert cause in send(given, {"spans": []}).text
    assert not project.answers.exists()
