import json

import pytest

from annotator.models import Role
from annotator.services.export_options import Anonymising, ExportOptions
from annotator.services.exports import Download
from annotator.services.reviews import review
from modeling.linking import suggest_chains
from tests.factories import answer, import_rows, make_user, marks
from tests.span_documents import at, span_project

JSON = "application/json"
TEXT = "Maria Lindqvist met Tomas Berg. Lindqvist paid, and Berg left."
MARIA, TOMAS = at("Maria Lindqvist", TEXT), at("Tomas Berg", TEXT)
LINDQVIST, BERG = at("Lindqvist", TEXT, 1), at("Berg", TEXT, 1)
PEOPLE = [("person", *bounds) for bounds in (MARIA, TOMAS, LINDQVIST, BERG)]
CHAIN = [list(MARIA), list(LINDQVIST)]


def exported(project, **options):
    return json.loads(b"".join(Download(project, ExportOptions(**options)).chunks()))


@pytest.fixture
def linked(db, client):
    """A project whose lead has marked four people, and linked two of them."""
    project, lead = span_project(TEXT, links_mentions=True)
    passage = project.passages.get()
    answer(passage, lead, *PEOPLE)
    client.force_login(lead)
    client.chains = f"/api/projects/{project.pk}/documents/{passage.item_id}/chains/"
    assert client.put(client.chains, {"chains": [CHAIN]}, JSON).json()["chains"]
    return project, lead


@pytest.mark.parametrize(
    ("names", "chains"),
    [
        ("Ada Byron; Byron; A. Byron; ADA BYRON; Ada", [[0, 1, 2, 3, 4]]),
        ("Jan Kowalski; Kowalskiego; Jana Kowalskiego", [[0, 1, 2]]),
        ("WHO; World Health Organization", [[0, 1]]),
        ("Anna Nowak; Piotr Nowak; Nowak; Nowak", [[2, 3]]),
        ("5 May 2020; 2020; 5 May 2020", [[0, 2]]),
        ("Robert of the north; Roberta", []),
        ("王小明; 小明", [[0, 1]]),
    ],
)
def test_repeats_and_unambiguous_short_forms_are_suggested(names, chains):
    starts = [0] + [i + 2 for i, sign in enumerate(names) if sign == ";"]
    ends = [start - 2 for start in starts[1:]] + [len(names)]

    mentions = [("name", *bounds) for bounds in zip(starts, ends, strict=True)]

    assert suggest_chains(names, mentions) == chains


def test_mentions_with_different_labels_are_not_suggested_as_one():
    assert suggest_chains("Paris Paris", [("person", 0, 5), ("place", 6, 11)]) == []


def test_chains_are_exported(linked):
    assert exported(linked[0])["chains"] == [CHAIN]


def test_links_outlast_a_correction_and_a_review_that_say_nothing_of_them(linked):
    project, lead = linked
    passage = project.passages.get()

    answer(passage, lead, *PEOPLE[:3])
    assert exported(project)["chains"] == [CHAIN]
    review(passage, make_user(project, Role.REVIEWER), marks(project, *PEOPLE))
    assert exported(project)["chains"] == [CHAIN]


def test_a_chain_goes_when_only_one_of_its_spans_is_left(linked):
    project, lead = linked

    answer(project.passages.get(), lead, *PEOPLE[:2])

    assert "chains" not in exported(project)


@pytest.mark.parametrize(
    ("chains", "cause"),
    [([[[0, 3], LINDQVIST]], "no span 0-3"), ([CHAIN, [MARIA, BERG]], "two chains")],
)
def test_a_bad_chain_is_refused_and_changes_nothing(linked, client, chains, cause):
    assert cause in client.put(client.chains, {"chains": chains}, JSON).text
    assert client.get(client.chains).json() == {"chains": [CHAIN]}


def test_the_card_stores_links_with_the_answer(linked, client):
    project, _ = linked
    rows = [[*mark, 7] for mark in marks(project, PEOPLE[1], PEOPLE[3])]

    address = f"/projects/{project.pk}/passages/{project.passages.get().pk}/answer/"
    client.post(address, {"marks": json.dumps(rows)})

    assert exported(project)["chains"] == [[list(TOMAS), list(BERG)]]


@pytest.mark.parametrize("made_up", [False, True])
def test_a_chain_gets_one_pseudonym_and_its_offsets_follow(linked, made_up):
    row = exported(linked[0], anonymising=Anonymising(made_up=made_up))

    names = [row["text"][span["start"] : span["end"]] for span in row["spans"]]
    assert names[0] == names[2]
    assert len({names[0], names[1], names[3]}) == 3
    assert [row["text"][start:end] for start, end in row["chains"][0]] == [names[0]] * 2


NESTED = {
    "text": "Ask the Bank of Uppsala now",
    "spans": [
        {"start": 8, "end": 23, "label": "firm"},
        {"start": 16, "end": 23, "label": "place"},
    ],
}


@pytest.fixture
def nesting(db):
    project, _ = span_project(allows_overlap=True)
    import_rows(project, [NESTED])
    return project


def test_nested_spans_come_in_and_go_out_whole_only_where_they_are_allowed(nesting):
    flat, _ = span_project()
    import_rows(flat, [NESTED])

    assert exported(nesting)["spans"] == NESTED["spans"]
    assert exported(flat)["spans"] == NESTED["spans"][:1]


def test_a_nested_span_survives_anonymising(nesting):
    row = exported(nesting, anonymising=Anonymising(types=["place"]))

    words = [row["text"][span["start"] : span["end"]] for span in row["spans"]]
    assert words == ["Bank of [PLACE_1]", "[PLACE_1]"]


def test_a_format_with_one_tag_for_a_token_keeps_the_longest_and_says_so(nesting):
    download = Download(nesting, ExportOptions("conll"))

    lines = b"".join(download.chunks()).decode().split("\n")

    tags = [line.split()[-1] for line in lines if line and "DOCSTART" not in line]
    assert tags == ["O", "O", "B-firm", "I-firm", "I-firm", "O"]
    assert any("overlapping" in note for note in download.notes)
