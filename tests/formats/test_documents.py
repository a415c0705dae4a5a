"""Folders, zips, Word, Excel and PDF, and the limits on them."""

import gzip
import io

import openpyxl
import pytest

from annotator.formats import limits
from annotator.formats.records import FormatError
from annotator.formats.reflow import reflow
from tests.formats.reading_helpers import read, zip_of

FOLDER = {
    "mail/late/10.txt": "Still waiting.\nFor weeks.",
    "mail/late/9.txt": "Not here yet.",
    "mail/damage/1.txt": "It is bent.",
    "mail/.DS_Store": "\0",
    "__MACOSX/mail/._1.txt": "\0",
}


def test_each_file_of_a_folder_is_an_item_and_its_subfolder_can_be_its_label():
    plain = read(zip_of(FOLDER), "a.zip")
    labelled = read(zip_of(FOLDER), "a.zip", folder_labels=True)

    assert plain.texts == ["It is bent.", "Not here yet.", "Still waiting.\nFor weeks."]
    assert (plain.labels, plain.errors) == ([None] * 3, [])
    assert labelled.labels == [["damage"], ["late"], ["late"]]
    assert labelled.records[0].id == "mail/damage/1.txt"


def test_an_unreadable_file_in_a_folder_is_reported_and_the_others_are_read():
    result = read(zip_of({"a.txt": "Fine", "b.pdf": "junk", "c.png": "x"}), "a.zip")

    assert result.texts == ["Fine"]
    assert [error.file for error in result.errors] == ["b.pdf", "c.png"]


def test_a_file_that_breaks_halfway_refuses_the_whole_zip():
    table = "text\n" + "Fine\n" * 1000 + '"Never closed\nLost\n'

    with pytest.raises(FormatError, match=r"b\.csv, line 1002"):
        read(zip_of({"a.txt": "Fine", "b.csv": table}), "a.zip")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt.gz", gzip.compress(b"x\n" * 60_000)),
        ("a.zip", zip_of({"a.txt": "x\n" * 60_000})),
        ("a.zip", zip_of({f"{n}.zip": zip_of({"a.txt": "x" * 40_000}) for n in "abc"})),
    ],
    ids=["gzip", "zip", "nested"],
)
def test_what_unpacks_past_the_limit_is_refused(name, content, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100_000)

    with pytest.raises(FormatError, match="unpacks to more than"):
        read(content, name)


def test_zips_nested_too_deeply_are_reported():
    content = zip_of({"a.txt": "Deep"})
    for _ in range(limits.MAX_ZIP_DEPTH):
        content = zip_of({"inner.zip": content})

    [error] = read(content, "a.zip").errors

    assert "nested more than" in error.cause


def test_an_overlong_item_is_reported_and_an_endless_line_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ITEM_CHARACTERS", 10)
    monkeypatch.setattr(limits, "MAX_ROW_CHARACTERS", 100)

    assert "the limit is 10" in str(read("Fine\n" + "x" * 11, "a.txt").errors[0])
    with pytest.raises(FormatError, match="line 2: one row runs past"):
        read("Fine\n" + "x" * 101, "a.txt")


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def test_a_table_is_found_behind_a_cover_sheet_a_title_and_a_margin():
    book = openpyxl.Workbook()
    book.active["A1"] = "Read me first"
    sheet = book.create_sheet("Answers")
    sheet["B2"] = "Survey, May"
    for cell, value in {
        "B4": "ID",
        "C4": "Text",
        "B5": 7,
        "C5": "Late",
        "B6": 8,
    }.items():
        sheet[cell] = value

    result = read(saved(book), "a.xlsx")

    [record] = result.records
    assert (record.id, record.text, record.line, record.meta) == ("7", "Late", 5, {})
    assert [error.line for error in result.errors] == [6]


def test_a_label_merged_over_rows_belongs_to_each():
    book = openpyxl.Workbook()
    for row in [("text", "label"), ("Late", "late"), ("Slow", None), ("New", None)]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")

    assert read(saved(book), "a.xlsx").labels == [["late"], ["late"], None]


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_fills_the_memory():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", "stray"

    with pytest.raises(FormatError, match="XFD1048576"):
        read(saved(book), "a.xlsx")


def test_word_is_read_as_if_its_tracked_changes_were_accepted():
    xml = (
        '<w:document xmlns:w="urn:w"><w:body><w:p><w:r><w:t>Pay </w:t></w:r>'
        "<w:del><w:r><w:delText>ten</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>five</w:t></w:r></w:ins></w:p>"
        "<w:sdt><w:p><w:r><w:t>Signed</w:t></w:r></w:p></w:sdt></w:body></w:document>"
    )

    result = read(zip_of({"word/document.xml": xml}), "a.docx")

    assert result.texts == ["Pay five\nSigned"]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("The agree-\r\nment ends here.", "The agreement ends here."),
        ("The agree\ufffement ends here.", "The agreement ends here."),
        ("A long-term, long-\nterm loan.", "A long-term, long-term loan."),
        ("Signed by Jean-\nLuc in 2020-\n2021.", "Signed by Jean-Luc in 2020-2021."),
        (
            "Terms\nThe loan was agreed with the Harbour\nBank in May.\n1. It is ﬁnal.",
            "Terms\nThe loan was agreed with the Harbour Bank in May.\n1. It is final.",
        ),
        ("快递还没有到，请帮我查\n一下订单。", "快递还没有到，请帮我查一下订单。"),
    ],
)
def test_wrapped_and_hyphenated_lines_are_rejoined(page, expected):
    assert reflow([page]) == [expected]
