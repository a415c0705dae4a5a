import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.models import Role, Side
from annotator.samples import messages
from annotator.services.encoders import want_encoder
from annotator.services.exploring import Query, find_passages
from annotator.services.jobs import INTERACTIVE, SLOW
from annotator.services.labels import change_label
from annotator.worker.runs import run_here, work_through
from annotator.worker.sweeper import sweep
from modeling.encoders.catalog import ENGLISH
from tests.curation import final_labels, label_named, make_labelled, passages_of
from tests.factories import answer, import_rows, make_project, make_user, numbered

pytestmark = pytest.mark.django_db
LABELS = list(messages.LABELS)


@pytest.fixture
def search(client):
    def ask(project, **query):
        client.force_login(make_user(project, Role.REVIEWER))
        reply = client.get(f"/api/projects/{project.pk}/search/", query)
        assert reply.status_code == 200, reply.json()
        return reply.json()

    return ask


@pytest.fixture
def texts(search):
    return lambda *a, **query: [row["text"] for row in search(*a, **query)["results"]]


@pytest.fixture
def trained():
    rows = [
        {"text": text, "labels": [LABELS[at % 4]]} if at < 40 else text
        for at, text in enumerate(messages.texts())
    ]
    project = make_project(rows, labels=LABELS, reserve=True)
    run_here(project, "round")
    run_here(project, "preview")
    return project


def test_search_finds_every_word_in_any_script(texts):
    rows = ["我想申请退款", "Возврат денег", "100% sure_", "card lost", "lost my card"]
    project = make_project(rows)

    assert texts(project, text="退款") == rows[:1]
    assert texts(project, text="ВОЗВРАТ") == rows[1:2]
    assert texts(project, text="%") == texts(project, text="_") == rows[2:3]
    assert texts(project, text="lost card") == rows[3:]
    assert texts(project, text='"card lost"') == rows[3:4]
    assert texts(project, text='"lost lost"') == []


def test_search_sees_a_new_import_and_no_other_project(texts):
    project, _ = make_project(["one cat"]), make_project(["their cat"])
    assert texts(project, text="cat") == ["one cat"]

    import_rows(project, ["two cats"])

    assert texts(project, text="cat") == ["one cat", "two cats"]


def test_a_long_document_is_found_by_its_passages(search):
    text = "😀 Nothing here. " * 200 + "The depot is in Tartu."
    project = make_project([text], task="spans")

    [row] = search(project, text="tartu")["results"]

    assert row["start"] > 0 and row["text"] == text[row["start"] :]


def test_a_column_matches_by_its_whole_value(texts):
    rows = [
        {"id": "7", "text": "one", "city": "Riga"},
        {"id": "70", "text": "two", "city": "Riga East", "a=b": 3},
    ]
    project = make_project(rows)

    assert (
        texts(project, column="City = riga") == texts(project, column="id=7") == ["one"]
    )


def test_filters_by_state_label_and_person(texts):
    names = ["a", "empty", "disputed", "skipped", "mine"]
    project, lead = make_labelled([["a"], None, ["a"], None, None], texts=names)
    _, empty, disputed, skipped, mine = passages_of(project)
    answer(empty, make_user())
    answer(disputed, lead, "b")
    answer(skipped, lead, skipped=True)
    answer(mine, lead, "a")
    a = label_named(project, "a").pk

    for state in ["empty", "disputed", "skipped"]:
        assert texts(project, state=state) == [state]
    assert texts(project, state="unlabelled") == ["disputed", "skipped"]
    assert texts(project, label=a) == ["a", "mine"]
    assert texts(project, person=lead.pk) == ["disputed", "mine"]
    assert texts(project, person=lead.pk, label=a, state="labelled") == ["mine"]


def test_filters_by_prediction_and_confidence(search, trained):
    label = trained.labels.first()

    rows = search(trained, predicted=label.pk, min_confidence=50, order="surest")
    sure = [row["confidence"] for row in rows["results"]]

    assert {row["predicted"]["labels"][0] for row in rows["results"]} == {label.name}
    assert sure == sorted(sure, reverse=True) and sure[-1] >= 0.5


