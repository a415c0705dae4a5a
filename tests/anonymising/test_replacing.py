import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.anonymising.identifiers import KINDS
from annotator.anonymising.places import Finder, Place
from annotator.anonymising.recall import count_hidden, measure_recall
from annotator.anonymising.replacing import replace_places
from annotator.anonymising.stand_ins import MadeUpValues, Placeholders
from annotator.formats.records import Record, Span


def hidden(text, sure=(), mentions=(), stand_in=None):
    places = Finder(mentions, KINDS).find(text, sure)
    return replace_places(Record(text), places, stand_in or Placeholders()).text


def test_repeats_parts_and_other_cases_of_a_name_are_replaced():
    text = "Anna Berg wrote. ANNA BERG's mail, anna.berg@example.org, says: ask berg."

    assert hidden(text, [Span(0, 9, "PER")]) == (
        "[PER_1] wrote. [PER_1]'s mail, [EMAIL_1], says: ask [PER_2]."
    )


def test_a_number_keeps_its_stand_in_wherever_it_stands():
    assert hidden("Tel. 4815162, again 4815162") == "Tel. [PHONE_1], again [PHONE_1]"


def test_inflected_forms_from_other_items_are_replaced():
    mentions = [("Kowalski", "person"), ("Москва", "city")]

    assert hidden("List do Kowalskiego. Живу в Москве.", mentions=mentions) == (
        "List do [PERSON_1]. Живу в [CITY_1]."
    )


@pytest.mark.parametrize(
    ("name", "repeat"),
    [
        ("Wei Li", "Li"),
        ("anna berg", "Berg"),
        ("José García", "Jose Garcia"),
        ("أحمد الخطيب", "الخطيب"),
        ("राहुल शर्मा", "शर्मा"),
        ("Anna Berg", "AnnaBerg"),
        ("Anna Berg", "anna.berg"),
        ("Dr Anna Berg", "anna-berg"),
    ],
)
def test_a_name_is_found_again_as_people_write_it(name, repeat):
    assert hidden(f"Dr ({repeat})", mentions=[(name, "PER")]) == "Dr ([PER_1])"


def test_a_name_from_another_item_does_not_hide_a_common_word():
    assert hidden("Will will come.", mentions=[("Will", "PER")]) == "[PER_1] will come."


def test_made_up_values_are_consistent_distinct_and_depend_on_the_secret():
    text = "Anna Berg; Berg; Ola Nord; Oslo; +47 21 23 45 67"
    mentions = [("Anna Berg", "PER"), ("Ola Nord", "PER"), ("Oslo", "LOC")]

    def made_up(secret):
        values = MadeUpValues(secret, [words for words, _ in mentions])
        return hidden(text, mentions=mentions, stand_in=values).split("; ")

    anna, berg, ola, _, phone = made_up(b"one")
    assert anna.split()[1] == berg
    assert not set(f"{anna} {ola}".split()) & set(text.replace(";", "").split())
    assert anna != ola
    assert len(phone) == len("+47 21 23 45 67")
    assert phone not in text
    assert made_up(b"one") == made_up(b"one") != made_up(b"two")


def test_thousands_of_people_never_share_a_made_up_name():
    values = MadeUpValues(b"secret", [])

    names = {values(Place(0, 1, "PER", f"name{number}")) for number in range(2000)}

    assert len(names) == 2000


def test_a_span_that_holds_a_hidden_name_still_covers_its_words():
    record = Record(
        "At Berg Ltd in Oslo", spans=[Span(3, 11, "ORG"), Span(15, 19, "LOC")]
    )
    record.read = [(0, 19)]

    new = replace_places(record, [Place(3, 7, "PER", "Berg")], Placeholders())

    assert [new.text[a:b] for a, b, _ in new.spans] == ["[PER_1] Ltd", "Oslo"]
    assert new.read == [(0, len(new.text))]


ranges = st.lists(st.integers(0, 26), max_size=8).map(sorted)


@settings(derandomize=True, deadline=None, database=None)
@given(span_edges=ranges, place_edges=ranges)
def test_offsets_follow_the_text(span_edges, place_edges):
    def pairs(edges):
        return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=False) if a < b]

    text = "abcdefghijklmnopqrstuvwxyz"
    spans = [Span(a, b, text[a:b]) for a, b in pairs(span_edges)]
    places = [Place(a, b, "X", text[a:b]) for a, b in pairs(place_edges)]
    gone = set("".join(place.mention for place in places))

    new = replace_places(Record(text, spans=spans), places, lambda place: "##")

    assert set(new.text) - {"#"} == set(text) - gone
    kept = {label: new.text[a:b].replace("#", "") for a, b, label in new.spans}
    for _, _, words in spans:
        assert kept.get(words, "") == "".join(c for c in words if c not in gone)


def test_half_a_name_does_not_count_as_hidden():
    mentions = [Span(0, 9, "PER"), Span(11, 19, "PER")]
    places = [
        Place(0, 4, "PER", ""),
        Place(11, 14, "PER", ""),
        Place(15, 19, "PER", ""),
    ]

    assert count_hidden("Anna Berg, Ola Nord", mentions, places) == 1


def test_recall_claims_nothing_from_few_mentions_and_never_certainty():
    assert measure_recall([]) is None
    assert measure_recall([(5, 5), (0, 0)]) is None
    assert 0.85 < measure_recall([(1, 1)] * 30).low < 0.9
    assert measure_recall([(50, 50), (50, 50), (0, 50)]).low < 0.4
