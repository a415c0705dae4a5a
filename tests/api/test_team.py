import pytest
from rest_framework.test import APIClient

from annotator.models import Role
from tests.factories import make_project, make_user


class Member:
    def __init__(self, project, user):
        self.root, self.user = f"/api/projects/{project.pk}/", user
        self.http = APIClient()
        self.http.force_authenticate(user)

    def __call__(self, method, path, status=None, **body):
        address = path if path.startswith("/") else self.root + path
        send = getattr(self.http, method)
        reply = send(address) if method == "get" else send(address, body, format="json")
        assert reply.status_code == status if status else reply.status_code < 300, (
            reply.text
        )
        data = reply.json() if reply.content else None
        return data.get("results", data) if isinstance(data, dict) else data

    def answer(self, label):
        passage = self("post", "next/")["passage"]
        self("post", "answers/", passage=passage, labels=[label])
        return passage


@pytest.fixture
def project(db):
    return make_project([{"text": "only", "desk": "north"}])


@pytest.fixture
def lead(project):
    return Member(project, make_user(project, Role.LEAD))


def test_people_are_invited_promoted_and_removed(project, lead):
    guest = Member(project, make_user(username="guest"))
    revoked, kept = (lead("post", "invitations/", role="annotator") for _ in range(2))
    lead("delete", f"invitations/{revoked['id']}/")
    assert ["link" in row for row in lead("get", "invitations/")] == [False]

    guest("post", "/api/join/", 400, token=revoked["link"].split("/")[-2])
    guest("post", "/api/join/", token=kept["link"].split("/")[-2])
    lead("put", f"members/{guest.user.pk}/", role="reviewer")

    assert [row["role"] for row in guest("get", "members/")] == ["lead", "reviewer"]
    lead("put", f"members/{guest.user.pk}/", 400, role="king")
    lead("delete", f"members/{guest.user.pk}/")
    guest("get", "members/", 404)


def test_a_disagreement_is_measured_reviewed_and_shown_to_the_overruled(project, lead):
    a, b = (Member(project, make_user(project)) for _ in range(2))
    assert lead("patch", "sharing/", answers_wanted=2)["overlap_percent"] == 100
    passage = a.answer("a")
    b.answer("b")
    b("post", "comments/", passage=passage, text="Unsure", flag=True)

    assert lead("get", "agreement/")["pairs"][0]["same"] == 0
    assert lead("get", "review-queue/") == [{"passage": passage}]
    assert lead("get", "review-queue/?reason=flags") == [{"passage": passage}]
    seen = lead("get", f"passages/{passage}/answers/")["seen"]
    lead("post", "reviews/", 400, passage=passage, label="a")
    verdict = lead("post", "reviews/", passage=passage, labels=["a"], seen=seen)

    [row] = b("get", "overruled/")
    assert (row["answer"]["labels"], row["review"]) == (["b"], verdict)
    assert (a("get", "overruled/"), a("get", "comments/")) == ([], [])
    assert lead("get", "reviews/") == [verdict]
    lead("delete", f"reviews/{verdict['id']}/")
    lead("delete", f"passages/{passage}/flags/")
    assert lead("get", "review-queue/") == [{"passage": passage}]
    assert lead("get", "review-queue/?reason=flags") == []


def test_items_are_assigned_by_column_or_id_and_taken_back(project, lead):
    other = make_user(project).pk
    lead("post", "assignments/", 400, user=other, meta={"desk": "south"})
    lead("post", "assignments/", user=other, meta={"desk": "north"})
    assert lead("post", "next/") is None

    lead("post", "assignments/", user=lead.user.pk, items=[project.items.get().pk])
    assert lead("get", "assignments/") == [{"user": lead.user.pk, "passages": 1}]
    lead("delete", f"assignments/{lead.user.pk}/")
    assert lead("get", "assignments/") == []


def test_only_a_labelled_passage_can_be_a_known_answer(project, lead):
    passage = project.passages.get().pk
    lead("put", f"known-answers/{passage}/", 400)
    lead("post", "reviews/", passage=passage, labels=["a"])

    assert lead("post", "known-answers/") == {"added": 1}
    assert lead("get", "known-answers/") == [{"passage": passage}]
    lead("delete", f"known-answers/{passage}/")
    assert lead("get", "known-answers/") == []