@pytest.mark.parametrize(("order", "sign"), [("surest", -1), ("least_sure", 1)])
def test_an_order_by_confidence_is_that_of_a_stable_sort(trained, order, sign):
    found = find_passages(trained, Query(order=order))

    rows = sorted(found.predictions.tolist(), key=lambda row: sign * row[2])
    assert len(rows) > 20
    assert found.ids.tolist() == [passage for passage, *_ in rows]


def test_what_is_kept_for_scoring_follows_a_test_set_and_its_undo(texts):
    project = make_project(numbered(3))
    assert texts(project, state="reserved") == []

    rows = [{"text": "tested", "labels": ["a"]}]
    test_set = import_rows(project, rows, is_test_set=True)
    assert texts(project, state="reserved") == ["tested"]

    answer(test_set.passages.get(), make_user(project), "a")  # So the undo keeps it.
    run_here(project, "undo-import", subject=test_set.pk)
    assert texts(project, state="reserved") == []


def test_a_reserved_item_shows_no_prediction(search, trained):
    rows = search(trained, limit=1000)["results"]

    assert {(row["reserved"], row["predicted"] is None) for row in rows} == {
        (True, True),
        (False, False),
    }


def test_an_old_prediction_of_a_retired_label_is_no_prediction(search, trained):
    label = trained.labels.first()
    change_label(label, make_user(), retired=True)

    rows = search(trained, predicted=label.pk)["results"]

    assert {row["predicted"] for row in rows} == {None}


def test_the_pool_is_predicted_only_once_someone_looks(search):
    project, _ = make_labelled([["a"], ["b"]] * 3)
    run_here(project, "round")
    assert not project.jobs.filter(kind="preview").exists()

    assert search(project, order="surest")["waiting"]
    run_here(project, "preview", subject=project.versions.get().pk)

    found = search(project, order="surest")
    assert (found["waiting"], found["predicting"], found["count"]) == (False, False, 6)


def test_near_duplicates_come_group_by_group(search, texts):
    rows = [
        "Where is my parcel?",
        "Refund me",
        "Hi",
        "where is my  parcel?",
        "REFUND ME",
    ]
    project = make_project(rows)
    assert search(project, duplicates=True)["waiting"]

    work_through(INTERACTIVE)

    assert texts(project, duplicates=True) == [rows[at] for at in (0, 3, 1, 4)]


@pytest.mark.django_db(transaction=True)
def test_likeness_goes_by_words_and_then_by_meaning(client, search, texts, worker):
    rows = ["I forgot my password", "The parcel is late", "My parcel is very late"]
    project = make_project(rows)
    worker.start()
    like = passages_of(project)[2].pk
    assert search(project, like=like)["by_words"]
    assert texts(project, like=like)[:2] == [rows[2], rows[1]]

    run_here(project, "encode")
    sweep(INTERACTIVE)  # On a busy machine, the worker is presumed dead by now.

    assert texts(project, text="cannot log in", by="meaning")[0] == rows[0]
    assert texts(project, like=like, text="the") == [rows[1]]
    page = client.get(f"/projects/{project.pk}/items/?text=I+forgot&by=meaning").text
    assert rows[0] in page and "<mark>" not in page


@pytest.mark.django_db(transaction=True)
def test_a_span_project_is_encoded_for_meaning_once_someone_searches(
    search, texts, worker, monkeypatch
):
    monkeypatch.setattr("annotator.worker.likeness.ENCODED_A_TURN", 2)
    rows = ["The parcel is late", "Your invoice is wrong", "I forgot my password"]
    project = make_project(rows, task="spans")
    want_encoder(project, ENGLISH)
    work_through(SLOW)
    assert not project.shards.exists()
    worker.start()
    assert search(project, text="cannot log in", by="meaning")["by_words"]

    work_through(SLOW)
    run_here(project, "encode")

    assert project.shards.count() == 2
    assert texts(project, text="cannot log in", by="meaning")[0] == rows[2]
    assert not search(project, like=passages_of(project)[0].pk)["by_words"]


