import csv
import io
import re
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from openpyxl.chart import BarChart
from openpyxl.styles import Font

from annotator.formats.export import Export
from annotator.formats.workbook import write_sheets
from annotator.models import Answer, AnswerMark, Side, Source
from annotator.services import export_records, export_sheets
from annotator.services.errors import Refused
from annotator.services.export_options import ExportOptions
from annotator.services.exports import Download
from annotator.worker.runs import run_here
from tests.factories import answer, import_rows, make_project, make_user, numbered
from tests.file_helpers import (
    exported,
    exported_rows,
    import_file,
    passage_of,
    rows_in,
    unzipped,
)
from tests.formats.reading_helpers import zip_of

pytestmark = pytest.mark.django_db


def table(data, **dialect):
    return list(
        csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), **dialect)
    )


@pytest.fixture
def answered():
    project = make_project(["one", "two", "three", "four"])
    ann, bo = (make_user(project, username=name) for name in ("ann", "bo"))
    one, two, three, four = project.passages.order_by("pk")
    for passage, user, label in [
        *[(one, ann, "a"), (one, bo, "a"), (two, ann, "a"), (two, ann, "b")],
        *[(four, ann, "a"), (four, bo, "b")],
    ]:
        answer(passage, user, label)
    answer(three, ann, skipped=True)
    return project


def test_each_item_leaves_once_with_its_final_label(answered):
    download = Download(answered, ExportOptions())

    rows = rows_in(b"".join(download.chunks()))

    assert [(r["text"], r["labels"]) for r in rows] == [("one", ["a"]), ("two", ["b"])]
    assert download.count == 2


def test_every_persons_answer_leaves_on_request(answered):
    rows = exported_rows(answered, each_answer=True)

    assert [(row["text"], row["annotator"], *row["labels"]) for row in rows] == [
        *[("one", "ann", "a"), ("one", "bo", "a"), ("two", "ann", "b")],
        *[("four", "ann", "a"), ("four", "bo", "b")],
    ]


def test_filters_narrow_the_export(answered):
    def texts(**options):
        return [row["text"] for row in exported_rows(answered, **options)]

    later = import_rows(answered, ["five"])

    assert texts(labels=["B"]) == ["two"]
    assert texts(contains="O", everything=True) == ["one", "two", "four"]
    assert texts(origin=later.pk, everything=True) == ["five"]
    with pytest.raises(Refused, match="no label “c”"):
        texts(labels=["c"])


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_no_label_applies_is_not_unlabelled_after_a_move(format):
    project, other = make_project(["one", "two"]), make_project()
    answer(passage_of(project, "one"), make_user(project))

    import_file(other, exported(project, format, everything=True), f"a.{format}")

    assert [row["labels"] for row in exported_rows(other, everything=True)] == [
        [],
        None,
    ]


def sides(project):
    parts = unzipped(exported(project, everything=True, split=True))
    return {
        (r["id"], r["text"].lower()): name
        for name in parts
        for r in rows_in(parts[name])
    }


def test_a_split_keeps_duplicates_together_and_items_on_their_side():
    project = make_project([*numbered(300), *numbered(300, "TEXT")], reserve=True)
    before = sides(project)

    import_rows(project, numbered(200, "later"))

    assert before.items() <= sides(project).items()
    assert len({(text, side) for (_, text), side in before.items()}) == 300
    reserved = project.passages.filter(side=Side.RESERVED).values_list(
        "item", flat=True
    )
    in_test = {
        int(pk) for (pk, _), side in sides(project).items() if side == "test.jsonl"
    }
    assert in_test == set(reserved)
    assert 30 < list(before.values()).count("dev.jsonl") < 100


@pytest.mark.django_db(transaction=True)
def test_predictions_fill_the_rest_and_are_marked_as_the_models():
    known = [
        {"text": f"{w} {n}", "label": w} for w in ("late", "bent") for n in range(4)
    ]
    project = make_project([*known, "so very late"], labels=())
    with pytest.raises(Refused, match="no model yet"):
        exported(project, predictions=True)
    run_here(project, "round")

    first, *_, guessed = exported_rows(project, predictions=True)

    assert (first["source"], "confidence" in first) == ("import", False)
    assert (guessed["labels"], guessed["source"]) == (["late"], "model")
    assert 0.5 < guessed["confidence"] <= 1


