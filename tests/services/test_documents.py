import pytest

from annotator.models import Role, Side
from annotator.services.errors import Refused
from annotator.services.known_answers import make_known
from annotator.services.leases import lease_next
from annotator.services.reserve import reserved_passages, scoring_passages
from annotator.services.reviews import review
from annotator.services.suggestions import show_suggestion
from tests.factories import answer, make_user, marks
from tests.queueing import publish_queue
from tests.span_documents import DEED, at, final_spans, passages_of, span_project

JSON = "application/json"
MARIA = ("person", *at("Maria"))


class Reader:
    """Someone who has the document open through the API."""

    def __init__(self, client, project, user):
        client.force_login(user)
        self.client, self.passages = client, passages_of(project)
        self.page = f"/projects/{project.pk}/documents/{self.passages[0].item_id}/"
        self.url = f"/api{self.page}"

    def parts(self):
        return self.client.get(self.url).json()["passages"]

    def put(self, number, *spans):
        rows = [dict(zip(("label", "start", "end"), s, strict=True)) for s in spans]
        address = f"{self.url}passages/{self.passages[number].pk}/"
        return self.client.put(address, {"spans": rows}, JSON)


@pytest.fixture
def project(db):
    return span_project()[0]


def annotator_with_a_passage(project):
    user = make_user(project)
    publish_queue(project, [(passages_of(project)[-1].pk, None)])
    lease_next(project, user)
    return user


def test_an_annotator_opens_only_a_document_that_they_were_given(project, client):
    reader = Reader(client, project, make_user(project))

    assert client.get(reader.page).status_code == 404
    assert client.get(reader.url).status_code == 404
    assert reader.put(0).status_code == 404
    assert "No documents yet" in client.get(f"/projects/{project.pk}/documents/").text


def test_an_annotator_neither_sees_nor_changes_the_answers_of_others(project, client):
    first, second, *_ = passages_of(project)
    project.passages.filter(pk=second.pk).update(wanted=2, missing=2)
    answer(first, other := make_user(project), MARIA)
    answer(second, other, ("person", *at("Nobody")))
    reader = Reader(client, project, annotator_with_a_passage(project))

    seen = [(p["spans"], p["suggested"], p["closed"]) for p in reader.parts()[:2]]

    assert seen == [(None, [], True), (None, [], False)]
    assert reader.put(0).status_code == 400
    assert final_spans(project)[0] == [("Maria", "person")]


def test_a_reviewer_sees_the_final_spans_and_overrules_them(project, client):
    overruled = answer(passages_of(project)[0], make_user(project), MARIA)
    reader = Reader(client, project, make_user(project, Role.REVIEWER))
    assert reader.parts()[0]["spans"] == [{"start": 0, "end": 5, "label": "person"}]

    reader.put(0, ("person", *at("Maria Lindqvist")))

    assert final_spans(project)[0] == [("Maria Lindqvist", "person")]
    assert project.answers.current().filter(pk=overruled.pk).exists()


def test_a_page_that_is_out_of_date_overrules_nobody(project, client):
    reader = Reader(client, project, make_user(project, Role.LEAD))
    answer(reader.passages[0], make_user(project), MARIA)
    stale = {"marks": [], "shown": [], "answer": None}

    reply = client.post(f"{reader.page}passages/{reader.passages[0].pk}/", stale, JSON)

    assert "answered anew" in reply.json()["detail"]
    assert final_spans(project)[0] == [("Maria", "person")]


@pytest.mark.parametrize("body", ["", "[]", '{"marks": [[1]], "shown": []}'])
def test_an_unreadable_answer_is_refused(project, client, body):
    reader = Reader(client, project, make_user(project, Role.LEAD))

    reply = client.post(f"{reader.page}passages/{reader.passages[0].pk}/", body, JSON)

    assert (reply.status_code, project.answers.count()) == (400, 0)


def test_a_reserved_document_has_no_suggestions(project, client):
    reader = Reader(client, project, make_user(project, Role.LEAD))
    label = project.labels.get(name="place")
    project.rules.create(label=label, kind="words", text="Uppsala")
    assert sum(len(part["suggested"]) for part in reader.parts()) == 3

    project.passages.update(side=Side.RESERVED)

    assert not any(part["suggested"] for part in reader.parts())


