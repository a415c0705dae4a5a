import pytest

from annotator.samples import messages
from annotator.services.guidelines import as_html
from annotator.services.leases import lease_next
from annotator.worker.runs import run_here
from tests.curation import final_labels, label_named, make_labelled, passages_of
from tests.factories import answer, make_project, make_user

pytestmark = pytest.mark.django_db
JSON = "application/json"


@pytest.fixture
def trained(client):
    names = ["biling", "x", "y", "z"]
    rows = [
        {"text": text, "labels": [names[at % 4]]} if at < 20 else text
        for at, text in enumerate(messages.texts())
    ]
    project = make_project(rows, labels=names, lead=(lead := make_user()))
    run_here(project, "round")
    client.force_login(lead)
    return project


def everything_shown(client, project):
    pages = ["", "label/", "items/", "labels/", "history/"]
    shown = [client.get(f"/projects/{project.pk}/{page}").text for page in pages]
    export = client.get(f"/api/projects/{project.pk}/export/")
    return "".join(shown) + b"".join(export.streaming_content).decode()


def test_a_rename_shows_everywhere_and_an_open_item_is_still_saved(client, trained):
    label, annotator = label_named(trained, "biling"), make_user(trained)
    passage = lease_next(trained, annotator).passage

    page = f"/projects/{trained.pk}"
    client.post(f"{page}/labels/{label.pk}/", {"name": "billing", "hue": 0})
    assert "biling" not in everything_shown(client, trained)
    assert "renamed “biling” to “billing”" in client.get(f"{page}/changes/").text

    client.force_login(annotator)
    body = {"marks": f"[[{label.pk}, null, null]]"}
    client.post(f"{page}/passages/{passage.pk}/answer/", body)
    assert final_labels(trained).count(["billing"]) == 6


def test_deleting_says_what_it_affects_and_the_old_model_forgets_it(client, trained):
    address = (
        f"/projects/{trained.pk}/labels/{label_named(trained, 'biling').pk}/delete/"
    )
    items = trained.items.count()

    assert "It is in 5 answers" in client.get(address).text
    client.post(address, {"answers": 5}, follow=True)

    assert trained.items.count() == items
    assert "biling" not in everything_shown(client, trained)


def test_a_retired_label_keeps_its_answers_and_is_never_suggested(client, trained):
    api, label = f"/api/projects/{trained.pk}", label_named(trained, "biling")

    client.patch(f"{api}/labels/{label.pk}/", {"retired": True}, JSON)

    guesses = client.post(f"{api}/next/").json()["guesses"]
    assert {guess["label"] for guess in guesses} == {"x", "y", "z"}
    assert final_labels(trained).count(["biling"]) == 5
    assert not client.post(f"{api}/labels/", {"name": "Biling"}, JSON).json()["retired"]


def test_the_api_adds_splits_merges_and_deletes_and_keeps_a_history(client):
    project, lead = make_labelled([["a"], ["b"], ["c"]])
    a, b, c = (
        f"/api/projects/{project.pk}/labels/{x.pk}/" for x in project.labels.all()
    )
    api = f"/api/projects/{project.pk}"
    client.force_login(lead)

    many = {"labels": [{"name": "d", "key": "d"}, {"name": "e", "group": "G"}]}
    d, _ = client.post(f"{api}/labels/many/", many, JSON).json()["labels"]
    client.post(f"{a}split/", {"labels": ["a1"]}, JSON)
    client.post(f"{b}merge/", {"into": d["id"]}, JSON)
    assert client.delete(c).status_code == 400
    answers = client.get(f"{c}impact/").json()["answers"]
    assert client.delete(f"{c}?answers={answers}").status_code == 204

    assert d["key"] == "D" and final_labels(project) == [None, ["d"], None]
    events = client.get(f"{api}/events/").json()["results"]
    assert [event["text"] for event in events if event["user"] == lead.username] == [
        "added “d”, “e”",
        "added “a1”",
        "sent back 1 item of “a” to be split",
        "merged “b” into “d”, changing 1 answer",
        "deleted “c”, which was in 1 answer",
    ]


def test_the_list_counts_only_the_answers_that_stand(client):
    project, lead = make_labelled([["a"], ["a"], None])
    for name in "ab":
        answer(passages_of(project)[2], lead, name)
    client.force_login(lead)

    rows = client.get(f"/projects/{project.pk}/labels/").context["labels"]

    assert [uses for _, uses in rows] == [2, 1, 0]


def test_annotators_read_the_guidelines_but_cannot_write_them(client):
    project, lead = make_labelled([None])
    address = f"/api/projects/{project.pk}/guidelines/"
    client.force_login(lead)
    client.put(address, {"markdown": "Be **brief**."}, JSON)
    client.force_login(make_user(project))

    assert client.put(address, {"markdown": ""}, JSON).status_code == 403
    assert "<strong>brief</strong>" in client.get(f"/projects/{project.pk}/guide/").text


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "[x](javascript:alert(1))",
        "![x](https://example.com/pixel.png)",
        "|a|\n|:-:|\n|b|",
    ],
)
def test_guidelines_can_run_load_and_style_nothing(markdown):
    html = as_html(markdown)

    assert not any(bad in html for bad in ["<script", "<img", '="javascript', "style="])


def test_a_tag_in_the_guidelines_is_shown_as_text():
    assert as_html("Mark <PERSON> too") == "<p>Mark &lt;PERSON&gt; too</p>\n"