def test_the_models_saved_labels_leave_only_on_request():
    project = make_project(["one", "two"])
    passage = passage_of(project, "one")
    saved = Answer.objects.create(project=project, passage=passage, source=Source.MODEL)
    AnswerMark.objects.create(answer=saved, label=project.labels.get(name="b"))

    [row] = exported_rows(project, model_labels=True)

    assert (row["labels"], row["source"]) == (["b"], "model")
    assert exported_rows(project) == []


@pytest.mark.django_db(transaction=True)
def test_an_export_is_one_moment(monkeypatch):
    monkeypatch.setattr(export_records, "ROWS_AT_ONCE", 1)
    monkeypatch.setattr("annotator.formats.export.CHUNK_BYTES", 1)
    project = make_project(numbered(5))
    user, last = make_user(project), passage_of(project, "text 4")
    chunks = Download(project, ExportOptions(everything=True)).chunks()
    first = next(chunks)

    def meanwhile():
        answer(last, user, "a")
        connection.close()

    with ThreadPoolExecutor() as others:
        others.submit(meanwhile).result()

    assert [row["labels"] for row in rows_in(first + b"".join(chunks))] == [None] * 5
    assert len(exported_rows(project)) == 1


def test_the_users_csv_comes_back_whole_with_labels_beside_it():
    project = make_project()
    content = 'Survey\nText;Shop\nYes;Riga\n\n;Oslo\nYes;Riga\n"=Late;\nagain";Oslo\n'
    import_file(project, content)
    user = make_user(project)
    for passage, label in zip(project.passages.order_by("pk"), "aba", strict=True):
        answer(passage, user, label)

    assert table(exported(project, "spreadsheet"), delimiter=";") == [
        ["Survey"],
        ["Text", "Shop", "label", "source", "confidence"],
        ["Yes", "Riga", "a", "person", ""],
        [],
        ["", "Oslo"],
        ["Yes", "Riga", "b", "person", ""],
        ["'=Late;\nagain", "Oslo", "a", "person", ""],
    ]


def test_the_users_workbook_keeps_its_values_formulas_and_other_sheets():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [("text", "label", "sum"), ("Late", "=b", "=1+1"), ("Bent", None, 2.5)]:
        book.active.append(row)
    book.active["B2"].data_type = "s"
    book.create_sheet("Notes")["A1"] = "Mine"
    book.save(file)
    project = make_project()
    import_file(project, file.getvalue(), "a.xlsx")

    back = openpyxl.load_workbook(io.BytesIO(exported(project, "spreadsheet")))

    assert list(back.active.values) == [
        ("text", "label", "sum", "Handful label", "source", "confidence"),
        ("Late", "=b", "=1+1", "=b", "import", None),
        ("Bent", None, 2.5, None, None, None),
    ]
    assert (back.active["D2"].data_type, back["Notes"]["A1"].value) == ("s", "Mine")


def test_a_format_that_does_not_suit_the_project_is_refused(answered):
    with pytest.raises(Refused, match="Choose one of these formats"):
        exported(answered, "conll")
    with pytest.raises(Refused, match="No CSV or Excel file"):
        exported(answered, "spreadsheet")


def test_a_broken_quote_in_ones_own_sheet_does_not_cost_the_later_rows_their_labels():
    project = make_project()
    import_file(project, 'text,class\n"A" b,"c\nd",a\nFine,b\n')

    assert exported(project, "spreadsheet").endswith(b"Fine,b,,b,import,\r\n")


@pytest.mark.parametrize(("format", "is_said"), [("brat", True), ("jsonl", False)])
def test_a_format_that_loses_the_links_between_mentions_says_so(format, is_said):
    project = make_project([{"text": "To Oslo", "spans": []}], task="spans")
    project.links_mentions = True
    download = Download(project, ExportOptions(format))

    list(download.chunks())

    assert ("links between mentions" in " ".join(download.notes)) == is_said


