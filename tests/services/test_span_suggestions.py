import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.models import Role, Rule, Side
from annotator.services.answers import withdraw_answer
from annotator.services.errors import Refused
from annotator.services.leases import lease_next
from annotator.services.relabelling import merge_label
from annotator.services.rules import save_rule
from annotator.services.suggestions import show_suggestion
from modeling.matching import PhraseMatcher
from modeling.phrase_index import PhraseIndex
from modeling.types import Prediction
from tests.factories import answer, make_user, marks
from tests.queueing import publish_queue
from tests.span_documents import at, passages_of, span_project

FIRST, SECOND = "Jan Kowalski mieszka tu.", "List od Jana Kowalskiego z 3/4/2021."
NAME = ("person", *at("Jan Kowalski", FIRST))
FOUND = [("Jana Kowalskiego", "person")]


@pytest.fixture
def project(db):
    return span_project(FIRST, SECOND)[0]


@pytest.fixture
def user(project):
    return make_user(project)


def suggested(project, user, predicted=()):
    """What the user is shown on the second text, as (words, label)."""
    prediction = Prediction(tuple(marks(project, *predicted)), ())
    project.leases.all().delete()
    publish_queue(project, [(passages_of(project)[1].pk, prediction)])
    lease = lease_next(project, user)
    assert lease.passage.text == SECOND
    shown = show_suggestion(lease)
    return shown and [
        (SECOND[start:end], project.labels.get(pk=label).name)
        for label, start, end in shown.marks
    ]


def add_rule(project, kind, label, text):
    rule = Rule(project=project, kind=kind)
    return save_rule(rule, label=project.labels.get(name=label), text=text)


def test_an_entity_labelled_once_is_suggested_in_its_other_forms(project, user):
    assert suggested(project, user) == []

    answer(passages_of(project)[0], user, NAME)

    assert suggested(project, user) == FOUND


def test_the_answer_records_the_suggestion_that_was_shown(project, user):
    first, second = passages_of(project)
    answer(first, user, NAME)
    suggested(project, user, predicted=[("firm", *at("List", SECOND))])
    add_rule(project, "pattern", "place", r"\d+")  # Too late to be seen.

    recorded = answer(second, user).suggestion["marks"]

    assert [SECOND[start:end] for _, start, end in recorded] == ["List", FOUND[0][0]]


def test_an_answer_that_was_taken_back_suggests_nothing(project, user):
    given_first = answer(passages_of(project)[0], other := make_user(project), NAME)
    assert suggested(project, user) == FOUND

    withdraw_answer(given_first)
    answer(passages_of(project)[0], other)

    assert suggested(project, user) == []


def test_known_entities_and_rules_follow_a_merged_label(project, user):
    answer(passages_of(project)[0], user, NAME)
    add_rule(project, "words", "person", "list")
    suggested(project, user)

    merge_label(*(project.labels.get(name=n) for n in ("person", "firm")), user)

    assert suggested(project, user) == [("List", "firm"), (FOUND[0][0], "firm")]


def test_a_reserved_answer_feeds_no_suggestion(project, user):
    first, _ = passages_of(project)
    project.passages.filter(pk=first.pk).update(side=Side.RESERVED)

    answer(first, user, NAME)

    assert suggested(project, user) == []


def test_a_reserved_passage_gets_no_suggestion(project, user):
    first, second = passages_of(project)
    answer(first, user, NAME)
    add_rule(project, "pattern", "place", r"\d+")
    project.passages.filter(pk=second.pk).update(side=Side.RESERVED)

    assert suggested(project, user) is None


def test_an_answer_that_awaits_a_second_opinion_is_not_given_away(project, user):
    first, _ = passages_of(project)
    project.passages.filter(pk=first.pk).update(wanted=2, missing=2)
    answer(first, author := make_user(project), NAME)

    assert suggested(project, user) == []
    assert suggested(project, author) == FOUND