def test_the_page_makes_as_many_queries_for_many_items_as_for_few(client):
    counts = []
    for size in (2, 60):
        project, lead = make_labelled([["a", "b"]] * size, task="multilabel")
        client.force_login(lead)
        with CaptureQueriesContext(connection) as queries:
            page = client.get(f"/projects/{project.pk}/items/?text=text&state=labelled")
        assert page.context["page"].paginator.count == size
        counts.append(len(queries))

    assert counts[0] == counts[1]


def test_texts_columns_and_labels_stay_text(client):
    bad = '<b title="x">'
    row = {"id": bad, "text": f"see {bad} here", "labels": [bad], bad: bad}
    project = make_project([row], lead=(lead := make_user()))
    client.force_login(lead)

    page = client.get(f"/projects/{project.pk}/items/", {"text": "<b"}).text

    assert "<b " not in page and "see <mark>&lt;b</mark> title" in page


@pytest.mark.parametrize(
    "query", ["label=x", "like=99999999999999999999", "column=city", "text=%00"]
)
def test_a_bad_query_gets_a_message(client, query):
    project, lead = make_labelled([None])
    client.force_login(lead)

    assert "notice error" in client.get(f"/projects/{project.pk}/items/?{query}").text
    assert client.get(f"/api/projects/{project.pk}/search/?{query}").status_code == 400


def test_confirming_gives_each_item_the_prediction_that_it_showed(client):
    project, lead = make_labelled([None] * 3, task="multilabel")
    one, two, three = (passage.pk for passage in passages_of(project))
    a, b, _ = (label.pk for label in project.labels.all())
    client.force_login(lead)

    shown = {f"shown-{one}": f"[[{a}, null, null], [{b}, null, null]]"}
    shown[f"shown-{two}"] = "[]"
    body = {"passages": [one, two, three], "action": "confirm"} | shown
    client.post(f"/projects/{project.pk}/items/label/", body)

    assert final_labels(project) == [["a", "b"], [], None]


def test_the_api_labels_in_bulk_and_only_its_author_or_a_lead_undoes_it(client):
    project, lead = make_labelled([None] * 2)
    api, ids = f"/api/projects/{project.pk}", [p.pk for p in passages_of(project)]
    client.force_login(make_user(project, Role.REVIEWER))
    body = {"passages": ids, "labels": ["b"]}
    done = client.post(f"{api}/bulk-labels/", body, "application/json").json()
    assert final_labels(project) == [["b"], ["b"]]
    undo = f"{api}/changes/{done['change']['id']}/undo/"

    client.force_login(make_user(project, Role.REVIEWER))
    assert client.post(undo).status_code == 404
    client.force_login(lead)
    assert client.post(undo).json() == {"restored": 2}


def test_a_round_finds_mistakes_among_training_answers_only(client):
    words = {"a": "late parcel courier", "b": "wrong invoice refund"}
    rows = [
        {"text": text, "labels": [name]}
        for name in words
        for text in numbered(60, words[name])
    ]
    project = make_project(rows, reserve=True, lead=(lead := make_user()))
    wrong = [
        project.passages.filter(side=side).first()
        for side in (Side.POOL, Side.RESERVED)
    ]
    for passage in wrong:
        passage.final.marks.update(label=label_named(project, "b"))
    client.force_login(lead)
    address = f"/api/projects/{project.pk}/mistakes/"

    run_here(project, "round")
    assert project.jobs.filter(kind="mistakes", state="queued").exists()
    run_here(project, "mistakes")

    [found] = client.get(address).json()
    assert (found["passage"], found["suggested"]) == (wrong[0].pk, {"labels": ["a"]})
    run_here(project, "round")
    assert not project.jobs.filter(kind="mistakes", state="queued").exists()
    body = {"passages": [wrong[0].pk], "labels": ["a"]}
    client.post(f"/api/projects/{project.pk}/bulk-labels/", body, "application/json")
    assert client.get(address).json() == []
