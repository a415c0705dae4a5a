import pytest

from annotator.anonymising.identifiers import KINDS, find_identifiers
from annotator.anonymising.places import Finder


def found(text, kinds=KINDS):
    return [(text[p.start : p.end], p.label) for p in Finder([], kinds).find(text)]


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("ana.o'neil+shop@mail.example.co.uk", "EMAIL"),
        ("józef@przykład.example", "EMAIL"),
        ("ana (at) example (dot) org", "EMAIL"),
        ("ana @ example.org", "EMAIL"),
        ("ana%40example.org", "EMAIL"),
        ("+47 21 23\n45 67", "PHONE"),
        ("202  555  0143", "PHONE"),
        ("555.0143", "PHONE"),
        ("06.12345678", "PHONE"),
        ("+44 (0)20 7946 0958", "PHONE"),
        ("(202) 555-0143", "PHONE"),
        ("202-555-0143", "PHONE"),
        ("030 / 23125 000", "PHONE"),
        ("01.99.00.12.34", "PHONE"),
        ("07700900123", "PHONE"),
        ("０３-１２３４-５６７８", "PHONE"),
        ("4111 1111 1111 1111", "CARD"),
        ("4111-1111-1111-1112", "CARD"),
        ("378282246310005", "CARD"),
        ("DE89 3704 0044 0532 0130 00", "ACCOUNT"),
        ("gb82west12345698765432", "ACCOUNT"),
        ("536-90-4399", "NATIONAL_ID"),
        ("390.533.447-05", "NATIONAL_ID"),
        ("44051401359", "NATIONAL_ID"),
        ("54362315K", "NATIONAL_ID"),
        ("RCCMNL83S18D969H", "NATIONAL_ID"),
        ("131052-308T", "NATIONAL_ID"),
        ("QQ 12 34 56 C", "NATIONAL_ID"),
        ("0001234-56.2015.5.02.0001", "NUMBER"),
        ("12-34.2016.7.02.0102", "NUMBER"),
        ("8.666/1993", "NUMBER"),
        ("123.456-7", "NUMBER"),
        ("4815162", "NUMBER"),
    ],
)
def test_an_identifier_is_found_whole(value, kind):
    assert found(f"Use {value} from now on.") == [(value, kind)]
    assert found(f"Mine ({value}).") == [(value, kind)]


@pytest.mark.parametrize(
    "text",
    [
        "Charge 4111 1111 1111 1111 €",
        "$ 202-555-0143",
        "Tel02079460958",
        "06 12 34 56 78 06 12 34 56 79 06 12 34 56 80",
    ],
)
def test_no_digit_is_left_beside_a_price_a_word_or_another_number(text):
    for value, _ in found(text):
        text = text.replace(value, "")

    assert not any(map(str.isdigit, text))


def test_a_short_number_counts_after_the_word_account():
    assert found("My account no. is 123456.") == [("123456", "ACCOUNT")]


@pytest.mark.parametrize(
    "text",
    [
        "Due on 2024-05-01 10:30, or 01.05.2024, for 2019-2020.",
        "From 01/02/2015 - 03/04/2015, and 2024-05-01/2024-06-30.",
        "It cost $12500000, then 1,250,000.50 or 1.250.000.",
        "Order 4711 of 12 items, pi is 3.14159265, @home.",
    ],
)
def test_dates_amounts_and_short_numbers_stay(text):
    assert found(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Nos termos da Lei 8.666/1993 e da Medida Provisória n.º 2.200-2/2001.",
        "As Leis nºs 8.666/1993, 10.520/2002 e 13.015/14.",
        "O Decreto-Lei n . 5.452/1943 e a LEI COMPLEMENTAR Nº 109/2001.",
        "Under Regulation (EU) 2016/679 and Regulation (EC) No 1907/2006.",
    ],
)
def test_the_number_of_a_law_stays(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Pela lei, o processo 1.234/2015 segue.", "1.234/2015"),
        ("Ask Mr Law 2012-3456.", "2012-3456"),
        ("Ask Zhang Lei 030/1999.", "030/1999"),
        ("Ask Zhang Lei 36110/97.", "36110/97"),
        ("Ask Lei, 36110/97.", "36110/97"),
        ("Signed: Lei\n2019/4512", "2019/4512"),
        ("Birth act no. 1234/1987", "1234/1987"),
        ("The divorce decree no. 12345/2018", "12345/2018"),
        ("Il decreto n. 1234/2019 del Tribunale", "1234/2019"),
        ("Inquérito MP nº 12.345/2019", "12.345/2019"),
        ("My mother-in-law (no. 36110/97)", "36110/97"),
        ("Lei 8.666/1993, 390.533.447-05", "390.533.447-05"),
    ],
)
def test_a_word_for_a_law_frees_no_other_number(text, value):
    assert [words for words, _ in found(text)] == [value]


def test_a_plain_number_is_a_phone_after_a_word_for_one():
    assert found("Tel. 4815162, order 4815163") == [
        ("4815162", "PHONE"),
        ("4815163", "NUMBER"),
    ]


def test_other_numbers_are_hidden_with_the_phones():
    assert found("Order 4815163", ["PHONE"]) == [("4815163", "NUMBER")]
    assert found("Order 4815163", ["EMAIL"]) == []


def test_only_the_kinds_asked_for_are_found():
    assert found("ana@example.org, +1 202 555 0143", ["EMAIL"]) == [
        ("ana@example.org", "EMAIL")
    ]


@pytest.mark.parametrize("unit", ["1", "1 ", "a", "a.", "A1-", "(1"])
def test_a_long_run_of_anything_is_got_through(unit):
    text = "@ " + unit * 20_000

    assert all(span.end <= len(text) for span in find_identifiers(text, KINDS))