def test_a_workbook_keeps_its_chart_and_its_cells_that_only_have_a_style():
    book, file = openpyxl.Workbook(), io.BytesIO()
    sheet = book.create_sheet("Q&A")
    for row in [(), ("text", "class"), ("Late <again>", "a & b"), ("Bent", "c")]:
        sheet.append(row)
    for address in "B2", "C3", "H3":
        sheet[address].font = Font(bold=True)
    sheet.merge_cells("A1:C1")
    sheet.add_chart(BarChart())
    book.save(file)
    project = make_project()
    import_file(project, file.getvalue(), "a.xlsx")

    data = exported(project, "spreadsheet")

    back = openpyxl.load_workbook(io.BytesIO(data))["Q&A"]
    assert [row[:6] for row in back.values][1:] == [
        ("text", "class", None, "label", "source", "confidence"),
        ("Late <again>", "a & b", None, "a & b", "import", None),
        ("Bent", "c", None, "c", "import", None),
    ]
    assert back["H3"].font.bold
    before, after = unzipped(file.getvalue()), unzipped(data)
    assert "xl/charts/chart1.xml" in after
    changed = [name for name in before if before[name] != after[name]]
    assert changed == ["xl/worksheets/sheet2.xml"]


@pytest.mark.parametrize("block", [7, 100_000])
def test_a_workbook_with_prefixes_and_no_addresses_gets_its_labels(block, monkeypatch):
    monkeypatch.setattr("annotator.formats.export.CHUNK_BYTES", block)
    rows = [["text", "class"], ["Late", "a"], ["Bent", "b"]]
    parts = unzipped(b"".join(write_sheets([("Mine", rows)], Export("classify"))))
    xml = re.sub(rb' r="\w+"', b"", parts[path := "xl/worksheets/sheet1.xml"])
    parts[path] = re.sub(rb"</?", rb"\g<0>x:", xml).replace(b"xmlns=", b"xmlns:x=")
    project = make_project()
    import_file(project, zip_of(parts), "a.xlsx")

    back = openpyxl.load_workbook(io.BytesIO(exported(project, "spreadsheet"))).active

    assert [row[2] for row in back.values] == ["label", "a", "b"]
    assert back["C1"].font.bold


def test_a_large_workbook_is_left_to_the_worker_and_a_large_csv_is_not(monkeypatch):
    monkeypatch.setattr(export_sheets, "MOST_ROWS_OF_A_LIGHT_WORKBOOK", 1)
    project, options = make_project(), ExportOptions("spreadsheet")
    import_file(project, "text\nOne\nTwo\n")
    assert not Download(project, options).needs_worker

    sheets = [("Mine", [["text"], ["Three"], ["Four"]])]
    import_file(project, b"".join(write_sheets(sheets, Export("classify"))), "a.xlsx")

    assert Download(project, options).needs_worker


def test_many_rows_with_one_text_are_read_once_and_keep_their_labels(monkeypatch):
    monkeypatch.setattr(export_sheets, "ROWS_AT_ONCE", 10)
    labels = ["a", "b", "b"] * 50
    project = make_project()
    import_file(project, "text,class\n" + "".join(f"Yes,{x}\n" for x in labels))

    with CaptureQueriesContext(connection) as queries:
        rows = table(exported(project, "spreadsheet"))

    assert [row[2] for row in rows[1:]] == labels
    reading = 'SELECT "annotator_item"."text"'
    assert sum(query["sql"].startswith(reading) for query in queries) == 1


def test_the_filter_by_words_ignores_case_in_any_script_and_is_no_pattern():
    project = make_project(["ÉMILE (1+1)", "Émile 11", "Other"])

    rows = exported_rows(project, everything=True, contains="émile (1+")

    assert [row["text"] for row in rows] == ["ÉMILE (1+1)"]
