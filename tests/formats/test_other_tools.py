"""What other tools' files leave in doubt."""

import json

import pytest

from annotator.formats.records import FormatError
from tests.formats.reading_helpers import read, zip_of


def doccano(*rows):
    return "\n".join(
        json.dumps({"id": number, "text": text, "label": spans, "Comments": []})
        for number, (text, spans) in enumerate(rows)
    )


@pytest.mark.parametrize(("start", "unit"), [(5, "code points"), (6, "UTF-16 units")])
def test_doccano_offsets_are_read_in_the_way_that_fits_the_words(start, unit):
    content = doccano(("😀 in Oslo today", [[start, start + 4, "LOC"]]))

    result = read(content, "a.jsonl", "spans")

    assert result.mentions == [("Oslo", "LOC")]
    assert f"read as {unit}" in result.notes


def test_where_both_ways_fit_the_other_rows_decide():
    content = doccano(("😀😀 a b", [[5, 6, "X"]]), ("😀 in Oslo", [[6, 10, "LOC"]]))

    assert read(content, "a.jsonl", "spans").mentions == [("a", "X"), ("Oslo", "LOC")]


def test_where_doccanos_annotators_stopped_the_texts_are_unread():
    rows = [("Nothing", []), ("Oslo", [[0, 4, "LOC"]]), *[("Not opened", [])] * 30]

    spans = [r.spans for r in read(doccano(*rows), "a.jsonl", "spans").records]
    asked = read(doccano(*rows), "a.jsonl", "spans", empty_is_answer=True)

    assert (spans[0], spans[2:]) == ([], [None] * 30)
    assert asked.records[-1].spans == []


def test_brat_offsets_survive_a_text_saved_again_on_windows():
    files = {"a.txt": "To:\r\nOslo", "a.ann": "T1\tLOC 4 8\tOslo\r\n"}

    assert read(zip_of(files), "a.zip", "spans").mentions == [("Oslo", "LOC")]


def test_brat_offsets_that_miss_their_words_are_reported():
    files = {"a.txt": "Edited: to Oslo", "a.ann": "T1\tLOC 3 7\tOslo\n"}

    result = read(zip_of(files), "a.zip", "spans")

    assert not result.records
    assert str(result.errors[0]).startswith("a.ann, line 1: the text does not have")


def test_tags_stored_as_numbers_need_their_names():
    content = '{"tokens": ["In", "Oslo"], "pos_tags": [3, 9], "ner_tags": [0, 1]}'

    with pytest.raises(FormatError, match="“ner_tags” are numbers"):
        read(content, "a.jsonl", "spans")
    named = read(content, "a.jsonl", "spans", tag_names=["O", "B-LOC"])
    assert named.mentions == [("Oslo", "LOC")]


def test_conll_is_recognised_under_another_name_and_a_bad_sentence_is_reported():
    content = "In O\nOslo B-LOC\n\n" * 10 + "In O\nRiga\n"

    result = read(content, "train.txt", "spans")

    assert result.mentions == [("Oslo", "LOC")] * 10
    assert [error.line for error in result.errors] == [31]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text,answer,label\nIn Oslo,reject,late\n"),
        ("a.jsonl", '{"tokens": ["In", "Oslo"], "label": "late"}'),
        ("a.jsonl", '{"body": "In Oslo", "data": {"shop": 1}, "label": "late"}'),
    ],
)
def test_a_file_that_only_resembles_a_tools_keeps_its_labels(name, content):
    result = read(content, name)

    assert (result.texts, result.labels) == (["In Oslo"], [["late"]])