def test_overlapping_spans_need_the_projects_setting(project, client):
    reader = Reader(client, project, make_user(project, Role.LEAD))
    nested = [("firm", *at("Bank of Uppsala")), ("place", *at("Uppsala", nth=1))]
    assert "overlap" in reader.put(2, *nested).json()["detail"]

    settings = f"/api/projects/{project.pk}/span-settings/"
    client.patch(settings, {"allows_overlap": True}, JSON)
    reader.put(2, *nested)

    assert passages_of(project)[2].final.as_marks() == sorted(marks(project, *nested))


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_spans_of_two_passages_cannot_overlap_at_their_edge(project, order):
    passages, user = passages_of(project), make_user(project, Role.LEAD)
    spans = [("firm", *at("below. Nobody")), ("person", *at("Nobody else"))]
    first, second = order
    answer(passages[first], user, spans[first])

    with pytest.raises(Refused, match="neighbouring passage"):
        answer(passages[second], make_user(project), spans[second])
    with pytest.raises(Refused, match="neighbouring passage"):
        review(passages[second], user, marks(project, spans[second]))

    project.allows_overlap = True
    answer(passages[second], user, spans[second])
    assert all(final_spans(project)[:2])


def test_spans_of_two_passages_may_touch(project):
    (first, second, *_), user = passages_of(project), make_user(project)

    answer(first, user, ("firm", *at("below. Nobody ")))
    answer(second, user, ("person", *at("else")))

    assert all(final_spans(project)[:2])


def test_a_reserved_passage_read_out_of_turn_scores_only_in_its_turn(project, client):
    project.passages.update(side=Side.RESERVED)
    reader = Reader(client, project, lead := make_user(project, Role.LEAD))
    order = list(reserved_passages(project))

    reader.put(reader.passages.index(order[1]))
    reader.put(reader.passages.index(order[3]))
    assert not scoring_passages(project)

    answer(lease_next(project, lead).passage, lead)
    assert list(scoring_passages(project)) == order[:2]

    reader.put(reader.passages.index(order[2]))
    assert list(scoring_passages(project)) == order


def test_a_known_answer_gets_the_suggestions_of_a_word_list_like_any_other(
    project, client
):
    known, lead = passages_of(project)[0], make_user(project, Role.LEAD)
    answer(known, lead, MARIA)
    make_known(known, by=lead)
    project.rules.create(label=project.labels.first(), kind="words", text="Maria")
    project.known_percent = 100

    lease = lease_next(project, user := make_user(project))

    assert lease.passage == known and len(show_suggestion(lease).marks) == 1
    assert len(Reader(client, project, user).parts()[0]["suggested"]) == 1


def test_repeats_are_whole_words(db, client):
    project, lead = span_project("Ann met Anna. ANN left; Ann's cat stayed.")
    reader = Reader(client, project, lead)

    reply = client.post(f"{reader.url}repeats/", {"start": 0, "end": 3}, JSON)

    assert [0, 3] in reply.json()["repeats"]
    assert [24, 27] in reply.json()["repeats"]
    assert [8, 11] not in reply.json()["repeats"]


def test_a_long_document_takes_no_more_queries_than_a_short_one(
    db, client, django_assert_max_num_queries
):
    project, lead = span_project(" ".join([DEED] * 10))
    for passage in passages_of(project)[::2]:
        answer(passage, lead, ("person", passage.start, passage.start + 5))
    reader = Reader(client, project, lead)

    client.get(reader.page)  # The first also asks what the database can do.

    with django_assert_max_num_queries(20):
        assert client.get(reader.page).status_code == 200


def test_the_table_of_items_opens_a_passage_in_its_document(project, client):
    reader = Reader(client, project, make_user(project, Role.REVIEWER))

    table = client.get(f"/projects/{project.pk}/items/").text

    assert f'href="{reader.page}?passage={reader.passages[1].pk}"' in table
