import json

import pytest

from annotator.formats.records import FormatError, Record, Span
from tests.formats.reading_helpers import read, write

ROWS = [{"text": "Late", "label": "late"}, {"text": "Bent", "label": "damage"}]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "content",
    [
        "\n".join(map(json.dumps, ROWS)),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        json.dumps({"version": 2, "data": ROWS}, indent=2),
        json.dumps({"text": ["Late", "Bent"], "label": ["late", "damage"]}, indent=2),
    ],
)
def test_every_usual_shape_of_json_gives_the_same_items(content, name):
    result = read(content, name)

    assert (result.texts, result.labels) == (["Late", "Bent"], [["late"], ["damage"]])


def test_a_long_list_is_read_across_blocks_with_its_lines():
    rows = [{"text": f"Item {number} é"} for number in range(20_000)]

    result = read(json.dumps(rows, indent=1), "a.json")

    assert result.texts == [row["text"] for row in rows]
    assert result.records[-1].line == 3 * 20_000 - 1


def test_a_list_that_is_cut_short_is_refused():
    with pytest.raises(FormatError, match="ends before"):
        read(json.dumps(ROWS)[:-1], "a.json")


def test_bad_lines_are_reported_and_the_rest_are_read():
    lines = [
        '{"text": "Fine", "score": NaN}',
        '{"text": "Cut',
        '{"text": "Half \\ud83d"}',
        '{"text": "Fine", "note": "\\u0000"}',
        "7",
        '{"text": "Short", "spans": [[0, 9, "X"]]}',
    ]

    result = read("\n".join(lines), "a.jsonl", "spans")

    assert [record.meta for record in result.records] == [{"score": None}]
    assert [error.line for error in result.errors] == [2, 3, 4, 5, 6]


def test_labels_that_first_appear_late_are_found():
    content = '{"text": "Unread"}\n' * 500 + '{"text": "Late", "labels": ["late"]}'

    assert read(content, "a.jsonl").labels[-1] == ["late"]


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_unread_partly_read_and_empty_items_stay_apart(format):
    records = [
        Record("Unread"),
        Record("Nothing here", spans=[]),
        Record("Oslo. Riga.", spans=[Span(0, 4, "LOC")], read=[(0, 5)]),
    ]

    data, _ = write(records, format, "spans")

    again = read(data, f"a.{format}", "spans").records
    assert [(r.spans, r.read) for r in again] == [(r.spans, r.read) for r in records]


@pytest.mark.parametrize("format", ["jsonl", "csv", "doccano", "label-studio"])
def test_a_models_labels_do_not_come_back_as_answers(format):
    guess = Record("Late", labels=["late"], extra={"source": "model", "confidence": 1})

    data, _ = write([guess], format, extra_keys=["source", "confidence"])

    assert read(data, "export.txt").labels == [None]


@pytest.mark.parametrize(
    "content",
    [
        '{"name": "My set", "texts": ["Hi", "Bye"]}',
        '{"a": {"text": "Hi"}, "b": {"text": "Bye"}}',
    ],
)
def test_texts_under_a_key_or_by_their_ids_are_each_an_item(content):
    assert read(content, "a.json").texts == ["Hi", "Bye"]


@pytest.mark.parametrize("key", ["content", "letter"])
def test_the_spans_of_a_lone_document_are_not_taken_for_items(key):
    span = '{"start": 3, "end": 7, "text": "Oslo", "label": "LOC"}'

    result = read(f'{{"{key}": "To Oslo", "entities": [{span}]}}', "a.json", "spans")

    assert (result.texts, result.mentions) == (["To Oslo"], [("Oslo", "LOC")])


def test_offsets_are_checked_against_the_words_that_a_span_quotes():
    span = '{"start": 3, "end": 6, "text": "Oslo", "label": "LOC"}'

    [error] = read(
        f'{{"text": "To Oslo", "spans": [{span}]}}', "a.jsonl", "spans"
    ).errors

    assert "should be “Oslo”, but the text there is “Osl”" in error.cause
