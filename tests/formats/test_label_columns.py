import json

import pytest

from annotator.formats.records import FormatError
from tests.formats.reading_helpers import read

ONE_HOT = (
    "id,text,late,damaged\n1,Both,{1},{1}\n2,Fine,{0},{0}\n3,Slow,{1},{0}\n4,New,,\n"
)


@pytest.mark.parametrize(
    "ticks",
    [
        *[("0", "1"), ("0.0", "1.0"), ("FALSE", "TRUE"), ("No", " Yes")],
        *[("0.00E+00", "1.00E+00"), ('"0,00"', '"1,00"'), ("FALSCH", "WAHR")],
    ],
)
def test_a_column_for_each_label_gives_its_title_to_the_rows_ticked(ticks):
    result = read(ONE_HOT.format(*ticks), "a.csv", "multilabel")

    assert result.labels == [["late", "damaged"], [], ["late"], None]
    assert not any(record.meta for record in result.records)
    assert "labels from the columns “late”, “damaged”" in result.notes


def test_json_objects_can_have_a_key_for_each_label():
    row = json.dumps({"text": "Slow", "late": True, "damaged": False})

    assert read(row, "a.jsonl", "multilabel").labels == [["late"]]


def test_a_rare_label_and_a_late_note_are_told_apart_past_the_first_rows():
    rows = ["text,late,damaged,rude,notes", *["Both,x,X,,"] * 300, "Rude,,,x,Ask Ann"]

    last = read("\n".join(rows), "a.csv", "multilabel").records[-1]

    assert (last.labels, last.meta) == (["rude"], {"notes": "Ask Ann"})


def test_a_slip_or_a_row_of_totals_costs_only_its_row():
    rows = ["text,late,damaged", *["Slow,1,0"] * 2, "Unsure,?,0", ",5,0"]

    result = read("\n".join(rows), "a.csv", "multilabel")

    assert result.labels == [["late"]] * 2
    assert [error.cause for error in result.errors] == [
        "“?” under “late” is neither yes nor no",
        "it has no text",
    ]


def test_a_column_of_small_counts_is_no_label():
    content = "text,late,bent,replies\nA,1,0,0\nB,0,1,1\nC,1,1,3\n"

    result = read(content, "a.csv", "multilabel")

    assert result.labels == [["late"], ["bent"], ["late", "bent"]]


def test_with_one_label_per_item_no_tick_is_no_answer():
    result = read("text,late,damaged\nSlow,1,0\nBent,0,1\nNew,0,0\n", "a.csv")

    assert result.labels == [["late"], ["damaged"], None]


@pytest.mark.parametrize(
    ("content", "task"),
    [
        ("text,user,lang,late,damaged\nBoth,ann,en,1,1\n", "multilabel"),
        ("text,late,damaged\nBoth,1,1\n", "classify"),
    ],
)
def test_ticks_that_may_not_be_labels_are_named_and_can_be_chosen(content, task):
    unsure = read(content, "a.csv", task)
    chosen = read(content, "a.csv", "multilabel", label_columns=["Late", "damaged"])

    assert unsure.labels == [None]
    assert "“late”, “damaged” were not read together as labels" in unsure.notes
    assert chosen.labels == [["late", "damaged"]]


@pytest.mark.parametrize("titles", ["Label 1;Label 2", "tag;tag2", "label;label"])
def test_numbered_label_columns_are_read_together(titles):
    content = f"text;{titles}\nBoth;late;damaged\nSlow;late;\nNew;;\n"

    assert read(content, "a.csv", "multilabel").labels == [
        ["late", "damaged"],
        ["late"],
        None,
    ]


def test_a_column_of_names_is_preferred_to_one_of_codes():
    assert read("text,label,label_text\nSlow,3,late\n", "a.csv").labels == [["late"]]
    assert read("text,label,label_text\nSlow,new,old\n", "a.csv").labels == [["new"]]


def test_lists_of_zeros_and_ones_are_not_taken_for_names():
    with pytest.raises(FormatError, match="does not name the labels"):
        read('text,labels\nSlow,"[0, 1, 0]"\n', "a.csv", "multilabel")
    assert read('text,labels\nSlow,"[0, 1]"\n', "a.csv", "multilabel").labels == [
        ["0", "1"]
    ]


@pytest.mark.parametrize(
    ("both", "one"),
    [
        ("('very late', 'bent')", "('bent',)"),
        ('{"very late",bent}', "{bent}"),
        ("[very late, bent]", "[bent]"),
    ],
)
def test_no_bracket_or_quote_of_a_list_stays_in_a_name(both, one):
    result = read(f"text\tlabels\nA\t{both}\nB\t{one}\n", "a.tsv", "multilabel")

    assert result.labels == [["very late", "bent"], ["bent"]]


def test_finding_no_label_column_is_said():
    assert "No column was taken as labels" in read("text,Art\nA,b\n", "a.csv").notes
