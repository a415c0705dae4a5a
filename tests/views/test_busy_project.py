"""Changes that reach far, made in a project that uses every feature at once."""

import pytest
from django.apps import apps
from django.urls import reverse
from django.utils import timezone

from annotator.models import Deletion, Role, Side, Source
from annotator.services import (
    bulk,
    model_labels,
    relabelling,
    sharing,
    undoing,
)
from annotator.services.answers import store_answer
from annotator.services.comments import add_comment
from annotator.services.deletions import finish_deletions
from annotator.services.invitations import invite
from annotator.services.known_answers import make_known
from annotator.services.label_searches import start_search
from annotator.services.labels import change_label
from annotator.services.leases import lease_next
from annotator.services.projects import delete_project
from annotator.services.reviews import review
from annotator.services.targets import set_target
from annotator.services.team_report import store_report
from annotator.services.versions import pin_version
from annotator.worker.runs import run_here
from modeling.types import Guess, Prediction
from tests.factories import answer, make_project, make_user, marks
from tests.queueing import publish_queue
from tests.scored_projects import scored_team, topic_rows

pytestmark = pytest.mark.django_db

PAGES = [
    *["dashboard", "examples", "label-rest", "label", "history", "review", "settled"],
    *["items", "labels", "changes", "model", "imports", "exports", "team", "agreement"],
    *["sharing", "labels-csv", "confusions-csv"],
]


def busy_project():
    """A project and its lead. Every kind of row speaks of its label "fruit"."""
    team = scored_team(topic_rows(200), batches=(50, 60))
    project, lead = team.project, team.lead
    ann, bob = make_user(project), make_user(project)
    fruit = project.labels.get(name="fruit")
    disputed, known, in_bulk, by_model, *_ = project.passages.filter(
        side=Side.POOL, final=None
    )
    for passage in (disputed, known):
        answer(passage, ann, "fruit")
        answer(passage, bob, "tools")
    add_comment(disputed, ann, "Both?", flag=True)
    review(known, lead, marks(project, "fruit"))
    make_known(known, by=lead)
    bulk.label_in_bulk(project, lead, {in_bulk.pk: [fruit.pk]})
    store_answer(by_model, marks(project, "fruit"), source=Source.MODEL)
    sharing.assign(project, bob, by=lead, count=2)
    invite(project, by=lead, role=Role.ANNOTATOR)
    start_search(fruit)
    set_target(project, "micro_f1", 0.99)
    pin_version(project, 1)
    run_here(project, "round")
    run_here(project, "mistakes")
    store_report(project)
    lease_next(project, lead)
    return project, lead


def merge(project, lead):
    fruit, tools, _ = project.labels.all()
    relabelling.merge_label(fruit, tools, lead)


def delete(project, lead):
    relabelling.delete_label(project.labels.first(), lead, answers=1000)


def split(project, lead):
    relabelling.send_back(project.labels.first(), lead, ["berries"])


def undo_import(project, lead):
    undoing.undo(project.imports.get())


@pytest.mark.parametrize("change", [merge, delete, split, undo_import])
def test_every_page_opens_after_a_change_and_after_the_next_round(change, client):
    project, lead = busy_project()
    client.force_login(lead)

    def broken_pages():
        addresses = (reverse(name, args=[project.pk]) for name in PAGES)
        return [page for page in addresses if client.get(page).status_code != 200]

    change(project, lead)
    assert not broken_pages()
    run_here(project, "round")
    assert not broken_pages()
    assert not project.passages.filter(
        final__in=model_labels.answers_of_the_model(project)
    )


def test_deleting_the_project_leaves_only_its_people():
    delete_project(busy_project()[0])
    Deletion.objects.update(due=timezone.now())  # The second look at its folder.
    finish_deletions()

    tables = apps.get_app_config("annotator").get_models()
    assert [table.__name__ for table in tables if table.objects.exists()] == ["User"]


def test_a_suggestion_of_a_retired_label_does_not_become_one_of_no_label(client):
    project = make_project(["text"], lead=(lead := make_user()))
    [said] = marks(project, "a")
    prediction = Prediction((said,), (Guess(said, 0.9),))
    publish_queue(project, [(project.passages.get().pk, prediction)])
    change_label(project.labels.first(), lead, retired=True)
    client.force_login(lead)

    card = client.get(reverse("label", args=[project.pk])).context["state"]
    lease = client.post(f"/api/projects/{project.pk}/next/").json()

    assert (card["suggested"], lease["suggestion"]) == (None, None)
