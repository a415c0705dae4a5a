import pytest

from annotator.models import Role, Suspect
from annotator.services.answers import answers_by, overruled_answers, withdraw_answer
from annotator.services.comments import add_comment, comments_for, dismiss_flags
from annotator.services.errors import Refused
from annotator.services.review_queue import case_of, waiting
from annotator.services.reviews import review, withdraw_review
from tests.factories import answer, make_project, make_user, marks
from tests.queueing import at_once, final_names, want


class Dispute:
    """A says "a", and B says "b"."""

    def __init__(self):
        self.project = project = make_project(["only"], labels="abc")
        want(project, 2)
        self.passage = project.passages.get()
        self.a, self.b = make_user(project), make_user(project)
        self.reviewer = make_user(project, Role.REVIEWER)
        answer(self.passage, self.a, "a")
        answer(self.passage, self.b, "b")

    def settle(self, label, by=None, **options):
        chosen = marks(self.project, label)
        return review(self.passage, by or self.reviewer, chosen, **options)

    def reasons(self):
        return [reason for reason, ids in waiting(self.project).items() if ids]


@pytest.fixture
def dispute(db):
    return Dispute()


def test_a_review_settles_a_disagreement_and_the_overruled_answer_stays(dispute):
    assert dispute.reasons() == ["disagreements"]

    dispute.settle("a")

    assert (final_names(dispute.passage), dispute.reasons()) == (["a"], [])
    assert not overruled_answers(dispute.a, dispute.project)
    [kept] = overruled_answers(dispute.b, dispute.project)
    assert kept.as_marks() == marks(dispute.project, "b")


def test_undoing_reviews_goes_back_a_step_at_a_time(dispute):
    add_comment(dispute.passage, dispute.a, "", flag=True)
    first, second = dispute.settle("a"), dispute.settle("c")

    withdraw_review(second)
    assert final_names(dispute.passage) == ["a"]
    assert not overruled_answers(dispute.a, dispute.project)

    withdraw_review(first)
    assert dispute.reasons() == ["disagreements", "flags"]
    assert not overruled_answers(dispute.b, dispute.project)


def test_a_judged_answer_cannot_be_changed_or_undone(dispute):
    dispute.settle("a")

    with pytest.raises(Refused, match="has settled"):
        answer(dispute.passage, dispute.b, "a")
    with pytest.raises(Refused, match="has settled"):
        withdraw_answer(answers_by(dispute.b, dispute.project).get())


def test_correcting_your_answer_after_your_own_review_changes_the_label(db):
    project = make_project(["only"], labels="abc")
    passage, alone = project.passages.get(), make_user(project, Role.LEAD)
    answer(passage, alone, "a")
    review(passage, alone, marks(project, "b"))

    answer(passage, alone, "c")

    assert final_names(passage) == ["c"]


def test_a_repeat_is_harmless_but_a_review_of_a_stale_page_is_refused(dispute):
    seen = case_of(dispute.passage).seen
    verdict = dispute.settle("a", seen=seen)

    assert dispute.settle("a", seen=seen) == verdict
    with pytest.raises(Refused, match="while you looked"):
        dispute.settle("b", by=make_user(dispute.project, Role.LEAD), seen=seen)


def test_of_two_reviews_at_the_same_instant_one_stands(transactional_db):
    dispute = Dispute()
    seen = case_of(dispute.passage).seen

    def settling(label, reviewer):
        def settle(project):
            try:
                review(
                    project.passages.get(), reviewer, marks(project, label), seen=seen
                )
            except Refused:
                return []
            return [label]

        return settle

    won = at_once(
        dispute.project, settling("a", make_user()), settling("b", make_user())
    )

    assert sorted(won) == [[], final_names(dispute.passage)]


def test_a_flag_after_a_review_asks_again_until_it_is_confirmed_or_dismissed(dispute):
    dispute.settle("a")
    for close in [lambda: dispute.settle("a"), lambda: dismiss_flags(dispute.passage)]:
        add_comment(dispute.passage, dispute.b, "Look again", flag=True)
        add_comment(dispute.passage, dispute.b, "Look again", flag=True)
        assert dispute.reasons() == ["flags"]

        close()

        assert dispute.reasons() == []
    assert dispute.passage.comments.count() == 2


def test_an_annotator_sees_only_their_comments_and_the_reviewers_afterwards(dispute):
    for person, text in [(dispute.a, "A"), (dispute.b, "B"), (dispute.reviewer, "R")]:
        add_comment(dispute.passage, person, text, flag=False)

    def read(user, role=Role.ANNOTATOR):
        return "".join(c.text for c in comments_for(user, role, dispute.project))

    assert (read(dispute.a), read(dispute.reviewer, Role.REVIEWER)) == ("A", "ABR")
    dispute.settle("a")
    assert (read(dispute.a), read(make_user(dispute.project))) == ("AR", "")


def test_a_likely_mistake_offers_the_models_label_and_leaves_once_reviewed(dispute):
    project, passage = dispute.project, dispute.passage
    answer(passage, dispute.b, "a")
    suggested = marks(project, "c")
    Suspect.objects.create(
        project=project, passage=passage, answer=passage.final, score=1, marks=suggested
    )

    agreed, hint = case_of(passage).options

    assert dispute.reasons() == ["mistakes"]
    assert (len(agreed.answers), agreed.is_final, hint.marks) == (2, True, suggested)
    dispute.settle("a")
    assert dispute.reasons() == []
