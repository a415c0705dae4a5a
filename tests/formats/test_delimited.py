import csv
import io

import pytest

from annotator.formats.records import FormatError, Record
from tests.formats.reading_helpers import read, write


def test_header_names_match_whatever_their_case_spaces_or_byte_order_mark():
    result = read(b"\xef\xbb\xbfText , Label\r\nLid is cracked,damage\r\n", "a.csv")

    assert (result.texts, result.labels) == (["Lid is cracked"], [["damage"]])


def test_values_that_look_like_numbers_or_blanks_stay_as_written():
    result = read(
        "id,text,label\n007,404,0\n7,null,NA\n9007199254740993,1.50,1\n8,Not read,\n",
        "a.csv",
    )

    assert [r.id for r in result.records] == ["007", "7", "9007199254740993", "8"]
    assert result.texts == ["404", "null", "1.50", "Not read"]
    assert result.labels == [["0"], ["NA"], ["1"], None]


QUOTES = 'text,label\n"Screen is 27""",spec\n"Saved in D:\\old\\",path\n'


def test_quotes_and_backslashes_can_end_a_field():
    assert read(QUOTES, "a.csv").texts == ['Screen is 27"', "Saved in D:\\old\\"]


@pytest.mark.parametrize("after", ["Fine,spec\n", 'Fine,spec\n"Also, fine",spec\n'])
def test_an_open_quote_is_refused_by_its_line(after):
    with pytest.raises(FormatError, match=r"a\.csv, line 4: a quote opens"):
        read(QUOTES + '"Never closed,spec\n' + after, "a.csv")


@pytest.mark.parametrize(
    "cell",
    [
        "['late', 'damage']",
        '[""late"", ""damage""]',
        "['late' 'damage']",
        "[late, damage]",
        "late; damage",
        "late,damage",
        "late|damage",
    ],
)
def test_a_list_in_a_cell_gives_its_labels(cell):
    result = read(f'text,label\nDented,"{cell}"\n', "a.csv", "multilabel")

    assert result.labels == [["late", "damage"]]


def test_a_text_of_two_million_characters_is_read():
    content = "text,label\n" + "word " * 400_000 + "end,long\nShort one,short\n"

    assert [len(text) for text in read(content, "a.csv").texts] == [2_000_003, 9]


@pytest.mark.parametrize(
    "content",
    [
        "text;label\nLate, again;late\nDented;damage\n",
        "text\tlabel\nLate, again\tlate\nDented\tdamage\n",
        "sep=;\ntext;label\nLate, again;late\nDented;damage\n",
        'Survey, May\n\ntext,label\n"Late, again",late\n,\n\nDented,damage\n',
        'Comment,\ntext,label\n"Late, again",late\ntext,label\nDented,damage\n',
        'label, text\nlate, "Late, again"\ndamage, Dented\n',
        'id, text, label\n1,"Late, again", late\n2, Dented, damage\n',
        ',text,label,\r0,"Late, again",late,\r1,Dented,damage,\r',
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(content):
    result = read(content, "a.csv")

    assert result.texts == ["Late, again", "Dented"]
    assert result.labels == [["late"], ["damage"]]
    assert not result.errors


def test_one_column_keeps_its_unquoted_commas():
    assert read("text\nLate, again\nBent, too\n", "a.csv").texts == [
        "Late, again",
        "Bent, too",
    ]


def test_a_first_row_of_data_is_not_taken_for_a_header():
    result = read("It came late,late\nThe lid is bent,damage\nLate too,late\n", "a.csv")

    assert result.texts == ["It came late", "The lid is bent", "Late too"]
    assert "no header" in result.notes


def test_an_unquoted_tsv_keeps_its_quotes():
    result = read('text\tlabel\n"Hi" she said\ta\n"Open\tb\nShut\tc\n', "a.tsv")

    assert result.texts == ['"Hi" she said', '"Open', "Shut"]


def test_a_row_wider_than_the_header_is_reported_not_misread():
    result = read("text,label\nLate, again,late\nDented,damage\n", "a.csv")

    assert result.texts == ["Dented"]
    assert [error.line for error in result.errors] == [2]


def test_several_columns_can_form_the_text_and_the_rest_are_kept():
    content = "Subject,Body,Shop\nLid,It is bent,Riga\n"

    [record] = read(content, "a.csv", text_columns=["subject", "body"]).records

    assert (record.text, record.meta) == ("Lid\n\nIt is bent", {"Shop": "Riga"})


def test_a_missing_column_is_refused_with_those_that_exist():
    with pytest.raises(FormatError, match=r"no column “note”.*“text”, “label”"):
        read("text,label\na,b\n", "a.csv", text_columns=["note"])


@pytest.mark.parametrize("task", ["classify", "multilabel"])
def test_delimiters_in_a_text_and_a_label_survive(task):
    record = Record('Red, not "rose";\nsize\t9', labels=["colour, size"])

    data, _ = write([record], "csv", task)

    header, row = csv.reader(io.StringIO(data.decode(), newline=""))
    assert len(row) == len(header)
    result = read(data, "a.csv", task)
    assert (result.texts, result.labels) == ([record.text], [record.labels])


@pytest.mark.parametrize("text", ["=1+1", "+49 30", "-so bad", "@home", "\t=A1", "'=1"])
def test_a_formula_stays_text_in_a_spreadsheet_and_comes_back_whole(text):
    data, _ = write([Record(text, labels=["=x"])], "csv")

    _, row = csv.reader(io.StringIO(data.decode(), newline=""))
    assert row[1:] == ["'" + text, "'=x"]
    assert read(data, "a.csv").texts == [text]


def test_a_sentence_cut_by_a_bare_comma_does_not_give_its_end_as_the_label():
    result = read("text,label\nLate, again,\nFine,ok,\n", "a.csv")

    assert result.labels == [["ok"]]
    assert [error.line for error in result.errors] == [2]


def test_rows_cut_by_a_bare_line_break_are_named():
    result = read("id,text,label\n1,Dear team\nit is late,late\n2,Fine,ok\n", "a.csv")

    assert "too few cells, so check them: 2 (line 2; line 3)" in result.notes


def test_two_stray_quotes_in_a_tsv_swallow_no_rows():
    result = read('text\tlabel\n"Open\ta\nFine\tb\nScreen 27"\tc\n', "a.tsv")

    assert result.texts == ['"Open', "Fine", 'Screen 27"']


def test_a_text_file_with_a_tab_on_every_line_is_a_table():
    content = "ham\tSee you soon\nspam\tWin a prize now\nham\tOn my way home\n"

    result = read(content, "a.txt", label_column="A")

    assert result.labels == [["ham"], ["spam"], ["ham"]]
    assert read("\tOne\n\tTwo\n\tThree\n", "a.txt").choices.format == "text"


def test_the_further_header_rows_of_qualtrics_are_no_items():
    ids = '"{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}"'
    content = f"ResponseId,Q1\nResponse ID,Why?\n{ids}\nR_1,It was far too slow\n"

    assert read(content, "a.csv").texts == ["It was far too slow"]


def test_a_table_of_tagged_words_is_conll_or_is_refused():
    conll = read("token\ttag\n" + "To\tO\nOslo\tB-LOC\n\n" * 2, "a.tsv", "spans")

    assert conll.mentions == [("Oslo", "LOC")] * 2
    with pytest.raises(FormatError, match="a word on each row"):
        read("Sentence #,Word,Tag\n1,To,O\n,Oslo,B-geo\n", "a.csv", "spans")
