import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.models import Role, Side
from annotator.services.comments import add_comment
from annotator.services.invitations import invite
from annotator.services.reviews import review
from annotator.services.sharing import assign
from tests.factories import (
    answer,
    import_rows,
    make_project,
    make_user,
    marks,
    numbered,
)
from tests.queueing import final_names, want

LISTS = [
    *["team/", "team/agreement/", "team/sharing/", "history/", "history/?overruled"],
    *["review/", "review/?queue=flags", "review/settled/"],
]
API_LISTS = [
    *["members/", "invitations/", "agreement/", "assignments/", "answers/"],
    *["review-queue/", "reviews/", "overruled/", "comments/"],
]


@pytest.fixture
def lead(db, client):
    client.force_login(user := make_user())
    return user


def add_teamwork(project, lead):
    """A new member, with a passage settled, one in dispute and one assigned."""
    member = make_user(project, Role.REVIEWER)
    passages = import_rows(project, numbered(3, member.username)).passages
    passages.update(side=Side.POOL)  # Or the member's name would decide it.
    settled, disputed, _ = passages.all()
    for passage in (settled, disputed):
        answer(passage, lead, "a")
        answer(passage, member, "b")
        add_comment(passage, member, "Look", flag=True)
    review(settled, member, marks(project, "b"))
    assign(project, member, by=lead)
    invite(project, Role.ANNOTATOR, by=lead)


def test_no_list_makes_more_queries_as_it_grows(client, lead):
    project = make_project(lead=lead)
    pages = [f"/projects/{project.pk}/{page}" for page in LISTS]
    pages += [f"/api/projects/{project.pk}/{page}" for page in API_LISTS]

    def queries_for(page):
        with CaptureQueriesContext(connection) as queries:
            assert client.get(page).status_code == 200
        return len(queries)

    add_teamwork(project, lead)
    few = {page: queries_for(page) for page in pages}
    for _ in range(3):
        add_teamwork(project, lead)

    assert {page: queries_for(page) for page in pages} == few


def test_someone_alone_meets_nothing_of_teams_until_there_is_a_review_to_give(
    client, lead
):
    project = make_project([{"text": "old", "labels": ["a"]}, "new"], lead=lead)
    pages = ["", "label/", "history/", "team/"]

    def seen():
        return "".join(client.get(f"/projects/{project.pk}/{p}").text for p in pages)

    alone = seen()
    for sign in [">Review<", "Flag or comment", "Agreement", "Overruled", "Sharing"]:
        assert sign not in alone
    answer(project.passages.get(item__text="old"), lead, "b")
    assert ">Review<" in seen()


def test_annotators_are_not_shown_the_agreement(client, lead):
    project = make_project(lead=lead)
    add_teamwork(project, lead)
    assert 'id="agreement"' in client.get(project.get_absolute_url()).text

    client.force_login(make_user(project))

    assert 'id="agreement"' not in client.get(project.get_absolute_url()).text


def test_the_progress_does_not_tell_an_annotator_whether_they_agreed(client, lead):
    project = make_project(numbered(2), lead=lead)
    passage, user = project.passages.first(), make_user(project)
    answer(passage, lead, "a")
    client.force_login(user)
    root = project.get_absolute_url()

    def meters_after(label):
        answer(passage, user, label)
        pages = [client.get(page).text for page in ["/", root, f"{root}label/"]]
        status = client.get(f"/api{root}status/").json()["labelled"]
        return [re.search(r'<progress value="(\d+)', page)[1] for page in pages], status

    assert meters_after("a") == meters_after("b") == (["1"] * 3, 1)


def test_the_forms_change_roles_assign_and_add_known_answers(client, lead):
    project = make_project(["open", {"text": "old", "labels": ["a"]}], lead=lead)
    other, root = make_user(project), f"/projects/{project.pk}/team"

    client.post(f"{root}/{other.pk}/role/", {"role": Role.REVIEWER})
    client.post(f"{root}/assignments/", {"assignee": other.pk, "count": 5})
    client.post(f"{root}/known-answers/", {"origin": project.imports.get().pk})

    assert project.memberships.get(user=other).role == Role.REVIEWER
    assert project.passages.get(assignee=other).text == "open"
    assert project.known_answers.get().passage.text == "old"


@pytest.mark.parametrize(
    ("page", "sent", "message"),
    [
        ("team/assignments/", {"count": 1, "assignee": 0}, "Select a valid choice"),
        ("team/invitations/", {"role": 9}, "Select a valid choice"),
        ("team/sharing/", {"answers_wanted": 0}, "greater than or equal to 1"),
        ("review/{}/settle/", {"marks": "[1", "seen": 0}, "valid JSON"),
        ("review/{}/settle/", {"skipped": "true", "seen": 0}, "cannot be a skip"),
        ("passages/{}/comment/", {"text": " "}, "Write a comment"),
    ],
)
def test_bad_input_gets_a_message_and_changes_nothing(
    client, lead, page, sent, message
):
    project = make_project(["only"], lead=lead)
    passage = project.passages.get()
    address = f"/projects/{project.pk}/{page.format(passage.pk)}"

    assert message in client.post(address, sent, follow=True).text
    assert final_names(passage) is None
    assert not (project.invitations.exists() or project.comments.exists())


def test_a_lead_who_is_left_alone_can_stop_asking_for_second_opinions(db, client):
    project = make_project(["text"], lead=(lead := make_user()))
    client.force_login(lead)
    page = f"/projects/{project.pk}/team/"
    assert "Sharing the work" not in client.get(page).text

    want(project, 2)

    assert "Sharing the work" in client.get(page).text
