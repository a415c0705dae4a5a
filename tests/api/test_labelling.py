import json

import pytest
from rest_framework.test import APIClient

from annotator.models import Role
from annotator.services.accounts import create_token
from annotator.services.status import progress_of
from tests.factories import make_project, make_user, numbered
from tests.queueing import final_names, let_leases_expire, passages_of


class Person:
    def __init__(self, project, role=Role.ANNOTATOR):
        self.root = f"/api/projects/{project.pk}/"
        token = create_token(make_user(project, role), "tests")
        self.http = APIClient(headers={"Authorization": f"Token {token}"})

    def next(self):
        reply = self.http.post(f"{self.root}next/")
        return reply.json()["passage"] if reply.status_code == 200 else None

    def answer(self, passage, **body):
        body["passage"] = passage
        return self.http.post(f"{self.root}answers/", body, format="json")

    def undo(self, answer_id):
        return self.http.delete(f"{self.root}answers/{answer_id}/")

    def answers(self):
        return self.http.get(f"{self.root}answers/").json()["results"]


@pytest.fixture
def project(db):
    return make_project(numbered(3), labels=["refund", "delivery"])


def test_each_item_is_exported_once_with_its_last_answer_and_a_skip_not_at_all(project):
    a, b = Person(project, Role.LEAD), Person(project, Role.REVIEWER)
    one, two, three = (passage.pk for passage in passages_of(project))
    a.answer(one, labels=["refund"])
    b.answer(one, labels=["refund"])
    a.answer(two, labels=["refund"])
    a.answer(two, labels=["delivery"])
    a.answer(three, skipped=True)

    rows = [
        json.loads(row)
        for row in a.http.get(f"{a.root}export/").getvalue().splitlines()
    ]

    assert [(row["text"], *row["labels"]) for row in rows] == [
        ("text 0", "refund"),
        ("text 1", "delivery"),
    ]
    assert progress_of(project).labelled == 2


def test_a_retry_is_no_error_and_does_not_label_the_next_item(project):
    a = Person(project)
    passage = a.next()
    first = a.answer(passage, labels=["refund"])
    following = a.next()

    again = a.answer(passage, labels=["refund"])

    assert (again.status_code, again.json()) == (201, first.json())
    assert a.next() == following
    assert progress_of(project).labelled == 1


def test_an_old_page_can_answer_after_its_item_has_gone_to_another(project):
    a, b = Person(project), Person(project)
    passage = a.next()
    let_leases_expire()
    assert b.next() == passage
    b.answer(passage, labels=["refund"])

    assert a.answer(passage, labels=["delivery"]).status_code == 201

    assert [row["labels"] for row in a.answers()] == [["delivery"]]
    assert [row["labels"] for row in b.answers()] == [["refund"]]


def test_an_annotator_cannot_answer_what_the_queue_did_not_give_them(project):
    a, b = Person(project), Person(project)
    passage = b.next()
    b.answer(passage, labels=["refund"])

    assert a.answer(passage, labels=["delivery"]).status_code == 404
    assert final_names(project.passages.get(pk=passage)) == ["refund"]


def test_only_its_author_can_undo_an_answer_and_then_gets_the_item_again(project):
    a, lead = Person(project), Person(project, Role.LEAD)
    passage = a.next()
    given = a.answer(passage, labels=["refund"]).json()
    a.next()

    assert lead.undo(given["id"]).status_code == 404
    assert a.undo(given["id"]).status_code == 204
    assert (a.next(), a.answers()) == (passage, [])


@pytest.mark.parametrize(
    "body",
    [
        {"label": "refund"},
        {"labels": ["unheard of"]},
        {"labels": ["refund", "delivery"]},
        {"labels": ["refund"], "skipped": True},
        {"labels": ["refund"], "seconds": "inf"},
        {"spans": [{"start": 0, "end": 4, "label": "refund"}]},
    ],
)
def test_a_bad_answer_is_refused_and_nothing_is_stored(project, body):
    a = Person(project)

    assert a.answer(a.next(), **body).status_code == 400
    assert a.answers() == []