def test_the_longest_suggestion_wins_and_people_outrank_the_model(project, user):
    answer(passages_of(project)[0], user, NAME)
    add_rule(project, "words", "place", "Kowalski\n\n list \n")
    add_rule(project, "pattern", "place", r"\d{4}")
    model = [("firm", *at(words, SECOND)) for words in (FOUND[0][0], "3/4/2021")]

    assert suggested(project, user, predicted=model) == [
        ("List", "place"),
        *FOUND,
        ("3/4/2021", "firm"),
    ]


def test_a_changed_word_list_applies_at_once(project, user):
    rule = add_rule(project, "words", "place", "list")
    suggested(project, user)

    save_rule(rule, label=rule.label, text="od")

    assert suggested(project, user) == [("od", "place")]


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("pattern", "(a", "not valid"),
        ("words", "a\n" + "b" * 201, "Line 2"),
        ("words", " \n", "Give some words"),
        ("words", "\n".join(map(str, range(50_001))), "50,000 phrases"),
    ],
    ids=["invalid", "long line", "empty", "too many"],
)
def test_a_bad_rule_is_refused_with_its_cause(project, kind, text, cause):
    with pytest.raises(Refused, match=cause):
        add_rule(project, kind, "place", text)


def test_a_pattern_that_runs_out_of_time_is_switched_off(db):
    project, lead = span_project("a" * 60 + "!")
    label = project.labels.first()
    rule = project.rules.create(label=label, kind="pattern", text=r"(a|aa)+$")

    assert show_suggestion(lease_next(project, lead)) is None

    rule.refresh_from_db()
    assert "Make it more specific" in rule.problem


def test_a_lead_manages_rules_on_the_page_and_through_the_api(project, client):
    client.force_login(make_user(project, Role.LEAD))
    api, json = f"/api/projects/{project.pk}/rules/", "application/json"
    form = {"label": project.labels.get(name="place").pk, "text": r"\d{4}"}

    page = client.post(f"/projects/{project.pk}/rules/new/?pattern", form, follow=True)
    body = {"kind": "words", "label": "Person", "text": "Kowalski"}
    words = client.post(api, body, json).json()

    assert "1 match in 2 random unread passages" in page.text
    trial = client.get(f"{api}{words['id']}/trial/").json()
    assert [find["words"] for find in trial["found"]] == ["Kowalski", "Kowalskiego"]
    shown = client.post(f"/api/projects/{project.pk}/next/").json()["suggestion"]
    assert shown["spans"][0]["label"] == "person"
    assert client.delete(f"{api}{words['id']}/").status_code == 204
    assert [row["label"] for row in client.get(api).json()["results"]] == ["place"]


WORDS = st.sampled_from(
    ["Kowalski", "Kowalskiego", "bank", "Banks", "北京", "市", "Łódź", "3.5", "O’Neil"]
)
PHRASES = st.lists(WORDS, min_size=1, max_size=3).map(" ".join)


@given(st.lists(PHRASES, max_size=6), st.lists(WORDS, max_size=12).map(" ".join))
def test_the_index_never_hides_a_phrase_that_would_match(phrases, text):
    index = PhraseIndex()
    for phrase in phrases:
        index.add(phrase)

    matching = {phrase for phrase in phrases if PhraseMatcher({phrase: 0}).find(text)}

    assert matching <= index.candidates(text)


def test_the_history_says_who_changed_rules_and_settings(db, client):
    project, lead = span_project()
    client.force_login(lead)
    api, kind = f"/api/projects/{project.pk}/", "application/json"
    words = {"kind": "words", "label": "place", "text": "Uppsala"}

    rule = client.post(f"{api}rules/", words, kind).json()["id"]
    client.delete(f"{api}rules/{rule}/")
    switches = {"allows_overlap": True, "links_mentions": False}
    client.patch(f"{api}span-settings/", switches, kind)

    assert [event.text for event in project.events.filter(user=lead)] == [
        "added a word list for “place”",
        "deleted a word list for “place”",
        "switched on overlapping spans",
    ]
