import json
import re

import pytest
from django.db import connection
from django.db.models.sql.compiler import SQLCompiler
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from annotator.models import Answer, Passage, Source
from annotator.services import bulk, relabelling, rows, undoing
from annotator.services.answers import withdraw_answer
from annotator.services.changes import undo_change
from annotator.services.finals import labelled_passages
from annotator.services.labels import add_labels
from annotator.services.prepared import Prepared
from annotator.services.status import progress_of
from tests.factories import answer, import_rows, make_project, make_user, numbered
from tests.queueing import passages_of, publish_queue

pytestmark = pytest.mark.django_db


def test_a_prepared_query_gives_what_its_queryset_gives():
    project = make_project(numbered(3))
    first, second, third = passages_of(project)
    for passage in first, second, third:
        answer(passage, make_user(project), "a", seconds=1.5)
    rows.update(first.answers.get(), suggestion={"marks": [[1, None, None]]})

    def given(passages, until):
        answers = Answer.objects.filter(passage__in=passages, created_at__lte=until)
        return answers.filter(source=Source.PERSON, skipped=False).order_by("pk")

    def fields(answers):
        return [vars(each) | {"_state": each._state.adding} for each in answers]

    prepared = Prepared(given)
    for passages in [first, third], [second]:
        arguments = passages, timezone.now()
        assert len(prepared(*arguments)) == len(passages)
        assert fields(prepared(*arguments)) == fields(given(*arguments))
    assert prepared([first], project.created_at) == []


def test_an_id_that_no_column_could_hold_finds_nothing():
    assert Prepared(lambda pk: Passage.objects.filter(pk=pk))(10**30) == []


@pytest.mark.parametrize(("task", "most"), [("classify", 36), ("spans", 44)])
def test_an_answer_takes_one_turn_and_builds_no_query(client, monkeypatch, task, most):
    project = make_project(numbered(5), task=task)
    publish_queue(project, [(passage.pk, None) for passage in passages_of(project)])
    client.force_login(make_user(project))
    offsets = [0, 4] if task == "spans" else [None, None]
    marks = json.dumps([[project.labels.first().pk, *offsets]])

    def answer_to(card):
        address = re.search(r'id="answer" hx-post="([^"]+)', card.text)[1]
        return client.post(address, {"marks": marks})

    card = answer_to(client.get(reverse("label", args=[project.pk])))
    built, build = [], SQLCompiler.as_sql

    def record(compiler, *arguments, **options):
        built.append(compiler.query.model.__name__)
        return build(compiler, *arguments, **options)

    monkeypatch.setattr(SQLCompiler, "as_sql", record)
    with CaptureQueriesContext(connection) as queries:
        card = answer_to(card)

    assert "<strong>2</strong> of 5" in card.text
    assert built == []
    statements = [query["sql"].split()[0] for query in queries]
    assert statements.count("SAVEPOINT") == 1
    assert len(statements) - 2 <= most


def test_the_progress_follows_every_way_of_changing_a_label():
    lead = make_user()
    project = make_project([*numbered(5), {"text": "x", "labels": ["a"]}], lead=lead)
    first, second, third, *_ = passages_of(project)
    a, b = project.labels.all()

    def progress():
        assert progress_of(project).labelled == labelled_passages(project).count()
        return progress_of(project).labelled

    assert progress() == 1
    given = answer(first, lead, "a")
    assert progress() == 2
    answer(first, make_user(project), "b")
    assert progress() == 1
    withdraw_answer(given)
    assert progress() == 2
    bulk.label_in_bulk(project, lead, {second.pk: [a.pk], third.pk: [b.pk]})
    assert progress() == 4
    later = import_rows(project, [{"text": "text 4", "labels": ["b"]}, "new"])
    assert progress() == 5
    undoing.undo(later)
    assert progress() == 4
    relabelling.delete_label(a, lead, answers=2)
    assert progress() == 2
    [c] = add_labels(project, ["c"])
    answer(first, lead, "c")
    assert progress() == 1
    relabelling.merge_label(c, b, lead)
    assert progress() == 2
    change = relabelling.send_back(b, lead)
    assert progress() == 0
    undo_change(change, lead)
    assert progress() == 2
