import pytest

from annotator.models import Source
from annotator.services.answers import store_answer
from annotator.services.finals import settle, settle_all
from tests.factories import answer, make_project, make_user, marks, numbered
from tests.queueing import final_names, passages_of, want

PERSON, BULK, REVIEW = Source.PERSON, Source.BULK, Source.REVIEW
IMPORT, MODEL, TEST = Source.IMPORT, Source.MODEL, Source.TEST
SKIP = None

# The answers on a passage that wants two, its final label, and how many it misses.
RULE = [
    ([], None, 2),
    ([(PERSON, "a")], ["a"], 1),
    ([(PERSON, "")], [], 1),
    ([(PERSON, SKIP)], None, 2),
    ([(PERSON, "a"), (PERSON, SKIP)], ["a"], 1),
    ([(PERSON, "ab"), (PERSON, "ba")], ["a", "b"], 0),
    ([(PERSON, "a"), (PERSON, "ab")], None, 0),
    ([(PERSON, "a"), (PERSON, "")], None, 0),
    ([(PERSON, "a"), (PERSON, "a"), (PERSON, "b")], None, 0),
    ([(IMPORT, "a")], ["a"], 0),
    ([(IMPORT, "a"), (PERSON, "b")], None, 0),
    ([(BULK, "a")], ["a"], 0),
    ([(PERSON, "a"), (REVIEW, "b"), (PERSON, "a")], ["b"], 0),
    ([(MODEL, "a")], None, 2),
    ([(MODEL, "a"), (PERSON, "b")], ["b"], 1),
    ([(IMPORT, "a"), (TEST, "b")], ["a"], 0),
]


@pytest.mark.parametrize("together", [False, True])
def test_the_final_label_is_the_reviewers_else_the_unanimous_one(db, together):
    project = make_project(numbered(len(RULE)), task="multilabel")
    want(project, 2)
    for passage, (answers, _, _) in zip(passages_of(project), RULE, strict=True):
        for source, names in answers:
            store_answer(
                passage,
                marks(project, *names or ""),
                author=make_user(),
                source=source,
                skipped=names is SKIP,
            )
        if not together:
            settle(passage)
    if together:
        settle_all([passage.pk for passage in passages_of(project)])

    found = [(final_names(p), p.missing) for p in passages_of(project)]
    assert found == [(final, missing) for _, final, missing in RULE]


def test_spans_agree_only_if_their_edges_do(db):
    project = make_project(["Oslo harbour"], task="spans")
    [passage] = passages_of(project)
    a, b = make_user(), make_user()
    answer(passage, a, ("a", 0, 4))

    answer(passage, b, ("a", 0, 12))
    assert final_names(passage) is None

    answer(passage, b, ("a", 0, 4))
    assert final_names(passage) == ["a"]
